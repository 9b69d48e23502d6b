(* spec/unknown-sigma.md: the iterate that the true σ would give is among ours, and ours is not far from it. *)
From Filter Require Export BeyondTheNotes TheTheorem.

Section UnknownSigma.
Context `{Truth}.

(* Steps below C* need not be safe, but they still lower the weights and make progress. *)
Lemma any_threshold w w' : in_box w -> lecture_pass 0 w w' -> lighter w' w /\ nnz w' <= nnz w - 1.
Proof.
  intros box passed. destruct (lecture_pass_is_any 0 0 w w' passed (proj1 passed)) as (v & t & _ & spread & stepped).
  pose proof (step_defined_holds w v t box spread (proj1 stepped)) as positive.
  split; [exact (weight_box_holds w v t w' box stepped positive) |].
  exact (progress_holds w v t w' box stepped positive).
Qed.

Lemma weights_fall w T : run (lecture_pass 0) w T ->
  in_box (w T) /\ INR T <= INR n - nnz (w T) /\ forall k, (k <= T)%nat -> lighter (w T) (w k).
Proof.
  induction T as [| T IH]; intros running.
  - destruct (start_has_INV (w O) (proj1 running)) as [box _]. pose proof (nnz_le_size (w O)).
    split; [assumption | split; [simpl; lra |]]. intros k ->%Nat.le_0_r i Hi%box. lra.
  - destruct IH as (box & zeros & earlier); [apply (run_prefix _ _ _ _ running); lia |].
    destruct (any_threshold (w T) (w (S T)) box) as [light fewer]; [apply running; lia |].
    split; [now apply (lighter_in_box _ (w T)) | split; [rewrite S_INR; lra |]].
    intros k [Hk | ->]%Nat.le_succ_r i Hi; specialize (light i Hi); [specialize (earlier k Hk i Hi) |]; lra.
Qed.

(* Up to any iterate, the run is that of the true σ, unless that one has stopped before. *)
Lemma true_run_or_stopped w T : run (lecture_pass 0) w T ->
  exists k, (k <= T)%nat /\ run (any_pass C_star) w k /\ (k = T \/ λ (w k) <= C_star).
Proof.
  induction T as [| T IH]; intros running.
  - exists O. split; [lia | split; [split; [apply running | lia] | auto]].
  - destruct IH as (k & Hk & true_run & ending); [apply (run_prefix _ _ _ _ running); lia |].
    destruct (Rle_or_lt (λ (w k)) C_star) as [stopped | above]; [exists k; auto |].
    destruct ending as [-> | stopped]; [| lra]. exists (S T). split; [lia | split; [| auto]].
    split; [apply running |]. intros j Hj. destruct (Nat.eq_dec j T) as [-> | earlier]; [| apply true_run; lia].
    apply (lecture_pass_is_any 0); [now apply running | assumption].
Qed.

(* Lines 1 and 2. *)
Lemma after_stopping_point {two : ②} answer : unknown_σ_returns η answer ->
  in_K (2 * η) answer /\ λ answer <= C_star /\ exists u, INV u /\ λ u <= C_star /\ lighter answer u.
Proof.
  intros (w & T & chosen & running & exhausted & Hchosen & -> & heavy & least).
  assert (low : λ (w chosen) <= C_star).
  { destruct (true_run_or_stopped w T running) as (k & Hk & [inv%mass_holds _]%(inv_holds two) & ending).
    apply Rle_trans with (λ (w k)); [apply least; [lia | assumption] |]. pose proof C_star_nonnegative.
    destruct ending as [-> | stopped], exhausted; first [lra | contradiction]. }
  do 2 (split; [assumption |]). apply (run_prefix _ _ _ chosen) in running; [| assumption].
  destruct (true_run_or_stopped w chosen running) as (k & Hk & [inv _]%(inv_holds two) & ending).
  exists (w k). split; [assumption | split; [now destruct ending as [-> | stopped] | now apply weights_fall]].
Qed.

(* Line 3. Weights in K_2η are most of any weights above them. *)
Lemma mean_moves_little w u L : in_K (2 * η) w -> in_box u -> lighter w u -> λ u <= L ->
  ‖μ w ⊖ μ u‖ <= √ (2 * η * L / (1 - 2 * η)).
Proof.
  intros [_ heavy] box light bound. pose proof η_range. pose proof (mass_le_one u box).
  assert (is_part : part X w X u) by (intros i Hi; auto). assert (mass : 0 < W w) by lra.
  pose proof (part_mass is_part). assert (0 <= λ u) by (apply λ_nonnegative; [assumption | lra]).
  pose proof (part_mean is_part mass L bound) as near. fold (μ w) (μ u) in near.
  apply le_root, le_quotient; [lra |]. pose proof (square_nonnegative (‖μ w ⊖ μ u‖)). nra.
Qed.

Lemma error_via w u : error w <= error u + ‖μ w ⊖ μ u‖.
Proof. rewrite Rplus_comm. apply triangle. Qed.

Lemma move_as_root : 2 * σ * √ η / (1 - 2 * η) = √ (2 * η * C_star / (1 - 2 * η)).
Proof.
  pose proof η_range. pose proof σ_nonnegative. transitivity (2 * σ / (1 - 2 * η) * √ η); [lra |].
  rewrite root_times by nonnegative. f_equal. unfold C_star. field. lra.
Qed.

(* Line 4. *)
Lemma within_K_bound {two : ②} w : in_K (2 * η) w -> λ w <= C_star -> η < 1 / 3 ->
  error w <= (√ (η * C_star) + σ * √ (3 * η)) / √ (1 - 3 * η).
Proof.
  intros heavy low small. replace (1 - 3 * η) with (1 - 2 * η - η) by ring. replace (3 * η) with (2 * η + η) by ring.
  apply main_lemma_k_gamma_holds; auto; lra.
Qed.

Lemma near_stopping_point {two : ②} w u : in_K (2 * η) w -> λ w <= C_star -> INV u -> λ u <= C_star -> lighter w u ->
  within_unknown_σ_bounds w.
Proof.
  intros heavy low inv stopped light. split; [| now apply within_K_bound].
  pose proof (stopped_within_E u inv stopped). pose proof (mean_moves_little w u _ heavy (proj1 inv) light stopped).
  pose proof (error_via w u). rewrite move_as_root. lra.
Qed.

Theorem unknown_sigma_holds : unknown_sigma.
Proof.
  intros two w (heavy & low & u & inv & stopped & light)%after_stopping_point.
  split; [assumption | now apply (near_stopping_point w u)].
Qed.

Theorem unknown_sigma_returns_holds : unknown_sigma_returns.
Proof.
  destruct (run_ends (lecture_pass 0) (fun w => ~ in_K (2 * η) w \/ λ w <= 0)) as (w & T & running & exhausted).
  - intros w T (box & zeros & _)%weights_fall. split.
    + pose proof (nnz_nonnegative (w T)). lra.
    + destruct (classic (in_K (2 * η) (w T))) as [[_ heavy] |], (Rle_or_lt (λ (w T)) 0); auto.
      right. pose proof η_range. apply lecture_pass_exists; auto; lra.
  - destruct (greatest_exists (S T) (fun k => in_K (2 * η) (w k)) (fun k => - λ (w k)))
      as [none | (k & Hk & heavy & least)].
    + destruct (none O); [lia | apply mass_holds, start_has_INV, running].
    + exists (w k), w, T, k. repeat (split; [assumption || reflexivity || lia |]).
      intros j Hj in_K_too. specialize (least j Hj in_K_too). lra.
Qed.
End UnknownSigma.
