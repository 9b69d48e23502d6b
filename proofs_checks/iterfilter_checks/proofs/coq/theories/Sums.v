(* Finite sums, Cauchy–Schwarz, and a few facts about real numbers. *)
From Coq Require Export Classical_Prop.
From Filter Require Export Definitions.

Lemma sum_le m f g : (∀ i < m, f i <= g i) -> sum m f <= sum m g.
Proof. induction m; simpl; intros below; [lra | apply Rplus_le_compat; auto]. Qed.

Lemma sum_eq m f g : (∀ i < m, f i = g i) -> sum m f = sum m g.
Proof. intros same. apply Rle_antisym; apply sum_le; intros i Hi; rewrite (same i Hi); lra. Qed.

Lemma sum_constant m c : ∑ _ < m, c = INR m * c.
Proof. induction m; [simpl; ring | rewrite S_INR; simpl; lra]. Qed.

(* The tactic [pointwise m] proves an equation or inequality between linear combinations of sums over i < m,
   by gathering each side into one sum. It leaves the same claim about the terms at one index i. *)
Section Gather.
Variables (m : nat) (a b c : R) (f g : nat -> R).
Local Ltac linear := intros; subst; unfold Rdiv; induction m; simpl; lra.
Lemma gather_zero : 0 = ∑ _ < m, 0. Proof. linear. Qed.
Lemma gather_plus : a = sum m f -> b = sum m g -> a + b = ∑ i < m, (f i + g i). Proof. linear. Qed.
Lemma gather_minus : a = sum m f -> b = sum m g -> a - b = ∑ i < m, (f i - g i). Proof. linear. Qed.
Lemma gather_left : a = sum m f -> c * a = ∑ i < m, c * f i. Proof. linear. Qed.
Lemma gather_right : a = sum m f -> a * c = ∑ i < m, f i * c. Proof. linear. Qed.
Lemma gather_divide : a = sum m f -> a / c = ∑ i < m, f i / c. Proof. linear. Qed.
Lemma gathered_le : a = sum m f -> b = sum m g -> (∀ i < m, f i <= g i) -> a <= b.
Proof. intros -> ->. apply sum_le. Qed.
Lemma gathered_eq : a = sum m f -> b = sum m g -> (∀ i < m, f i = g i) -> a = b.
Proof. intros -> ->. apply sum_eq. Qed.
End Gather.

Ltac gather :=
  lazymatch goal with
  | |- 0 = _ => apply gather_zero
  | |- _ + _ = _ => eapply gather_plus; gather
  | |- _ - _ = _ => eapply gather_minus; gather
  | |- _ * _ = _ => first [eapply gather_left; gather | eapply gather_right; gather]
  | |- _ / _ = _ => eapply gather_divide; gather
  | |- sum _ _ = _ => reflexivity
  | |- _ => red_left; gather
  end
with red_left := lazymatch goal with |- ?a = ?b => let a := eval red in a in change (a = b) end.

Tactic Notation "pointwise" uconstr(m) "as" ident(i) ident(Hi) :=
  first [eapply (gathered_eq m) | eapply (gathered_le m)]; [gather | gather | intros i Hi; cbv beta].

Lemma sum_nonnegative m f : (∀ i < m, 0 <= f i) -> 0 <= sum m f.
Proof. intros terms. pointwise m as i Hi. auto. Qed.

Lemma term_le_sum m f k : (∀ i < m, 0 <= f i) -> (k < m)%nat -> f k <= sum m f.
Proof.
  induction m; intros terms Hk; [lia | simpl].
  assert (0 <= f m) by auto. assert (0 <= sum m f) by (apply sum_nonnegative; auto).
  destruct (Nat.eq_dec k m) as [-> | earlier]; [lra |].
  assert (f k <= sum m f) by (apply IHm; [auto | lia]). lra.
Qed.

Lemma sum_swap m p (f : nat -> nat -> R) : ∑ i < m, ∑ j < p, f i j = ∑ j < p, ∑ i < m, f i j.
Proof. induction m; simpl; [| rewrite IHm]; pointwise p as j Hj; reflexivity. Qed.

