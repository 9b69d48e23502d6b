(* spec/tightness.md: the exact worst error for η ≤ 1/4, and the input that attains it. *)
From Filter Require Export BeyondTheNotes TheTheorem.

Section WorstError.
Context `{Truth}.

(* Weight the two parts of the error k : 1, where k² = C*/σ². As k(1 − 2η) ≥ 1, the worst weights are the first. *)
Theorem worst_error_holds : worst_error.
Proof.
  intros two small w inv stopped. pose proof (masses w (proj1 inv)). pose proof (clean_leads w inv).
  unfold E_worst. set (k := √ (2 / (1 - 2 * η))).
  assert (square : k ^ 2 = 2 / (1 - 2 * η)) by (apply root_squared; nonnegative).
  assert (product : k ^ 2 * (1 - 2 * η) = 2) by (rewrite square; field; lra).
  assert (large : 1 <= k * (1 - 2 * η)) by (apply le_of_squares; [unfold k; nonnegative | nra]).
  assert (0 < k) by nra. pose proof σ_nonnegative.
  assert (shares : k * W_b w + 1 * (1 - W_c w) <= η * (1 + k) / (1 - η) * W_c w).
  { replace (η * (1 + k) / (1 - η) * W_c w) with (η * (1 + k) * W_c w / (1 - η)) by (field; lra).
    apply le_quotient; [lra |]. assert (0 <= (1 - η) * k) by nonnegative. assert (0 <= η * k) by nonnegative.
    destruct (Rle_or_lt (1 - η) (W_c w)).
    - assert ((1 - η) * k * W_b w <= (1 - η) * k * η) by (apply Rmult_le_compat_l; lra). nra.
    - assert ((1 - η) * k * W_b w <= (1 - η) * k * (W_c w - (1 - 2 * η))) by (apply Rmult_le_compat_l; lra).
      assert (0 <= (k * (1 - 2 * η) - 1) * (1 - η - W_c w)) by nonnegative. lra. }
  apply le_of_squares; [nonnegative |].
  eapply Rle_trans; [eapply (weighted_bound w C_star k 1); eauto; lra | right].
  replace C_star with (k ^ 2 * σ ^ 2) by (rewrite square; unfold C_star; lra).
  rewrite !Rpow_mult_distr, root_squared by nonnegative. field. lra.
Qed.
End WorstError.

Lemma sum_first (g : bool -> R) f m : (f <= m)%nat ->
  ∑ i < m, g (i <? f)%nat = INR f * g true + (INR m - INR f) * g false.
Proof.
  induction 1 as [| m Hm IH].
  - rewrite (sum_eq _ _ (fun _ => g true)), sum_constant by (now intros i ->%Nat.ltb_lt). ring.
  - cbn [sum]. rewrite IH, S_INR. apply Nat.ltb_ge in Hm as ->. ring.
Qed.

(* The first f points at c and the others at 0, on a line. *)
Section TwoClusters.
Context `{Data}.
Variables (f : nat) (c : R).
Hypotheses (line : d = 1%nat) (few : (f <= n)%nat).
Definition cluster : nat -> vector := fun i _ => if (i <? f)%nat then c else 0.
Let e := INR f / INR n.

Lemma cluster_mean j : mean cluster uniform j = e * c.
Proof.
  unfold mean. rewrite uniform_mass. unfold cluster, uniform, e.
  rewrite (sum_first (fun b => 1 / INR n * (if b then c else 0))) by assumption. lra.
Qed.

Lemma cluster_norm : operator_norm (covariance cluster uniform) <= e * (1 - e) * c ^ 2.
Proof.
  pose proof size_positive. apply norm_le; [apply uniform_semidefinite |]. intros u unit%unit_dot. right.
  transitivity (covariance cluster uniform O O * ⟨u, u⟩); [unfold dot, times; rewrite line; simpl; ring |].
  unfold covariance. rewrite unit, uniform_mass, cluster_mean. unfold cluster, uniform.
  rewrite (sum_first (fun b => 1 / INR n * ((if b then c else 0) - e * c) * ((if b then c else 0) - e * c)))
    by assumption.
  unfold e. field. lra.
Qed.
End TwoClusters.

(* The removed originals lie as far to one side as ② allows, and the bad points as far to the other as C* allows. *)
Theorem worst_error_attained_holds : worst_error_attained.
Proof.
  intros rows f s sizes Hs. set (e := INR f / INR rows).
  assert (0 < INR f /\ 2 * INR f < INR rows) as [some few].
  { split; [apply lt_0_INR; lia |]. change 2 with (INR 2). rewrite <- mult_INR. apply lt_INR, sizes. }
  assert (whole : INR f = e * INR rows) by (unfold e; field; lra). assert (0 < e) by nra.
  assert (range : 0 <= e < 1 / 2) by nra.
  set (r := √ (e / (1 - e))). set (k := √ (2 / (1 - 2 * e))). set (far := s * r / e).
  assert (spread : e * (1 - e) * far ^ 2 = s ^ 2).
  { transitivity (s ^ 2 * r ^ 2 * (1 - e) / e); [unfold far | unfold r; rewrite root_squared by nonnegative]; field;
      lra. }
  assert (some_rows : (0 < rows)%nat) by lia.
  pose (data := Build_Data rows 1 (cluster f (k * far)) some_rows Nat.lt_0_1).
  assert (fits : (f <= n)%nat) by (simpl; lia).
  unshelve epose (truth := Build_Truth data e s (cluster f (- far)) (fun i => i <? f)%nat range Hs _ _).
  - cbv beta. rewrite (sum_first (fun b => if b then 1 else 0)) by assumption. simpl. lra.
  - intros i _ clean_slot. simpl in *. unfold cluster. now rewrite clean_slot.
  - exists data, truth. repeat split.
    + eapply Rle_trans; [now apply cluster_norm |]. simpl (INR n). fold e. change σ with s. lra.
    + eapply Rle_trans; [now apply cluster_norm | right]. simpl (INR n). fold e.
      transitivity (k ^ 2 * (e * (1 - e) * far ^ 2)); [ring |].
      unfold k. rewrite spread, root_squared by nonnegative. unfold C_star. simpl. lra.
    + change E_worst with (s * r * (1 + k)). rewrite <- (sqrt_pow2 (s * r * (1 + k))) by (unfold r, k; nonnegative).
      unfold error, dot, difference, μ, μ_g. cbn [d data sum X G truth]. rewrite !cluster_mean by assumption.
      f_equal. simpl (INR n). fold e. unfold far. field. lra.
Qed.
