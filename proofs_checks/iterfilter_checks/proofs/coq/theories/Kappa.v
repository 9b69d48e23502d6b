(* spec/kappa.md: the filter's (f, κ)-robustness. *)
From Filter Require Export BeyondTheNotes TheTheorem.

Section CleanRows.
Context `{Truth}.

(* The distance to the mean of the clean rows, when ηn rows are bad. Weight its two parts (1 − η) : (1 − 2η). *)
Lemma near_clean_rows w L : INV w -> W_b uniform = η -> λ w <= L ->
  ‖μ w ⊖ μ (clean uniform)‖ ^ 2 <= η * (L / (1 - η) + λ (clean uniform) / (1 - 2 * η)).
Proof.
  intros inv all_bad bound. pose proof (proj1 inv) as box. pose proof (masses w box). pose proof (clean_leads w inv).
  destruct (INV_has_mass w inv) as [mass _]. destruct (pull_bound w L box mass bound) as [HL first].
  set (s := λ (clean uniform)). set (shift := ‖μ (clean w) ⊖ μ (clean uniform)‖).
  assert (is_part : part X (clean w) X (clean uniform)).
  { intros i Hi%box. unfold clean, uniform. destruct (is_bad i); split; auto; lra. }
  assert (second : W_c w * shift ^ 2 <= (W_c uniform - W_c w) * s) by exact (part_mean is_part mass s (Rle_refl _)).
  assert (0 <= s).
  { apply norm_nonnegative, covariance_semidefinite; [apply (part_signs is_part) | fold (W_c uniform); lra]. }
  assert (two_parts : ‖μ w ⊖ μ (clean uniform)‖ ^ 2 <= (pull w + shift) ^ 2).
  { apply square_le; [apply sqrt_pos |]. unfold pull. rewrite (distance_symmetric (μ (clean w))). apply triangle. }
  assert (CS : W_c w * (pull w + shift) ^ 2
               <= ((1 - η) * W_b w + (1 - 2 * η) * (W_c uniform - W_c w)) * (L / (1 - η) + s / (1 - 2 * η))).
  { apply join; try nonnegative; (eapply Rle_trans; [eassumption | right; field; lra]). }
  assert (shares : (1 - η) * W_b w + (1 - 2 * η) * (W_c uniform - W_c w) <= η * W_c w) by nra.
  apply (Rmult_le_compat_r (L / (1 - η) + s / (1 - 2 * η))) in shares; [| nonnegative].
  eapply Rle_trans; [exact two_parts |]. apply Rmult_le_reg_l with (W_c w); lra.
Qed.

Theorem kappa_holds : kappa.
Proof.
  intros w S all_bad inv stopped. pose proof η_range.
  eapply Rle_trans; [exact (near_clean_rows w _ inv all_bad stopped) | right]. fold S. field. lra.
Qed.
End CleanRows.

Section AnyRows.
Context `{Data}.

Lemma all_but_in_box left_out : in_box (all_but left_out).
Proof. intros i _. pose proof share_positive. unfold all_but. destruct (left_out i); lra. Qed.

(* Any large set S may be the clean one: let each other row have replaced an original at the mean of S. *)
Lemma any_rows_may_be_clean e s left_out (S := all_but left_out) :
  0 <= e < 1 / 2 -> 0 <= s -> 1 - e <= W S -> W S * λ S <= s ^ 2 ->
  exists truth : Truth, η = e /\ σ = s /\ clean uniform = S /\ ② /\ forall w, error w = ‖μ w ⊖ μ S‖.
Proof.
  intros range sign mass spread. pose proof size_positive. pose proof (all_but_in_box left_out) as box.
  set (originals := fun i => if left_out i then μ S else X i).
  assert (few : ∑ i < n, (if left_out i then 1 else 0) <= e * INR n).
  { apply Rle_trans with (INR n * (W uniform - W S)); [| rewrite uniform_mass; nra].
    pointwise n as i Hi. unfold S, all_but, uniform. destruct (left_out i); right; field; lra. }
  assert (same : ∀ i < n, left_out i = false -> X i = originals i) by (unfold originals; now intros i _ ->).
  exists (Build_Truth _ e s originals left_out range sign few same). repeat split.
  - apply norm_le; [apply uniform_semidefinite |]. intros u unit. cbn [σ G].
    assert (about_mean : second_moment originals uniform u ⟨u, μ S⟩ = second_moment X S u ⟨u, μ S⟩).
    { pointwise n as i Hi. unfold originals, uniform. unfold S at 3, all_but. destruct (left_out i); ring. }
    rewrite 2 second_moment_mean, uniform_mass in about_mean by (rewrite ?uniform_mass; lra).
    assert (along : ⟨u, Σ S · u⟩ <= λ S) by (apply variance_le_norm; [apply Σ_semidefinite |]; auto; lra).
    apply (Rmult_le_compat_l (W S)) in along; [| lra].
    pose proof (square_nonnegative (⟨u, mean originals uniform⟩ - ⟨u, μ S⟩)). unfold variance, μ, Σ in *. lra.
  - assert (same_mean : forall j, mean originals uniform j = μ S j).
    { intros j. unfold mean at 1. rewrite uniform_mass.
      transitivity (∑ i < n, S i * X i j + μ S j * (W uniform - W S));
        [| rewrite uniform_mass; unfold μ, mean; field; lra].
      pointwise n as i Hi. unfold originals, uniform. set (m := μ S). unfold S, all_but. destruct (left_out i); lra. }
    intros w. unfold error, μ_g. f_equal. pointwise d as j Hj. unfold difference. cbn [G]. now rewrite same_mean.
Qed.

Theorem kappa_of_any_rows_holds : kappa_of_any_rows.
Proof.
  intros f left_out w T S e C small mass running stopped. pose proof size_positive. pose proof (pos_INR f).
  assert (range : 0 <= e < 1 / 2) by (split; [unfold e; nonnegative | assumption]).
  assert (0 <= λ S) by (apply λ_nonnegative; [apply all_but_in_box | lra]).
  assert (square : √ ((1 - e) * λ S) ^ 2 = (1 - e) * λ S) by (apply root_squared; nonnegative).
  destruct (any_rows_may_be_clean e (√ ((1 - e) * λ S)) left_out range (sqrt_pos _))
    as (truth & is_η & is_σ & is_clean & two & _); fold S; [lra | rewrite mass; lra |]. fold S in is_clean.
  replace C with C_star in running by (unfold C_star; now rewrite is_η, is_σ, square).
  assert (all_bad : W_b uniform = η)
    by (generalize (mass_splits uniform); unfold W_c; rewrite is_clean, uniform_mass; lra).
  generalize (kappa_holds (w T) all_bad (proj1 (inv_holds two w T running))). rewrite is_clean, is_η.
  replace (3 * INR f / (INR n - 2 * INR f)) with (3 * e / (1 - 2 * e)); [auto |].
  replace (INR f) with (e * INR n) by (unfold e; field; lra). field. nra.
Qed.
End AnyRows.
