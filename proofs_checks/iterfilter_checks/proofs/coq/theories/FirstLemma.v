(* spec/first-lemma.md: what one step does. The proof is for any scores s in [0, t], as the fast rule needs that. *)
From Filter Require Export Statements Setting.

Section FirstLemma.
Context `{Truth}.

Definition lighter (w' w : weights) := ∀ i < n, 0 <= w' i <= w i.

Lemma lighter_in_box w' w : lighter w' w -> in_box w -> in_box w'.
Proof. intros light box i Hi. specialize (light i Hi). specialize (box i Hi). lra. Qed.

Lemma weight_gives_mass w k : in_box w -> (k < n)%nat -> 0 < w k -> 0 < W w.
Proof. intros box%box_nonnegative Hk. assert (w k <= W w) by now apply term_le_sum. lra. Qed.

Section AnyScores.
Variables (w s w' : weights) (t : R).
Hypotheses (box : in_box w) (positive : 0 < t) (update : ∀ i < n, w' i = (1 - s i / t) * w i).

(* Any set loses its score divided by t. *)
Lemma scores_decide : ∑ i < n, clean w i * s i < ∑ i < n, bad w i * s i -> W_c w - W_c w' < W_b w - W_b w'.
Proof.
  assert (losses : W_c w - W_c w' = (∑ i < n, clean w i * s i) / t /\ W_b w - W_b w' = (∑ i < n, bad w i * s i) / t).
  { split; pointwise n as i Hi; unfold clean, bad; rewrite update by assumption; destruct (is_bad i); lra. }
  destruct losses as [-> ->]. now apply Rmult_lt_compat_r, Rinv_0_lt_compat.
Qed.

Hypothesis range : ∀ i < n, 0 < w i -> 0 <= s i <= t.

Lemma scores_lighten : lighter w' w.
Proof.
  intros i Hi. rewrite update by assumption. destruct (box i Hi) as [[weighted | <-] _]; [| lra].
  specialize (range i Hi weighted). assert (0 <= s i / t /\ 0 <= (t - s i) / t) as [low high] by (split; nonnegative).
  replace ((t - s i) / t) with (1 - s i / t) in high by (field; lra). nra.
Qed.

(* A point whose score is t drops to 0, and no point comes back. *)
Lemma scores_progress : (∃ k < n, 0 < w k /\ s k = t) -> nnz w' <= nnz w - 1.
Proof.
  intros (k & Hk & weighted & top).
  set (dropped := fun i => (if Rlt_dec 0 (w i) then 1 else 0) - (if Rlt_dec 0 (w' i) then 1 else 0)).
  assert (count : nnz w - nnz w' = sum n dropped) by (pointwise n as i Hi; reflexivity).
  assert (zeroed : w' k = 0) by (rewrite update, top by assumption; field; lra).
  assert (one : dropped k = 1) by (unfold dropped; do 2 destruct Rlt_dec; lra).
  enough (dropped k <= sum n dropped) by lra. apply term_le_sum; [| assumption].
  intros i Hi. pose proof (scores_lighten i Hi). unfold dropped. do 2 destruct Rlt_dec; lra.
Qed.
End AnyScores.

Lemma τ_range w v t : is_τ_max w v t -> ∀ i < n, 0 < w i -> 0 <= τ w v i <= t.
Proof. intros [_ greatest] i Hi weighted. split; [apply square_nonnegative | auto]. Qed.

Theorem weight_box_holds : weight_box.
Proof.
  intros w v t w' box [greatest update] positive.
  exact (scores_lighten w _ w' t box positive update (τ_range w v t greatest)).
Qed.

Theorem progress_holds : progress.
Proof.
  intros w v t w' box [greatest update] positive.
  exact (scores_progress w _ w' t box positive update (τ_range w v t greatest) (proj1 greatest)).
Qed.

Theorem safety_holds : safety.
Proof. intros w v t w' _ [_ update] positive. now apply (scores_decide w _ w' t). Qed.

Theorem score_identity_holds : score_identity.
Proof. intros w v mass. split; [now apply total_score | apply top_eigenvector_variance]. Qed.

(* The scores average to the variance, so the greatest is at least that. *)
Lemma variance_le_bound w v t : in_box w -> 0 < W w -> (∀ i < n, 0 < w i -> τ w v i <= t) -> ⟨v, Σ w · v⟩ <= t.
Proof.
  intros box mass bound. apply Rmult_le_reg_l with (W w); [assumption |]. rewrite <- total_score by assumption.
  pointwise n as i Hi. destruct (box i Hi) as [[weighted | <-] _]; [specialize (bound i Hi weighted); nra | lra].
Qed.

Lemma τ_max_gives_mass w v t : in_box w -> is_τ_max w v t -> 0 < W w.
Proof. intros box [(k & Hk & weighted & _) _]. now apply (weight_gives_mass w k). Qed.

Theorem step_defined_holds : step_defined.
Proof.
  intros w v t box spread greatest.
  pose proof (variance_le_bound w v t box (τ_max_gives_mass w v t box greatest) (proj2 greatest)). lra.
Qed.

Theorem norm_is_greatest_variance_holds : norm_is_greatest_variance.
Proof.
  intros w box mass. pose proof (Σ_semidefinite w box mass). split; [now apply spectral | now apply variance_le_norm].
Qed.

Lemma top_score_exists w (s : weights) : 0 < W w -> ∃ k < n, 0 < w k /\ ∀ i < n, 0 < w i -> s i <= s k.
Proof.
  intros mass. destruct (greatest_exists n (fun i => 0 < w i) s) as [none | found]; [| assumption].
  enough (W w <= 0) by lra. pointwise n as i Hi. specialize (none i Hi). lra.
Qed.

Lemma lecture_pass_exists C w : in_box w -> 0 < W w -> λ w > C -> exists w', lecture_pass C w w'.
Proof.
  intros box mass guard. destruct (norm_is_greatest_variance_holds w box mass) as [[v top] _].
  destruct (top_score_exists w (τ w v) mass) as (k & Hk & weighted & greatest).
  exists (fun i => (1 - τ w v i / τ w v k) * w i). split; [assumption |]. exists v, (τ w v k).
  unfold step, is_τ_max. eauto 10.
Qed.

Lemma lecture_pass_is_any C C' w w' : lecture_pass C w w' -> λ w > C' -> any_pass C' w w'.
Proof.
  intros (_ & v & t & top & stepped) guard. exists v, t. rewrite (top_eigenvector_variance _ v top).
  split; [apply top | now split].
Qed.
End FirstLemma.
