(* spec/fast.md: clipped steps are safe. They obey the lecture's guard, so the theorem holds as before. *)
From Filter Require Export UnknownSigma.

Section Fast.
Context `{Truth}.

(* Any clipped step lowers the weights, and zeroes the point at t. *)
Lemma clipped_step_lightens w s budget w' : in_box w -> (forall i, 0 <= s i) -> 0 <= budget ->
  clipped_step w s budget w' -> lighter w' w /\ nnz w' <= nnz w - 1.
Proof.
  intros box signs sign (t & (k & Hk & weighted & at_k) & total & update).
  assert (range : forall i, 0 <= Rmin (s i) t <= t)
    by (intros i; generalize (signs i) (signs k); unfold Rmin; destruct Rle_dec; lra).
  assert (positive : 0 < t).
  { apply Rnot_le_lt. intros zero. enough (∑ i < n, w i * Rmin (s i) t <= 0) by lra.
    pointwise n as i Hi. specialize (box i Hi). specialize (range i). nra. }
  split; [now apply (scores_lighten w _ w' t box positive update) |].
  apply (scores_progress w _ w' t box positive update); [auto |]. exists k. rewrite Rmin_left by lra. auto.
Qed.

(* Clipping cannot raise the clean score, and it leaves more than twice that in all. *)
Lemma clipped_step_safe w s K w' : in_box w -> (forall i, 0 <= s i) -> ∑ i < n, clean w i * s i <= K ->
  clipped_step w s (2 * K) w' -> W_c w - W_c w' < W_b w - W_b w'.
Proof.
  intros box signs clean_small (t & (k & _ & _ & at_k) & total & update). set (clipped := fun i => Rmin (s i) t).
  assert (range : forall i, 0 <= clipped i <= t /\ clipped i <= s i).
  { intros i. generalize (signs i) (signs k). unfold clipped, Rmin. destruct Rle_dec; lra. }
  assert (clean_part : 0 <= ∑ i < n, clean w i * clipped i <= ∑ i < n, clean w i * s i).
  { split; pointwise n as i Hi; specialize (box i Hi); specialize (range i); unfold clean; destruct (is_bad i); nra. }
  assert (splits : ∑ i < n, w i * Rmin (s i) t = ∑ i < n, clean w i * clipped i + ∑ i < n, bad w i * clipped i).
  { pointwise n as i Hi. unfold clean, bad, clipped. destruct (is_bad i); ring. }
  apply (scores_decide w clipped w' t); [| assumption | lra].
  apply Rnot_le_lt. intros zero. enough (∑ i < n, w i * Rmin (s i) t <= 0) by lra.
  pointwise n as i Hi. specialize (box i Hi). specialize (range i). unfold clipped in range. nra.
Qed.

Lemma fast_pass_lightens C w w' : 0 <= C -> in_box w -> fast_pass η C w w' -> lighter w' w /\ nnz w' <= nnz w - 1.
Proof.
  intros sign box (v & m & _ & guard & _ & stepped). pose proof η_range.
  assert (0 <= ∑ i < n, w i * τ w v i) by (pointwise n as i Hi; specialize (box i Hi); unfold τ; nonnegative).
  destruct Rle_dec; revert stepped; apply clipped_step_lightens; try assumption; intros; nonnegative.
Qed.

(* Cantelli's inequality. Half of the rows are on one side, so a share 1/2 − η of the originals has y ≤ 0. *)
Lemma one_sided (y side : nat -> R) (Δ := ∑ i < n, uniform i * y i) :
  INR n / 2 <= sum n side -> (∀ i < n, side i = 0 \/ side i = 1 /\ (is_bad i = false -> y i <= 0)) ->
  0 <= Δ -> Δ ^ 2 <= (1 / 2 + η) * ∑ i < n, uniform i * y i ^ 2.
Proof.
  intros half sides sign. pose proof size_positive. pose proof share_positive as share.
  set (a := fun i => if Rlt_dec 0 (y i) then uniform i else 0).
  destruct (cauchy_schwarz n a (fun _ => 1) y) as (low & second & CS);
    [intros; unfold a, uniform; destruct Rlt_dec; lra |].
  assert (light : ∑ i < n, a i * 1 ^ 2 + 1 / INR n * sum n side <= W uniform + W_b uniform).
  { pointwise n as i Hi. unfold a, bad, uniform.
    destruct (sides i Hi) as [-> | [-> below]], Rlt_dec, (is_bad i); try specialize (below eq_refl); lra. }
  assert (1 / 2 <= 1 / INR n * sum n side) by (apply Rmult_le_reg_l with (INR n); [| field_simplify]; lra).
  rewrite uniform_mass in light. pose proof bad_share.
  assert (first : Δ <= ∑ i < n, a i * (1 * y i))
    by (unfold Δ; pointwise n as i Hi; unfold a, uniform; destruct Rlt_dec; nra).
  eapply Rle_trans; [exact (square_le _ _ sign first) |]. eapply Rle_trans; [exact CS |].
  apply Rmult_le_compat; try lra. pointwise n as i Hi. unfold a, uniform. destruct Rlt_dec; nra.
Qed.

(* So about the median the clean score is at most C*, even without INV. *)
Lemma median_score {two : ②} w v m : in_box w -> ‖v‖ = 1 -> is_median (fun i => ⟨v, X i⟩) m ->
  ∑ i < n, clean w i * (⟨v, X i⟩ - m) ^ 2 <= C_star.
Proof.
  intros box unit [above below]. pose proof η_range. assert (mass : 0 < W uniform) by (rewrite uniform_mass; lra).
  set (S := second_moment G uniform v m). set (Δ := first_moment G uniform v m).
  apply Rle_trans with S.
  { unfold S. pointwise n as i Hi. destruct (clean_part_of_originals w box i Hi) as [range [zero | ->]].
    - rewrite zero, Rmult_0_l. nonnegative.
    - apply Rmult_le_compat_r; [nonnegative | lra]. }
  assert (spread : S <= σ ^ 2 + Δ ^ 2).
  { unfold S, Δ. rewrite second_moment_mean, first_moment_mean, uniform_mass by assumption.
    pose proof (originals_variance v unit). lra. }
  assert (near : Δ ^ 2 <= (1 / 2 + η) * S).
  { destruct (Rle_or_lt 0 Δ) as [sign | sign].
    - apply (one_sided _ _ below); [| assumption]. intros i Hi. destruct Rle_dec; [right | auto].
      split; [reflexivity | intros <-%clean_are_originals; [lra | assumption]].
    - assert (mirror : ∑ i < n, uniform i * (m - ⟨v, G i⟩) = 0 - Δ) by (unfold Δ; pointwise n as i Hi; ring).
      replace (Δ ^ 2) with ((0 - Δ) ^ 2) by ring. rewrite <- mirror.
      replace S with (∑ i < n, uniform i * (m - ⟨v, G i⟩) ^ 2) by (unfold S; pointwise n as i Hi; ring).
      apply (one_sided _ _ above); [| lra]. intros i Hi. destruct Rle_dec; [right | auto].
      split; [reflexivity | intros <-%clean_are_originals; [lra | assumption]]. }
  apply le_quotient; lra.
Qed.

(* About the mean, the second Lemma bounds the clean share of the score. *)
Lemma mean_score {two : ②} C w v (ρ := ⟨v, Σ w · v⟩) : C_star <= C -> INV w -> ‖v‖ = 1 -> ρ > C ->
  clean_score w v <= (∑ i < n, w i * τ w v i) * (η + (1 - 2 * η) * C / (2 * ρ)).
Proof.
  intros critical inv unit guard. destruct (INV_has_mass w inv) as [clean_mass mass].
  pose proof (masses w (proj1 inv)). pose proof (clean_leads w inv). pose proof C_star_nonnegative.
  eapply Rle_trans; [exact (clean_score_bound w v (proj1 inv) clean_mass unit) |].
  rewrite total_score by assumption. fold ρ.
  replace (W w * ρ * _) with (W w * ρ * η + W w * ((1 - 2 * η) * C) / 2) by (field; lra).
  assert (2 * σ ^ 2 <= (1 - 2 * η) * C) by (rewrite <- C_star_times; apply Rmult_le_compat_l; lra).
  assert (2 * W_b w * ρ <= (W w - (1 - 2 * η)) * ρ) by (apply Rmult_le_compat_r; lra).
  assert (0 <= (1 - W w) * (1 - 2 * η) * (ρ - C)) by nonnegative. lra.
Qed.

Theorem fast_safety_holds : fast_safety.
Proof.
  intros two C w w' critical inv passed. pose proof C_star_nonnegative. apply and_assoc.
  split; [apply (fast_pass_lightens C); [lra | apply inv | assumption] |].
  destruct passed as (v & m & unit & guard & median & stepped). destruct Rle_dec.
  - revert stepped. apply clipped_step_safe; [apply inv | intros; apply square_nonnegative | now apply mean_score].
  - revert stepped. apply clipped_step_safe; [apply inv | intros; apply square_nonnegative |].
    eapply Rle_trans; [apply (median_score w v m (proj1 inv) unit median) | assumption].
Qed.

Lemma fast_pass_safe {two : ②} C : C_star <= C -> safe (fast_pass η C).
Proof. intros critical w w'. now apply fast_safety_holds. Qed.

Theorem fast_theorem_holds : fast_theorem.
Proof.
  intros two w T [inv steps]%(safe_run _ _ _ (fast_pass_safe _ (Rle_refl _))).
  do 2 (split; [assumption |]). now apply stopped_within_E_sharp.
Qed.

(* The rule can always be followed. A median is the greatest value with half of the rows at or above it. *)
Lemma median_exists p : exists m, is_median p m.
Proof.
  set (from := fun m => ∑ i < n, (if Rle_dec m (p i) then 1 else 0)). pose proof size_positive.
  assert (all : ∑ _ < n, 1 = INR n) by (rewrite sum_constant; ring).
  (* If over half of the rows have a property, the least of them has half of the rows at or above it. *)
  assert (least_of : forall c : nat -> R, (forall i, c i = 0 \/ c i = 1) -> INR n / 2 < sum n c ->
                     ∃ k < n, 0 < c k /\ INR n / 2 <= from (p k)).
  { intros c flags most. destruct (greatest_exists n (fun i => 0 < c i) (fun i => - p i))
      as [none | (k & Hk & has & least)].
    - enough (sum n c <= 0) by lra. pointwise n as i Hi. specialize (none i Hi). lra.
    - exists k. repeat split; auto. enough (sum n c <= from (p k)) by lra. unfold from. pointwise n as i Hi.
      destruct (flags i), Rle_dec; try lra. enough (- p i <= - p k) by lra. apply least; [assumption | lra]. }
  destruct (greatest_exists n (fun k => INR n / 2 <= from (p k)) p) as [none | (k & Hk & half & greatest)].
  - destruct (least_of (fun _ => 1)) as (k & Hk & _ & half); [auto | lra | now destruct (none k)].
  - exists (p k). split; [exact half |]. apply Rnot_lt_le. intros too_few.
    destruct (least_of (fun i => if Rle_dec (p i) (p k) then 0 else 1)) as (j & Hj & beyond & half_too).
    + intros i. destruct Rle_dec; auto.
    + eapply Rlt_le_trans with (∑ _ < n, 1 - ∑ i < n, (if Rle_dec (p i) (p k) then 1 else 0)); [lra |].
      pointwise n as i Hi. destruct Rle_dec; lra.
    + specialize (greatest j Hj half_too). destruct Rle_dec; lra.
Qed.

Lemma clipped_step_exists w s budget : in_box w -> 0 < W w -> ∑ i < n, w i * s i > budget ->
  exists w', clipped_step w s budget w'.
Proof.
  intros box mass enough_score. destruct (top_score_exists w s mass) as (k & Hk & weighted & greatest).
  exists (fun i => (1 - Rmin (s i) (s k) / s k) * w i), (s k). split; [eauto | split; [| reflexivity]].
  eapply Rlt_le_trans; [exact enough_score |]. pointwise n as i Hi.
  destruct (box i Hi) as [[positive | <-] _]; [rewrite Rmin_left by auto |]; lra.
Qed.

Lemma room_about_mean C w v (ρ := ⟨v, Σ w · v⟩) (score := ∑ i < n, w i * τ w v i) : 0 <= C -> 0 < W w -> ρ > C ->
  0 <= 2 * (score * (η + (1 - 2 * η) * C / (2 * ρ))) < score.
Proof.
  intros sign mass guard. pose proof η_range. unfold score.
  rewrite total_score by assumption. fold ρ. split; [nonnegative |].
  replace (2 * (_ * _)) with (W w * ρ - W w * (1 - 2 * η) * (ρ - C)) by (field; lra).
  assert (0 < W w * (1 - 2 * η) * (ρ - C)) by (repeat apply Rmult_lt_0_compat; lra). lra.
Qed.

Lemma fast_pass_exists C w : 0 <= C -> in_box w -> 0 < W w -> λ w > C -> exists w', fast_pass η C w w'.
Proof.
  intros sign box mass guard. destruct (norm_is_greatest_variance_holds w box mass) as [[v top] _].
  unfold λ in guard. rewrite <- (top_eigenvector_variance _ v top) in guard. destruct top as [unit _].
  destruct (median_exists (fun i => ⟨v, X i⟩)) as [m median].
  destruct (Rle_dec (∑ i < n, w i * (⟨v, X i⟩ - m) ^ 2) (2 * C)) as [small | large] eqn:branch.
  - destruct (clipped_step_exists w _ _ box mass (proj2 (room_about_mean C w v sign mass guard))) as [w' stepped].
    exists w', v, m. cbv beta zeta. rewrite branch. auto.
  - destruct (clipped_step_exists w _ _ box mass (Rnot_le_gt _ _ large)) as [w' stepped].
    exists w', v, m. cbv beta zeta. rewrite branch. auto.
Qed.

Theorem fast_returns_holds : fast_returns.
Proof.
  intros two. apply safe_rule_returns; [apply fast_pass_safe; lra |]. intros w inv.
  apply fast_pass_exists; [apply C_star_nonnegative | apply inv | now apply INV_has_mass].
Qed.
End Fast.
