(* spec/setting.md: weighted moments, and the one identity on which the sharp proofs rest. *)
From Filter Require Export Vectors.

Section Moments.
Context `{Data}.
Implicit Types (Y Z : nat -> vector) (a b w : weights) (u : vector).

Definition nonnegative_weights w := ∀ i < n, 0 <= w i.
Definition variance Y w u := ⟨u, covariance Y w · u⟩.
(* The first and second moments of the points along u, about any centre z. *)
Definition first_moment Y w u z := ∑ i < n, w i * (⟨u, Y i⟩ - z).
Definition second_moment Y w u z := ∑ i < n, w i * (⟨u, Y i⟩ - z) ^ 2.

Lemma size_positive : 0 < INR n.
Proof. apply lt_0_INR, n_positive. Qed.

Lemma share_positive : 0 < 1 / INR n.
Proof. apply Rdiv_lt_0_compat; [lra | apply size_positive]. Qed.

Lemma uniform_mass : W uniform = 1.
Proof. unfold W, uniform. rewrite sum_constant. pose proof size_positive. field. lra. Qed.

Lemma uniform_in_box : in_box uniform.
Proof. intros i _. pose proof share_positive. unfold uniform. lra. Qed.

Lemma box_nonnegative w : in_box w -> nonnegative_weights w.
Proof. intros box i Hi. now apply box. Qed.

Lemma mass_le_one w : in_box w -> W w <= 1.
Proof. intros box. rewrite <- uniform_mass. pointwise n as i Hi. now apply box. Qed.

(* Projection on u commutes with the mean, and takes the covariance to the variance. *)
Lemma projected_mean Y w u : ⟨u, mean Y w⟩ = (∑ i < n, w i * ⟨u, Y i⟩) / W w.
Proof.
  transitivity ((∑ j < d, ∑ i < n, w i * (u j * Y i j)) / W w).
  - pointwise d as j Hj. unfold mean. pointwise n as i Hi. lra.
  - rewrite sum_swap. f_equal. pointwise n as i Hi. pointwise d as j Hj. reflexivity.
Qed.

Lemma projected_covariance Y w u : variance Y w u = second_moment Y w u ⟨u, mean Y w⟩ / W w.
Proof.
  set (y := fun i j => u j * (Y i j - mean Y w j)).
  transitivity ((∑ j < d, ∑ i < n, ∑ k < d, w i * y i j * y i k) / W w).
  - change (variance Y w u) with (form d (covariance Y w) u u). rewrite form_entries. pointwise d as j Hj.
    rewrite sum_swap. pointwise d as k Hk. unfold covariance, y. pointwise n as i Hi. lra.
  - rewrite sum_swap. f_equal. pointwise n as i Hi. rewrite <- dot_difference.
    transitivity (w i * ⟨u, Y i ⊖ mean Y w⟩ * ⟨u, Y i ⊖ mean Y w⟩); [| ring].
    transitivity (∑ j < d, w i * y i j * ⟨u, Y i ⊖ mean Y w⟩); pointwise d as j Hj;
      [pointwise d as k Hk; reflexivity |].
    unfold y, difference. ring.
Qed.

Lemma first_moment_mean Y w u z : 0 < W w -> first_moment Y w u z = W w * (⟨u, mean Y w⟩ - z).
Proof.
  intros mass. rewrite projected_mean.
  transitivity (∑ i < n, w i * ⟨u, Y i⟩ - z * W w); [pointwise n as i Hi; ring | field; lra].
Qed.

Lemma second_moment_mean Y w u z : 0 < W w ->
  second_moment Y w u z = W w * (variance Y w u + (⟨u, mean Y w⟩ - z) ^ 2).
Proof.
  intros mass. rewrite projected_covariance. set (m := ⟨u, mean Y w⟩).
  transitivity (second_moment Y w u m + 2 * (m - z) * first_moment Y w u m + (m - z) ^ 2 * W w).
  - pointwise n as i Hi. ring.
  - rewrite first_moment_mean by assumption. fold m. field. lra.
Qed.

Lemma moments_semidefinite Y w u z : nonnegative_weights w ->
  semidefinite (W w) (first_moment Y w u z) (second_moment Y w u z).
Proof.
  intros signs. generalize (cauchy_schwarz n w (fun _ => 1) (fun i => ⟨u, Y i⟩ - z) signs). cbv beta.
  replace (∑ i < n, w i * 1 ^ 2) with (W w) by (pointwise n as i Hi; ring).
  now replace (∑ i < n, w i * (1 * (⟨u, Y i⟩ - z))) with (first_moment Y w u z) by (pointwise n as i Hi; ring).
Qed.

Lemma variance_nonnegative Y w u : nonnegative_weights w -> 0 < W w -> 0 <= variance Y w u.
Proof.
  intros signs mass. rewrite projected_covariance. apply quotient_nonnegative; [| assumption].
  now apply moments_semidefinite.
Qed.

Lemma covariance_semidefinite Y w : nonnegative_weights w -> 0 < W w -> positive_semidefinite d (covariance Y w).
Proof.
  intros signs mass. split; [| intros u; now apply variance_nonnegative].
  intros j k. unfold covariance. f_equal. pointwise n as i Hi. ring.
Qed.

Lemma Σ_semidefinite w : in_box w -> 0 < W w -> positive_semidefinite d (Σ w).
Proof. intros box%box_nonnegative. now apply covariance_semidefinite. Qed.

Lemma uniform_semidefinite Y : positive_semidefinite d (covariance Y uniform).
Proof. apply covariance_semidefinite; [apply box_nonnegative, uniform_in_box | rewrite uniform_mass; lra]. Qed.

Lemma λ_nonnegative w : in_box w -> 0 < W w -> 0 <= λ w.
Proof. intros. now apply norm_nonnegative, Σ_semidefinite. Qed.

Lemma scores_as_moment a w v : ∑ i < n, a i * τ w v i = second_moment X a v ⟨v, μ w⟩.
Proof. pointwise n as i Hi. unfold τ. now rewrite dot_difference. Qed.

Lemma total_score w v : 0 < W w -> ∑ i < n, w i * τ w v i = W w * ⟨v, Σ w · v⟩.
Proof. intros mass. rewrite scores_as_moment, second_moment_mean by assumption. unfold μ, Σ, variance. ring. Qed.

(* The weights a on the points Y are a part of the weights b on the points Z. *)
Definition part Y a Z b := ∀ i < n, 0 <= a i <= b i /\ (a i = 0 \/ Y i = Z i).

Section Part.
Context {Y Z : nat -> vector} {a b : weights}.
Hypotheses (is_part : part Y a Z b) (mass : 0 < W a).

Lemma part_mass : W a <= W b.
Proof. pointwise n as i Hi. now apply is_part. Qed.

Lemma part_signs : nonnegative_weights a /\ nonnegative_weights b.
Proof. split; intros i Hi; destruct (is_part i Hi); lra. Qed.

(* The identity: what is left when the part is taken from the whole still obeys Cauchy–Schwarz. *)
Lemma the_rest u (Δ := ⟨u, mean Y a⟩ - ⟨u, mean Z b⟩) :
  semidefinite (W b - W a) (- (W a * Δ)) (W b * variance Z b u - W a * (variance Y a u + Δ ^ 2)).
Proof.
  pose proof part_mass. set (z := ⟨u, mean Z b⟩) in *. set (rest := fun i => b i - a i).
  assert (zeroth : W rest = W b - W a) by (pointwise n as i Hi; reflexivity).
  assert (first : first_moment Z rest u z = first_moment Z b u z - first_moment Y a u z).
  { pointwise n as i Hi. unfold rest. destruct (is_part i Hi) as [_ [-> | ->]]; ring. }
  assert (second : second_moment Z rest u z = second_moment Z b u z - second_moment Y a u z).
  { pointwise n as i Hi. unfold rest. destruct (is_part i Hi) as [_ [-> | ->]]; ring. }
  assert (signs : nonnegative_weights rest) by (intros i Hi; destruct (is_part i Hi); unfold rest; lra).
  generalize (moments_semidefinite Z rest u z signs).
  rewrite zeroth, first, second, 2 first_moment_mean, 2 second_moment_mean by lra.
  unfold semidefinite, Δ. fold z. lra.
Qed.

(* So a part's variance is bounded, *)
Lemma part_variance u : W a * variance Y a u <= W b * variance Z b u.
Proof.
  destruct (the_rest u) as (_ & rest & _).
  assert (0 <= W a * (⟨u, mean Y a⟩ - ⟨u, mean Z b⟩) ^ 2) by nonnegative. lra.
Qed.

(* and its mean is near the mean of the whole: along each direction, *)
Lemma part_mean_along u : W a * (⟨u, mean Y a⟩ - ⟨u, mean Z b⟩) ^ 2 <= (W b - W a) * variance Z b u.
Proof.
  destruct (the_rest u) as (rest & _ & CS). pose proof (variance_nonnegative Y a u (proj1 part_signs) mass).
  assert (0 <= (W b - W a) * W a * variance Y a u) by nonnegative. apply Rmult_le_reg_l with (W b); lra.
Qed.

(* and therefore in norm: take for u the difference of the means itself. *)
Lemma part_mean L : operator_norm (covariance Z b) <= L -> W a * ‖mean Y a ⊖ mean Z b‖ ^ 2 <= (W b - W a) * L.
Proof.
  intros bound. pose proof part_mass.
  assert (PSD : positive_semidefinite d (covariance Z b)) by (apply covariance_semidefinite; [apply part_signs | lra]).
  pose proof (norm_nonnegative _ PSD). rewrite norm_squared.
  pose proof (part_mean_along (mean Y a ⊖ mean Z b)) as along. rewrite <- dot_difference in along.
  set (δ := mean Y a ⊖ mean Z b) in *. destruct (dot_nonnegative δ) as [positive | <-]; [| nra].
  assert (spread : variance Z b δ <= L * ⟨δ, δ⟩) by (eapply Rle_trans; [apply spectral, PSD | nra]).
  apply (Rmult_le_compat_l (W b - W a)) in spread; [| lra]. apply Rmult_le_reg_r with ⟨δ, δ⟩; lra.
Qed.
End Part.
End Moments.

(* With labels: how the mass divides, and the two wholes of which the clean weights are a part. *)
Section Labels.
Context `{Truth}.