(* A finite family that is not empty has a greatest member. *)
Lemma greatest_exists m (P : nat -> Prop) (f : nat -> R) :
  (∀ i < m, ~ P i) \/ ∃ k < m, P k /\ ∀ i < m, P i -> f i <= f k.
Proof.
  induction m as [| m earlier]; [left; lia |].
  assert (cases : ∀ i < (S m), (i < m)%nat \/ i = m) by lia.
  destruct (classic (P m)), earlier as [none | (k & Hk & member & greatest)].
  - right. exists m. repeat split; auto. intros i [Hi%none | ->]%cases; [tauto | lra].
  - right. destruct (Rle_or_lt (f m) (f k)); [exists k | exists m]; repeat split; auto;
      intros i [Hi | ->]%cases HP; try specialize (greatest i Hi HP); lra.
  - left. intros i [Hi | ->]%cases; auto.
  - right. exists k. repeat split; auto. intros i [Hi | ->]%cases; [auto | tauto].
Qed.

(* The tactic [nonnegative] proves 0 ≤ e from the signs of the parts of e. *)
Lemma square_nonnegative a : 0 <= a ^ 2.
Proof. nra. Qed.

Lemma quotient_nonnegative a b : 0 <= a -> 0 < b -> 0 <= a / b.
Proof. intros. apply Rmult_le_pos; [| apply Rlt_le, Rinv_0_lt_compat]; assumption. Qed.

Ltac nonnegative :=
  first [ assumption | apply sqrt_pos | apply square_nonnegative | lra
        | lazymatch goal with
          | |- 0 <= _ / _ => apply quotient_nonnegative; [nonnegative | first [lra | nra]]
          | |- 0 <= _ * _ => apply Rmult_le_pos; nonnegative
          | |- 0 <= _ + _ => apply Rplus_le_le_0_compat; nonnegative
          end ].

Lemma le_quotient a b c : 0 < c -> c * a <= b -> a <= b / c.
Proof.
  intros. apply Rmult_le_reg_l with c; [assumption |]. replace (c * (b / c)) with b by (field; lra). assumption.
Qed.

Lemma le_of_squares a b : 0 <= b -> a ^ 2 <= b ^ 2 -> a <= b.
Proof. nra. Qed.

Lemma root_squared a : 0 <= a -> (√ a) ^ 2 = a.
Proof. intros. simpl. rewrite Rmult_1_r. now apply sqrt_sqrt. Qed.

Lemma le_root a b : a ^ 2 <= b -> a <= √ b.
Proof. intros. apply le_of_squares; [nonnegative | rewrite root_squared; nra]. Qed.

(* Cauchy–Schwarz: the matrices (a b; b c) that are positive semidefinite are closed under addition. *)
Definition semidefinite a b c := 0 <= a /\ 0 <= c /\ b ^ 2 <= a * c.

Lemma semidefinite_plus a b c a' b' c' :
  semidefinite a b c -> semidefinite a' b' c' -> semidefinite (a + a') (b + b') (c + c').
Proof.
  intros (Ha & Hc & Hb) (Ha' & Hc' & Hb').
  assert (product : b ^ 2 * b' ^ 2 <= (a * c) * (a' * c')) by (apply Rmult_le_compat; nonnegative).
  assert (cross_terms : 2 * b * b' <= a * c' + a' * c).
  { apply le_of_squares; [nonnegative |]. pose proof (square_nonnegative (a * c' - a' * c)). lra. }
  repeat split; lra.
Qed.

Lemma cauchy_schwarz m (a y z : nat -> R) : (∀ i < m, 0 <= a i) ->
  semidefinite (∑ i < m, a i * y i ^ 2) (∑ i < m, a i * (y i * z i)) (∑ i < m, a i * z i ^ 2).
Proof.
  induction m; intros signs; cbn [sum]; [repeat split; lra |].
  apply semidefinite_plus; [auto |]. assert (0 <= a m) by auto. repeat split; nonnegative.
Qed.
