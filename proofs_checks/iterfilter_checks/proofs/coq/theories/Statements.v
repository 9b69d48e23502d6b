(* The results of the notes. The proof of NAME is NAME_holds, and speaks of any Data and any Truth:
   all n and d, every η < 1/2, and any points. *)
From Filter Require Export Definitions.

Section Results.
Context `{Truth}.

(* ‖Σ_w‖ has an eigenvector, and bounds the variance in every direction. *)
Definition norm_is_greatest_variance := forall w, in_box w -> 0 < W w ->
  (exists v, top_eigenvector (Σ w) v) /\ forall u, ‖u‖ = 1 -> ⟨u, Σ w · u⟩ <= λ w.

(* The Main Lemma and its forms. L is λ, or any bound on it. *)
Definition main_lemma := ② -> forall w L, in_box w -> W_c w > 0 -> λ w <= L ->
  error w <= (√ (W_b w * L) + σ * √ (1 - W_c w)) / √ (W_c w).
Definition main_lemma_k_gamma := ② -> forall w L γ, in_K γ w -> γ + η < 1 -> λ w <= L ->
  error w <= (√ (η * L) + σ * √ (γ + η)) / √ (1 - γ - η).
Definition main_lemma_sharp := ② -> forall w L, INV w -> λ w <= L -> error w ^ 2 <= 2 * η * (L + σ ^ 2 / (1 - 2 * η)).

(* The first Lemma. *)
Definition step_defined := forall w v t, in_box w -> ⟨v, Σ w · v⟩ > 0 -> is_τ_max w v t -> t > 0.
Definition weight_box := forall w v t w', in_box w -> step w v t w' -> t > 0 -> ∀ i < n, 0 <= w' i <= w i.
Definition progress := forall w v t w', in_box w -> step w v t w' -> t > 0 -> nnz w' <= nnz w - 1.
Definition safety := forall w v t w', in_box w -> step w v t w' -> t > 0 ->
  clean_score w v < bad_score w v -> W_c w - W_c w' < W_b w - W_b w'.

(* The invariant, and Observations 1, 2 and 3. *)
Definition inv := ② -> forall w T, run (any_pass C_star) w T ->
  INV (w T) /\ ((0 < T)%nat -> removed_clean (w T) < removed_bad (w T)).
Definition iteration_bound := ② -> forall w T, run (any_pass C_star) w T -> INR T <= 2 * η * INR n.
Definition safe_output := ② -> forall w L, INV w -> λ w <= L -> error w ^ 2 <= 2 * η * (L + σ ^ 2) / (1 - 2 * η).
Definition mass := forall w, INV w -> in_K (2 * η) w.

(* The second Lemma. *)
Definition score_identity := forall w v, 0 < W w ->
  ∑ i < n, w i * τ w v i = W w * ⟨v, Σ w · v⟩ /\ (top_eigenvector (Σ w) v -> ⟨v, Σ w · v⟩ = λ w).
Definition score_dominance := ② -> forall w v, INV w -> ‖v‖ = 1 -> ⟨v, Σ w · v⟩ > C_star ->
  clean_score w v < bad_score w v.

(* The theorem. It covers the lecture's loop, and that loop does return. *)
Definition theorem := ② -> forall w, returns (any_pass C_star) w -> error w <= E.
Definition sharp_theorem := ② -> forall w, returns (any_pass C_star) w -> error w <= E_sharp.
Definition loop_is_covered := forall C w T, C_star <= C -> run (lecture_pass C) w T -> run (any_pass C_star) w T.
Definition loop_returns := ② -> exists w, returns (lecture_pass C_star) w.
End Results.