Lemma mass_splits w : W w = W_c w + W_b w.
Proof. pointwise n as i Hi. unfold clean, bad. destruct (is_bad i); ring. Qed.

Lemma score_splits w v : ∑ i < n, w i * τ w v i = clean_score w v + bad_score w v.
Proof. pointwise n as i Hi. unfold clean, bad. destruct (is_bad i); ring. Qed.

Lemma bad_share : W_b uniform <= η.
Proof.
  pose proof size_positive. pose proof few_bad as few. apply Rmult_le_reg_r with (INR n); [assumption |].
  eapply Rle_trans; [| exact few]. pointwise n as i Hi. unfold bad, uniform. destruct (is_bad i); right; field; lra.
Qed.

Lemma masses w : in_box w ->
  W w = W_c w + W_b w /\ 0 <= W_c w <= W_c uniform /\ 0 <= W_b w <= W_b uniform /\
  W_c uniform + W_b uniform = 1 /\ W_b uniform <= η /\ 0 <= η < 1 / 2.
Proof.
  intros box. rewrite <- mass_splits, <- mass_splits, uniform_mass. pose proof bad_share. pose proof η_range.
  repeat split; try lra; pointwise n as i Hi; specialize (box i Hi); unfold clean, bad, uniform; destruct (is_bad i);
    lra.
