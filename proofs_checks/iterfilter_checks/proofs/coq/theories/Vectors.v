(* Norms in R^d, and the spectral theorem for the top eigenvalue: a symmetric positive semidefinite A has a unit
   eigenvector for ‖A‖, and ⟨u, Au⟩ ≤ ‖A‖ ‖u‖² in every direction u. *)
From Coq Require Import ClassicalEpsilon.
From Filter Require Export Sums.

(* Quadratic forms in the first m coordinates, so that we can argue by induction on the dimension. *)
Definition form m (A : matrix) (u v : vector) := ∑ j < m, u j * (∑ k < m, A j k * v k).
Definition length2 m (u : vector) := ∑ j < m, u j * u j.
Definition symmetric (A : matrix) := forall j k, A j k = A k j.
Definition positive_semidefinite m A := symmetric A /\ forall u, 0 <= form m A u u.

Lemma length2_nonnegative m u : 0 <= length2 m u.
Proof. pointwise m as j Hj. nra. Qed.

Lemma form_entries m A u v : form m A u v = ∑ j < m, ∑ k < m, u j * A j k * v k.
Proof. pointwise m as j Hj. pointwise m as k Hk. ring. Qed.

Lemma form_symmetric m A u v : symmetric A -> form m A u v = form m A v u.
Proof.
  intros Hsym. rewrite !form_entries, sum_swap. pointwise m as j Hj. pointwise m as k Hk. rewrite (Hsym k j). ring.
Qed.

Lemma form_reads_below m A u v : (∀ j < m, u j = v j) -> form m A u u = form m A v v.
Proof. intros same. rewrite !form_entries. pointwise m as j Hj. pointwise m as k Hk. now rewrite !same. Qed.

(* Cauchy–Schwarz for a form: t ↦ form (u + t v) is a quadratic that is never negative. *)
Lemma form_cauchy_schwarz m A u v :
  positive_semidefinite m A -> form m A u v ^ 2 <= form m A u u * form m A v v.
Proof.
  intros [Hsym Hpos].
  assert (quadratic : forall s t, 0 <= s * s * form m A u u + s * t * form m A u v
                                       + s * t * form m A v u + t * t * form m A v v).
  { intros s t. eapply Rle_trans; [apply (Hpos (fun j => s * u j + t * v j)) | right].
    rewrite !form_entries. pointwise m as j Hj. pointwise m as k Hk. ring. }
  rewrite (form_symmetric m A v u Hsym) in quadratic.
  destruct (Hpos v) as [positive | zero].
  - specialize (quadratic (form m A v v) (- form m A u v)). apply Rmult_le_reg_l with (form m A v v); lra.
  - specialize (quadratic (form m A u v) (- form m A u u - 1)). pose proof (Hpos u). rewrite <- zero in *. nra.
Qed.

(* One step of Gaussian elimination: complete the square in the last coordinate. *)
Section Elimination.
Variables (m : nat) (A : matrix).
Hypothesis Hsym : symmetric A.
Definition coupling (u : vector) := ∑ j < m, A m j * u j.
Definition schur : matrix := fun j k => A j k - A m j * A m k / A m m.
Definition extend (u : vector) t : vector := fun j => if (j <? m)%nat then u j else t.

Lemma form_last u : form (S m) A u u = form m A u u + 2 * u m * coupling u + A m m * u m ^ 2.
Proof.
  assert (rows : ∑ j < m, u j * (∑ k < (S m), A j k * u k) = form m A u u + u m * coupling u).
  { unfold form. pointwise m as j Hj. cbn [sum]. rewrite (Hsym j m). ring. }
  unfold form at 1. cbn [sum] in *. rewrite rows. unfold coupling. ring.
Qed.

Lemma complete_square u : 0 < A m m ->
  form (S m) A u u = form m schur u u + A m m * (u m + coupling u / A m m) ^ 2.
Proof.
  intros pivot. assert (eliminated : form m schur u u = form m A u u - coupling u / A m m * coupling u).
  { pointwise m as j Hj. transitivity (u j * (∑ k < m, A j k * u k) - A m j * u j / A m m * coupling u); [| field; lra].
    pointwise m as k Hk. unfold schur. field. lra. }
  rewrite form_last, eliminated. field. lra.
