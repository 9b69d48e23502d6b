(* spec/main-lemma.md and the sharp proof of spec/main-lemma-proof.md: small variance means small error. *)
From Filter Require Export Statements Setting.

(* Two ways to add distances x and y of which only the squares are bounded: by their roots, or by Cauchy–Schwarz. *)
Lemma le_root_quotient c x p : 0 < c -> c * x ^ 2 <= p -> x <= √ p / √ c.
Proof. intros. rewrite <- sqrt_div_alt by assumption. now apply le_root, le_quotient. Qed.

Lemma root_times s p : 0 <= s -> s * √ p = √ (s ^ 2 * p).
Proof. intros. now rewrite sqrt_mult_alt, sqrt_pow2 by nonnegative. Qed.

Lemma join c x y a b p q : 0 < c -> 0 <= a -> 0 <= b -> 0 <= p -> 0 <= q ->
  c * x ^ 2 <= a * p -> c * y ^ 2 <= b * q -> c * (x + y) ^ 2 <= (a + b) * (p + q).
Proof.
  intros. destruct (semidefinite_plus (c * a) (c * x) p (c * b) (c * y) q) as (_ & _ & CS).
  1, 2: repeat split; [nonnegative | assumption | nra].
  apply Rmult_le_reg_l with c; lra.
Qed.

Lemma square_le a b : 0 <= a -> a <= b -> a ^ 2 <= b ^ 2.
Proof. nra. Qed.

Section MainLemma.
Context `{Truth}.

(* The error has two parts: from μ_w to the mean of the clean weights, and from there to μ_g. *)
Definition pull w := ‖μ (clean w) ⊖ μ w‖.
Definition drift w := ‖μ (clean w) ⊖ μ_g‖.

Lemma error_in_two_parts w : error w <= pull w + drift w.
Proof. unfold pull. rewrite distance_symmetric. apply triangle. Qed.

Lemma pull_bound w L : in_box w -> 0 < W_c w -> λ w <= L -> 0 <= L /\ W_c w * pull w ^ 2 <= W_b w * L.
Proof.
  intros box mass bound. pose proof (masses w box). split.
  - assert (0 <= λ w) by (apply λ_nonnegative; [assumption | lra]). lra.
  - replace (W_b w) with (W w - W_c w) by lra. exact (part_mean (clean_part_of_weights w box) mass L bound).
Qed.

Lemma drift_bound {two : ②} w : in_box w -> 0 < W_c w -> W_c w * drift w ^ 2 <= (1 - W_c w) * σ ^ 2.
Proof.
  intros box mass. rewrite <- uniform_mass.
  exact (part_mean (clean_part_of_originals w box) mass _ bounded_covariance).
Qed.

(* The Main Lemma, knowing only that W_c ≥ c and W_b ≤ b. *)
Lemma main_lemma_at {two : ②} w L c b : in_box w -> 0 < c <= W_c w -> W_b w <= b -> λ w <= L ->
  error w <= (√ (b * L) + σ * √ (1 - c)) / √ c.
Proof.
  intros box clean_mass bad_mass bound. assert (mass : 0 < W_c w) by lra.
  destruct (pull_bound w L box mass bound) as [HL first]. pose proof (drift_bound w box mass) as second.
  assert (pull w <= √ (b * L) / √ c).
  { apply le_root_quotient; [lra |]. pose proof (square_nonnegative (pull w)). nra. }
  assert (drift w <= √ (σ ^ 2 * (1 - c)) / √ c).
  { apply le_root_quotient; [lra |]. generalize (square_nonnegative (drift w)) (square_nonnegative σ). nra. }
  rewrite root_times by apply σ_nonnegative. pose proof (error_in_two_parts w). lra.
Qed.

Theorem main_lemma_holds : main_lemma.
Proof. intros two w L box mass bound. apply main_lemma_at; auto; lra. Qed.

Theorem main_lemma_k_gamma_holds : main_lemma_k_gamma.
Proof.
  intros two w L γ [box mass] small bound. pose proof (masses w box).
  replace (γ + η) with (1 - (1 - γ - η)) by ring. apply main_lemma_at; auto; lra.
Qed.

(* Cauchy–Schwarz on the two parts, with any weights α and β. Each later form is a choice of the two. *)
Lemma weighted_form {two : ②} w L α β : in_box w -> 0 < W_c w -> λ w <= L -> 0 < α -> 0 < β ->
  0 <= L /\ W_c w * error w ^ 2 <= (α * W_b w + β * (1 - W_c w)) * (L / α + σ ^ 2 / β).
Proof.
  intros box mass bound Hα Hβ. pose proof (masses w box).
  destruct (pull_bound w L box mass bound) as [HL first]. split; [assumption |].
  apply Rle_trans with (W_c w * (pull w + drift w) ^ 2).
  { apply Rmult_le_compat_l; [lra |]. apply square_le; [apply sqrt_pos | apply error_in_two_parts]. }
  apply join; try nonnegative.
  - eapply Rle_trans; [exact first | right; field; lra].
  - eapply Rle_trans; [now apply drift_bound | right; field; lra].
Qed.

Lemma weighted_bound {two : ②} w L α β k : INV w -> λ w <= L -> 0 < α -> 0 < β ->
  α * W_b w + β * (1 - W_c w) <= k * W_c w -> error w ^ 2 <= k * (L / α + σ ^ 2 / β).
Proof.
  intros inv bound Hα Hβ shares. destruct (INV_has_mass w inv) as [mass _].
  destruct (weighted_form w L α β (proj1 inv) mass bound Hα Hβ) as [HL CS].
  apply (Rmult_le_compat_r (L / α + σ ^ 2 / β)) in shares; [| nonnegative].
  apply Rmult_le_reg_l with (W_c w); lra.
Qed.

Theorem main_lemma_sharp_holds : main_lemma_sharp.
Proof.
  intros two w L inv bound. pose proof η_range. pose proof (clean_leads w inv).
  replace L with (L / 1) by field. apply weighted_bound; auto; lra.
Qed.
End MainLemma.
