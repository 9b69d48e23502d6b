(* spec/observations.md: INV and the three Observations, for any rule whose steps are safe and make progress. *)
From Filter Require Export FirstLemma SecondLemma MainLemma.

Section Observations.
Context `{Truth}.

Theorem mass_holds : mass.
Proof. intros w inv. split; [apply inv |]. generalize (clean_leads w inv) (masses w (proj1 inv)). lra. Qed.

Theorem safe_output_holds : safe_output.
Proof.
  intros two w L inv bound. pose proof (masses w (proj1 inv)). pose proof (clean_leads w inv).
  replace (2 * η * (L + σ ^ 2) / (1 - 2 * η)) with (2 * η / (1 - 2 * η) * (L / 1 + σ ^ 2 / 1)) by (field; lra).
  apply weighted_bound; auto; try lra.
  replace (2 * η / (1 - 2 * η) * W_c w) with (2 * η * W_c w / (1 - 2 * η)) by (field; lra). apply le_quotient; nra.
Qed.

Definition safe (pass : weights -> weights -> Prop) := forall w w', INV w -> pass w w' ->
  lighter w' w /\ nnz w' <= nnz w - 1 /\ W_c w - W_c w' < W_b w - W_b w'.

(* The two Lemmas together. *)
Lemma any_pass_safe {two : ②} : safe (any_pass C_star).
Proof.
  intros w w' inv (v & t & unit & above & stepped). pose proof (proj1 inv) as box. pose proof C_star_nonnegative.
  assert (positive : t > 0) by (apply (step_defined_holds w v); [assumption | lra | apply stepped]).
  split; [| split].
  - exact (weight_box_holds w v t w' box stepped positive).
  - exact (progress_holds w v t w' box stepped positive).
  - now apply (safety_holds w v t w'), score_dominance_holds.
Qed.

Lemma safe_keeps_INV pass w w' : safe pass -> INV w -> pass w w' -> in_box w' /\ removed_clean w' < removed_bad w'.
Proof.
  intros is_safe inv passed. destruct (is_safe w w' inv passed) as (light & _ & losses). destruct inv as [box removed].
  split; [now apply (lighter_in_box w' w) |]. unfold removed_clean, removed_bad in *. lra.
Qed.

Lemma start_has_INV w : (∀ i < n, w i = uniform i) -> INV w.
Proof.
  intros start. split; [intros i Hi; rewrite start by assumption; now apply uniform_in_box |].
  pointwise n as i Hi. unfold clean, bad. rewrite start by assumption. lra.
Qed.

Lemma run_prefix pass w T k : run pass w T -> (k <= T)%nat -> run pass w k.
Proof. intros [start passes] Hk. split; [assumption | intros; apply passes; lia]. Qed.

(* Each point at weight 0 has lost 1/n. *)
Lemma few_zeros w : in_K (2 * η) w -> INR n - nnz w <= 2 * η * INR n.
Proof.
  intros [box heavy]. pose proof size_positive. enough (INR n * W w <= nnz w) by nra.
  pointwise n as i Hi. specialize (box i Hi). assert (INR n * (1 / INR n) = 1) by (field; lra). destruct Rlt_dec; nra.
Qed.

Lemma nnz_le_size w : nnz w <= INR n.
Proof. rewrite <- (Rmult_1_r (INR n)), <- sum_constant. pointwise n as i Hi. destruct Rlt_dec; lra. Qed.

Lemma nnz_nonnegative w : 0 <= nnz w.
Proof. pointwise n as i Hi. destruct Rlt_dec; lra. Qed.

(* A process ends if each move that does not end it zeroes a point. *)
Lemma support_descent (reached done : weights -> Prop) start : reached start ->
  (forall w, reached w -> done w \/ exists w', reached w' /\ nnz w' <= nnz w - 1) -> exists w, reached w /\ done w.
Proof.
  intros begun moves. pose proof (nnz_le_size start) as fuel. revert start begun fuel. generalize n as m.
  induction m as [| m IH]; intros w begun fuel; (destruct (moves w begun) as [| (w' & further & fewer)]; [eauto |]).
  - pose proof (nnz_nonnegative w'). simpl in fuel. lra.
  - rewrite S_INR in fuel. apply (IH w' further). lra.
Qed.

Lemma safe_run_invariant pass w T : safe pass -> run pass w T ->
  INV (w T) /\ ((0 < T)%nat -> removed_clean (w T) < removed_bad (w T)) /\ INR T <= INR n - nnz (w T).
Proof.
  intros is_safe. induction T as [| T IH]; intros running.
  - pose proof (nnz_le_size (w O)). split; [apply start_has_INV, running | split; [lia | simpl; lra]].
  - destruct IH as (inv & _ & zeros); [apply (run_prefix _ _ _ _ running); lia |].
    assert (passed : pass (w T) (w (S T))) by (apply running; lia).
    destruct (safe_keeps_INV pass _ _ is_safe inv passed), (is_safe _ _ inv passed) as (_ & fewer & _).
    rewrite S_INR. unfold INV. intuition lra.
Qed.

Lemma safe_run pass w T : safe pass -> run pass w T -> INV (w T) /\ INR T <= 2 * η * INR n.
Proof.
  intros is_safe running. destruct (safe_run_invariant pass w T is_safe running) as (inv & _ & zeros).
  pose proof (few_zeros _ (mass_holds _ inv)). split; [assumption | lra].
Qed.

Theorem inv_holds : inv.
Proof. intros two w T running. generalize (safe_run_invariant _ w T any_pass_safe running). tauto. Qed.

Theorem iteration_bound_holds : iteration_bound.
Proof. intros two w T running. apply (safe_run _ w T any_pass_safe running). Qed.

(* If runs have bounded length, and each can go on until it is done, then one of them is done. *)
Lemma run_ends (pass : weights -> weights -> Prop) (done : weights -> Prop) :
  (forall w T, run pass w T -> INR T <= INR n /\ (done (w T) \/ exists next, pass (w T) next)) ->
  exists w T, run pass w T /\ done (w T).
Proof.
  intros goes_on. apply NNPP. intros never.
  assert (endless : forall T, exists w, run pass w T).
  { induction T as [| T [w running]]; [exists (fun _ => uniform); split; [reflexivity | lia] |].
    destruct (goes_on w T running) as [_ [finished | [next passed]]]; [exfalso; eauto |].
    exists (fun k => if (k <=? T)%nat then w k else next). split; [apply running |]. intros k Hk.
    destruct (Nat.leb_spec k T), (Nat.leb_spec (S k) T); try lia; [now apply running | now replace k with T by lia]. }
  destruct (endless (S n)) as [w [too_long _]%goes_on]. rewrite S_INR in too_long. lra.
Qed.

Lemma safe_rule_returns pass : safe pass -> (forall w, INV w -> λ w > C_star -> exists w', pass w w') ->
  exists w, returns pass w.
Proof.
  intros is_safe can_step. destruct (run_ends pass (fun w => λ w <= C_star)) as (w & T & ended).
  - intros w T running. destruct (safe_run pass w T is_safe running) as [inv steps].
    split; [generalize η_range size_positive; nra |]. destruct (Rle_or_lt (λ (w T)) C_star); auto.
  - exists (w T), w, T. tauto.
Qed.
End Observations.