Qed.

Lemma extend_below u t : ∀ j < m, extend u t j = u j.
Proof. intros j Hj%Nat.ltb_lt. unfold extend. now rewrite Hj. Qed.

Lemma extend_last u t : extend u t m = t.
Proof. unfold extend. now rewrite Nat.ltb_irrefl. Qed.

Lemma extend_facts u t : length2 (S m) (extend u t) = length2 m u + t * t /\ coupling (extend u t) = coupling u.
Proof.
  unfold length2. cbn [sum]. rewrite extend_last.
  split; [f_equal |]; pointwise m as j Hj; now rewrite extend_below.
Qed.
End Elimination.

(* A positive semidefinite form vanishes in some direction, or else it is at least a multiple of ‖u‖². *)
Lemma singular_or_coercive m : forall A, positive_semidefinite m A ->
  (exists u, 0 < length2 m u /\ form m A u u = 0) \/ (exists K, 0 < K /\ forall u, length2 m u <= K * form m A u u).
Proof.
  induction m as [| m IH]; intros A [Hsym Hpos].
  { right. exists 1. unfold length2, form. simpl. split; intros; lra. }
  (* The last basis vector e gives the pivot. If that is 0, the form vanishes along e. *)
  set (e := extend m (fun _ => 0) 1). destruct (extend_facts m A (fun _ => 0) 1) as [length_e _].
  assert (form_e : form (S m) A e e = A m m).
  { assert (form m A e e = 0 /\ coupling m A e = 0) as [block cross].
    { split; pointwise m as j Hj; unfold e; rewrite extend_below by assumption; ring. }
    rewrite form_last, block, cross by assumption. unfold e. rewrite extend_last. ring. }
  destruct (Hpos e) as [pivot | zero]; [rewrite form_e in pivot |].
  2: { left. exists e. pose proof (length2_nonnegative m (fun _ => 0)). unfold e in *. split; lra. }
  (* Otherwise a last coordinate can always be chosen to cancel the square. *)
  assert (lift : forall u, exists u', length2 m u <= length2 (S m) u' /\ form (S m) A u' u' = form m (schur m A) u u).
  { intros u. set (t := - (coupling m A u / A m m)). exists (extend m u t).
    rewrite complete_square by assumption. destruct (extend_facts m A u t) as [-> ->].
    rewrite extend_last, (form_reads_below m _ _ u) by apply extend_below. split; [nra | unfold t; ring]. }
  assert (smaller : positive_semidefinite m (schur m A)).
  { split; [intros j k; unfold schur; rewrite (Hsym j k); lra |]. intros u. now destruct (lift u) as (u' & _ & <-). }
  destruct (IH _ smaller) as [(u & nonzero & vanishes) | (K & HK & coercive)].
  { left. destruct (lift u) as (u' & longer & same). exists u'. split; lra. }
  right. set (L := ∑ j < m, 1 * (A m j / A m m) ^ 2).
  assert (bounded_coupling : forall u, 0 <= L /\ (coupling m A u / A m m) ^ 2 <= L * length2 m u).
  { intros u. destruct (cauchy_schwarz m (fun _ => 1) (fun j => A m j / A m m) u) as (HL & _ & CS); [intros; lra |].
    split; [exact HL |]. replace (length2 m u) with (∑ j < m, 1 * u j ^ 2) by (pointwise m as j Hj; ring).
    replace (coupling m A u / A m m) with (∑ j < m, 1 * (A m j / A m m * u j)) by (pointwise m as j Hj; lra).
    exact CS. }
  destruct (bounded_coupling e) as [HL _]. assert (0 < / A m m) by now apply Rinv_0_lt_compat.
  exists ((1 + 2 * L) * K + 2 / A m m). split; [nra |]. intros u.
  rewrite complete_square by assumption. change (length2 (S m) u) with (length2 m u + u m * u m).
  specialize (coercive u). destruct (bounded_coupling u) as [_ small]. pose proof (proj2 smaller u).
  set (c := coupling m A u / A m m) in *. set (q := form m (schur m A) u u) in *.
  assert (last : u m * u m <= 2 / A m m * (A m m * (u m + c) ^ 2) + 2 * c ^ 2).
  { replace (2 / A m m * _) with (2 * (u m + c) ^ 2) by (field; lra).
    pose proof (square_nonnegative (u m + 2 * c)). lra. }
  assert (L * length2 m u <= L * (K * q)) by now apply Rmult_le_compat_l.
  assert (0 <= 2 / A m m * q + (1 + 2 * L) * K * (A m m * (u m + c) ^ 2)) by nonnegative. lra.
Qed.

Section Space.
Context `{Data}.

Lemma dot_nonnegative u : 0 <= ⟨u, u⟩.
Proof. apply length2_nonnegative. Qed.

Lemma norm_squared u : ‖u‖ ^ 2 = ⟨u, u⟩.
Proof. apply root_squared, dot_nonnegative. Qed.

Lemma unit_dot u : ‖u‖ = 1 -> ⟨u, u⟩ = 1.
Proof. intros unit. rewrite <- norm_squared, unit. ring. Qed.

Lemma dot_difference u x y : ⟨u, x ⊖ y⟩ = ⟨u, x⟩ - ⟨u, y⟩.
Proof. pointwise d as j Hj. unfold difference. ring. Qed.

Lemma dot_cauchy_schwarz u v : ⟨u, v⟩ ^ 2 <= ⟨u, u⟩ * ⟨v, v⟩.
Proof.
  destruct (cauchy_schwarz d (fun _ => 1) u v) as (_ & _ & CS); [intros; lra |].
  eapply Rle_trans; [right | eapply Rle_trans; [exact CS | right]]; f_equal; pointwise d as j Hj; ring.
Qed.

Lemma dot_le_norms u v : ⟨u, v⟩ <= ‖u‖ * ‖v‖.
Proof. apply le_of_squares; [nonnegative |]. rewrite Rpow_mult_distr, !norm_squared. apply dot_cauchy_schwarz. Qed.

Lemma distance_symmetric x y : ‖x ⊖ y‖ = ‖y ⊖ x‖.
Proof. f_equal. pointwise d as j Hj. unfold difference. ring. Qed.

Lemma triangle x y z : ‖x ⊖ z‖ <= ‖x ⊖ y‖ + ‖y ⊖ z‖.
Proof.
  assert (expand : ⟨x ⊖ z, x ⊖ z⟩ = ⟨x ⊖ y, x ⊖ y⟩ + 2 * ⟨x ⊖ y, y ⊖ z⟩ + ⟨y ⊖ z, y ⊖ z⟩)
    by (pointwise d as j Hj; unfold difference; ring).
  apply le_of_squares; [nonnegative |]. rewrite norm_squared, expand.
  generalize (dot_le_norms (x ⊖ y) (y ⊖ z)) (norm_squared (x ⊖ y)) (norm_squared (y ⊖ z)). lra.
Qed.

Lemma coordinate_le u : ∀ j < d, u j * u j <= ⟨u, u⟩.
Proof. intros j. apply (term_le_sum d (fun j => u j * u j)). intros. nra. Qed.

(* A vector that is not 0 is its length times a unit vector. *)
Lemma direction u : 0 < ⟨u, u⟩ ->
  exists v, ‖v‖ = 1 /\ ⟨v, u⟩ = ‖u‖ /\ forall A, ⟨u, A · u⟩ = ⟨v, A · v⟩ * ⟨u, u⟩.
Proof.
  intros nonzero. pose proof (sqrt_lt_R0 _ nonzero) as positive. pose proof (norm_squared u) as square.
  set (r := ‖u‖) in *. exists (fun j => u j / r). repeat split.
  - rewrite <- sqrt_1. f_equal. transitivity (⟨u, u⟩ / r ^ 2); [pointwise d as j Hj | rewrite <- square]; field; lra.
  - transitivity (⟨u, u⟩ / r); [pointwise d as j Hj | rewrite <- square]; field; lra.
  - intros A. rewrite <- square. change (form d A u u = form d A (fun j => u j / r) (fun j => u j / r) * r ^ 2).
    rewrite !form_entries. pointwise d as j Hj. pointwise d as k Hk. field. lra.
Qed.

Lemma unit_exists : exists u, ‖u‖ = 1.
Proof.
  destruct (direction (fun _ => 1)) as (u & unit & _); [| now exists u].
  pose proof (coordinate_le (fun _ => 1) O d_positive). simpl in *. lra.
Qed.

(* What holds of ⟨u, Au⟩ for all unit vectors holds, scaled, for all vectors. *)
Lemma from_unit_vectors A L : (forall u, ‖u‖ = 1 -> ⟨u, A · u⟩ <= L) -> forall u, ⟨u, A · u⟩ <= L * ⟨u, u⟩.
Proof.
  intros bound u. destruct (dot_nonnegative u) as [nonzero | zero].
  - destruct (direction u nonzero) as (v & unit & _ & ->). apply Rmult_le_compat_r; [lra | auto].
  - pose proof (dot_cauchy_schwarz u (A · u)). rewrite <- zero in *. nra.
Qed.

Lemma sup_attained (E : R -> Prop) L : E L -> (forall r, E r -> r <= L) -> sup E = L.
Proof.
  intros attained bound. assert (least : is_lub E L) by (split; [exact bound | auto]).
  destruct (epsilon_spec (inhabits 0) (is_lub E) (ex_intro _ L least)) as [upper lowest].
  apply Rle_antisym; [exact (lowest L bound) | exact (upper L attained)].
Qed.

Section Spectrum.
Variable A : matrix.
Hypothesis HA : positive_semidefinite d A.

(* The variances ⟨u, Au⟩ over unit vectors have a least upper bound, by the completeness of the reals. *)
Lemma variances_have_bound : exists L, is_lub (fun r => exists u, ‖u‖ = 1 /\ r = ⟨u, A · u⟩) L.
Proof.
  edestruct completeness as [L least]; [| | exists L; exact least].
  - exists (1 + ∑ j < d, ⟨A j, A j⟩). intros r (u & unit%unit_dot & ->).
    assert (rows : ⟨A · u, A · u⟩ <= ∑ j < d, ⟨A j, A j⟩).
    { pointwise d as j Hj. pose proof (dot_cauchy_schwarz (A j) u) as CS. rewrite unit in CS.
      change ((A · u) j) with ⟨A j, u⟩. lra. }
    pose proof (dot_cauchy_schwarz u (A · u)) as CS. rewrite unit in CS. nra.
  - destruct unit_exists as [u unit]. eauto.
Qed.

(* With L that bound, L·I − A is positive semidefinite. It cannot be coercive, or L could be lowered. So it vanishes
   along some v, and by Cauchy–Schwarz it maps v to 0. *)
Lemma greatest_variance_is_eigenvalue : exists L v,
  ‖v‖ = 1 /\ (∀ j < d, (A · v) j = L * v j) /\ forall u, ⟨u, A · u⟩ <= L * ⟨u, u⟩.
Proof.
  destruct variances_have_bound as (L & upper & least).
  assert (bound : forall u, ⟨u, A · u⟩ <= L * ⟨u, u⟩) by (apply from_unit_vectors; eauto).
  set (B := fun j k => (if (j =? k)%nat then L else 0) - A j k).
  assert (B_times : forall u, ∀ j < d, (B · u) j = L * u j - (A · u) j).
  { intros u j. unfold times, B. generalize d. intros m. induction m as [| m IH]; intros Hj; [lia | cbn [sum]].
    destruct (Nat.eqb_spec j m) as [-> | other]; [| rewrite IH by lia; ring].
    enough (∑ k < m, ((if (m =? k)%nat then L else 0) - A m k) * u k = 0 - ∑ k < m, A m k * u k) by lra.
    pointwise m as k Hk. destruct (Nat.eqb_spec m k); [lia | ring]. }
  assert (B_form : forall u, form d B u u = L * ⟨u, u⟩ - ⟨u, A · u⟩).
  { intros u. change (form d B u u) with ⟨u, B · u⟩. pointwise d as j Hj. rewrite B_times by assumption. ring. }
  assert (HB : positive_semidefinite d B).
  { split; [intros j k; unfold B; now rewrite Nat.eqb_sym, (proj1 HA j k) |].
    intros u. rewrite B_form. specialize (bound u). lra. }
  destruct (singular_or_coercive d B HB) as [(u & nonzero & vanishes) | (K & HK & coercive)].
  - destruct (direction u nonzero) as (v & unit & _ & scaled). exists L, v. repeat split; auto. intros j Hj.
    assert (flat : form d B v v = 0).
    { change (⟨u, B · u⟩ = 0) in vanishes. change (0 < ⟨u, u⟩) in nonzero. change (⟨v, B · v⟩ = 0).
      rewrite scaled in vanishes. nra. }
    pose proof (form_cauchy_schwarz d B (B · v) v HB) as CS. rewrite flat in CS.
    change (form d B (B · v) v) with ⟨B · v, B · v⟩ in CS.
    assert (image_zero : ⟨B · v, B · v⟩ = 0) by nra.
    pose proof (coordinate_le (B · v) j Hj). assert (zero : (B · v) j = 0) by nra. rewrite B_times in zero by auto. lra.
  - exfalso. assert (0 < / K) by now apply Rinv_0_lt_compat. enough (L <= L - / K) by lra.
    apply least. intros r (u & unit%unit_dot & ->). specialize (coercive u).
    change (length2 d u) with ⟨u, u⟩ in coercive. rewrite B_form, unit in coercive.
    apply Rmult_le_reg_l with K; [assumption |]. rewrite Rmult_minus_distr_l, Rinv_r; lra.
Qed.

Lemma eigenvector_variance L v : ‖v‖ = 1 -> (∀ j < d, (A · v) j = L * v j) -> ⟨v, A · v⟩ = L.
Proof.
  intros unit%unit_dot eigen. transitivity (L * ⟨v, v⟩); [| rewrite unit; ring].
  pointwise d as j Hj. rewrite eigen by assumption. ring.
Qed.

Theorem spectral : (exists v, top_eigenvector A v) /\ forall u, ⟨u, A · u⟩ <= operator_norm A * ⟨u, u⟩.
Proof.
  destruct greatest_variance_is_eigenvalue as (L & v & unit & eigen & bound).
  assert (HL : 0 <= L) by (rewrite <- (eigenvector_variance L v) by assumption; apply HA).
  enough (norm_is_L : operator_norm A = L) by (unfold top_eigenvector; rewrite norm_is_L; eauto).
  apply sup_attained.
  - exists v. split; [assumption |]. rewrite <- (sqrt_pow2 L HL). f_equal.
    transitivity (L ^ 2 * ⟨v, v⟩); [rewrite (unit_dot v unit); ring |].
    pointwise d as j Hj. rewrite eigen by assumption. ring.
  - (* ‖Au‖⁴ ≤ ⟨Au, A Au⟩ ⟨u, Au⟩ ≤ L² ‖Au‖². *)
    intros r (u & unit_u%unit_dot & ->). apply le_of_squares; [assumption |]. rewrite norm_squared.
    assert (fourth_power : ⟨A · u, A · u⟩ ^ 2 <= (L * ⟨A · u, A · u⟩) * (L * ⟨u, u⟩)).
    { eapply Rle_trans; [apply (form_cauchy_schwarz d A (A · u) u HA) |].
      apply Rmult_le_compat; first [apply HA | apply bound]. }
    rewrite unit_u in fourth_power. pose proof (square_nonnegative L). nra.
Qed.

Lemma top_eigenvector_variance v : top_eigenvector A v -> ⟨v, A · v⟩ = operator_norm A.
Proof. intros [unit eigen]. now apply eigenvector_variance. Qed.

Lemma variance_le_norm u : ‖u‖ = 1 -> ⟨u, A · u⟩ <= operator_norm A.
Proof. intros unit%unit_dot. pose proof (proj2 spectral u) as bound. rewrite unit in bound. lra. Qed.

Lemma norm_le L : (forall u, ‖u‖ = 1 -> ⟨u, A · u⟩ <= L) -> operator_norm A <= L.
Proof.
  intros bound. destruct spectral as [[v top] _]. rewrite <- (top_eigenvector_variance v top). apply bound, top.
Qed.

Lemma norm_nonnegative : 0 <= operator_norm A.
Proof. destruct spectral as [[v top] _]. rewrite <- (top_eigenvector_variance v top). apply HA. Qed.
End Spectrum.
End Space.
