(* The rules that the notes do not have, and then the results. Here too the proof of NAME is NAME_holds. *)
From Filter Require Export Statements.

Section Rules.
Context `{Data} (η : R).

Definition all_but (left_out : nat -> bool) : weights := fun i => if left_out i then 0 else 1 / INR n.

(* With σ unknown: step until w leaves K_2η or λ = 0, and return the iterate in K_2η with the least λ. *)
Definition unknown_σ_returns answer := exists w T chosen,
  run (lecture_pass 0) w T /\ (~ in_K (2 * η) (w T) \/ λ (w T) <= 0) /\ (chosen <= T)%nat /\ answer = w chosen /\
  in_K (2 * η) answer /\ ∀ k < (S T), in_K (2 * η) (w k) -> λ answer <= λ (w k).

(* The fast rule clips the scores s at one of them, t, so that more than a budget of score is left. *)
Definition is_median (p : nat -> R) m :=
  INR n / 2 <= ∑ i < n, (if Rle_dec m (p i) then 1 else 0) /\ INR n / 2 <= ∑ i < n, (if Rle_dec (p i) m then 1 else 0).
Definition clipped_step (w s : weights) budget (w' : weights) := exists t, (∃ i < n, 0 < w i /\ s i = t) /\
  ∑ i < n, w i * Rmin (s i) t > budget /\ ∀ i < n, w' i = (1 - Rmin (s i) t / t) * w i.
Definition fast_pass C w w' := exists v m, let ρ := ⟨v, Σ w · v⟩ in let s i := (⟨v, X i⟩ - m) ^ 2 in
  ‖v‖ = 1 /\ ρ > C /\ is_median (fun i => ⟨v, X i⟩) m /\
  if Rle_dec (∑ i < n, w i * s i) (2 * C)
  then clipped_step w (τ w v) (2 * ((∑ i < n, w i * τ w v i) * (η + (1 - 2 * η) * C / (2 * ρ)))) w'
  else clipped_step w s (2 * C) w'.
Inductive fast_passes C w : weights -> Prop :=
| no_pass : fast_passes C w w
| one_more w' w'' : fast_passes C w w' -> fast_pass C w' w'' -> fast_passes C w w''.

(* With σ unknown it runs in stages, from w at the threshold C. The core is any (1 − η)n rows or more. *)
Inductive stage core : R -> weights -> Prop :=
| first_stage : stage core (Rmin (9 * (2 / (1 - 2 * η)) * λ core) (3 / 4 * λ uniform)) uniform
| next_stage C w w' : stage core C w -> fast_passes C w w' -> λ w' <= C -> in_K (2 * η) w' ->
    stage core (Rmin C (3 / 4 * λ w')) w'.
Definition stages_return w := exists left_out C, 1 - η <= W (all_but left_out) /\ stage (all_but left_out) C w /\
  (λ w <= 0 \/ exists w', fast_passes C w w' /\ ~ in_K (2 * η) w').
End Rules.

Section Bounds.
Context `{Truth}.
Definition E_worst := σ * √ (η / (1 - η)) * (1 + √ (2 / (1 - 2 * η))).
Definition within_unknown_σ_bounds w :=
  error w <= E + 2 * σ * √ η / (1 - 2 * η) /\
    (η < 1 / 3 -> error w <= (√ (η * C_star) + σ * √ (3 * η)) / √ (1 - 3 * η)).
End Bounds.

Section Results.
Context `{Truth}.

(* The exact worst error. Some input attains it without a step, which also shows that a Truth with ② exists. *)
Definition worst_error := ② -> η <= 1 / 4 -> forall w, INV w -> λ w <= C_star -> error w <= E_worst.
Definition worst_error_attained := forall (rows f : nat) (s : R), (0 < 2 * f < rows)%nat -> 0 <= s ->
  exists (data : Data) (truth : Truth),
    n = rows /\ η = INR f / INR rows /\ σ = s /\ ② /\ λ uniform <= C_star /\ error uniform = E_worst.

(* (f, κ)-robustness: for the set S of the clean rows, and then for any n − f rows, with no originals. *)
Definition kappa := forall w (S := clean uniform), W_b uniform = η -> INV w ->
  λ w <= 2 * ((1 - η) * λ S) / (1 - 2 * η) ->
  ‖μ w ⊖ μ S‖ ^ 2 <= 3 * η / (1 - 2 * η) * λ S.
Definition kappa_of_any_rows := forall (f : nat) left_out w T (S := all_but left_out) (e := INR f / INR n),
  let C := 2 * ((1 - e) * λ S) / (1 - 2 * e) in
  e < 1 / 2 -> W S = 1 - e -> run (any_pass C) w T -> λ (w T) <= C ->
  ‖μ (w T) ⊖ μ S‖ ^ 2 <= 3 * INR f / (INR n - 2 * INR f) * λ S.

(* With σ unknown. *)
Definition unknown_sigma := ② -> forall w, unknown_σ_returns η w -> λ w <= C_star /\ within_unknown_σ_bounds w.
Definition unknown_sigma_returns := exists w, unknown_σ_returns η w.

(* The fast rule. *)
Definition fast_safety := ② -> forall C w w', C_star <= C -> INV w -> fast_pass η C w w' ->
  (∀ i < n, 0 <= w' i <= w i) /\ nnz w' <= nnz w - 1 /\ W_c w - W_c w' < W_b w - W_b w'.
Definition fast_theorem := ② -> forall w T, run (fast_pass η C_star) w T ->
  INV (w T) /\ INR T <= 2 * η * INR n /\ (λ (w T) <= C_star -> error (w T) <= E_sharp).
Definition fast_returns := ② -> exists w, returns (fast_pass η C_star) w.
Definition fast_unknown_sigma := ② -> forall w, stages_return η w -> within_unknown_σ_bounds w.
Definition fast_unknown_sigma_returns := exists w, stages_return η w.
End Results.