Qed.

(* Under INV the clean mass leads by 1 − 2η. *)
Lemma clean_leads w : INV w -> 1 - 2 * η <= W_c w - W_b w.
Proof. intros [box%masses removed]. unfold removed_clean, removed_bad in removed. lra. Qed.

Lemma INV_has_mass w : INV w -> 0 < W_c w /\ 0 < W w.
Proof. intros inv. generalize (clean_leads w inv) (masses w (proj1 inv)). lra. Qed.

Lemma clean_part_of_weights w : in_box w -> part X (clean w) X w.
Proof. intros box i Hi. specialize (box i Hi). unfold clean. destruct (is_bad i); split; auto; lra. Qed.

Lemma clean_part_of_originals w : in_box w -> part X (clean w) G uniform.
Proof.
  intros box i Hi. specialize (box i Hi). pose proof (clean_are_originals i Hi).
  unfold clean, uniform. destruct (is_bad i); split; auto; lra.
Qed.

Lemma originals_variance {two : ②} v : ‖v‖ = 1 -> variance G uniform v <= σ ^ 2.
Proof.
  intros unit. exact (Rle_trans _ _ _ (variance_le_norm _ (uniform_semidefinite G) v unit) bounded_covariance).
Qed.

(* So ② bounds the variance of the clean weights. *)
Lemma clean_variance {two : ②} w v : in_box w -> 0 < W_c w -> ‖v‖ = 1 -> W_c w * variance X (clean w) v <= σ ^ 2.
Proof.
  intros box mass unit. eapply Rle_trans; [apply (part_variance (clean_part_of_originals w box) mass) |].
  rewrite uniform_mass, Rmult_1_l. now apply originals_variance.
Qed.

Lemma C_star_nonnegative : 0 <= C_star.
Proof. pose proof η_range. unfold C_star. nonnegative. Qed.

Lemma C_star_times : (1 - 2 * η) * C_star = 2 * σ ^ 2.
Proof. pose proof η_range. unfold C_star. field. lra. Qed.
End Labels.
