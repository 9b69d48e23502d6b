(* The traced program is the lecture's loop under the rules of spec/algorithm.md and spec/unknown-sigma.md.
   Only the first section looks at the code's formulas. A wrong formula fails there, under a name that says which. *)
From Filter Require Export Traced UnknownSigma.

(* These tactics take a formula however it is written. *)
Ltac cases := unfold when in *; repeat destruct excluded_middle_informative.
Ltac same := first [lra | field; repeat apply conj; first [lra | nra]].
Ltac each_part := repeat lazymatch goal with |- _ /\ _ => split | |- _ <-> _ => split | |- _ -> _ => intro end.

Lemma when_true {A} (P : Prop) (yes no : A) : P -> when P yes no = yes.
Proof. intros. now cases. Qed.

Lemma when_false {A} (P : Prop) (yes no : A) : ~ P -> when P yes no = no.
Proof. intros. now cases. Qed.

Lemma critical_is_the_lectures `{Truth} : code_critical = 2 / (1 - 2 * η).
Proof. pose proof η_range. unfold code_critical. same. Qed.

(* Write C*/σ² as the notes do, wherever the code has its own formula. *)
Ltac as_in_the_notes :=
  let notes := constr:(2 / (1 - 2 * η)) in let code := eval red in code_critical in
  tryif constr_eq code notes then idtac else replace code with notes in * by (symmetry; exact critical_is_the_lectures).

Lemma the_rules_cover `{Truth} {call : Call} : one_rule_applies.
Proof.
  unfold one_rule_applies, code_rule. cases; auto 20. exfalso.
  autounfold with rules in *. destruct σ_known, threshold_given; cbn [Bool.Is_true] in *; lra.
Qed.

(* Split by the rule that applies. What is left is linear arithmetic. *)
Ltac by_rule :=
  pose proof η_range; unfold C_used, claimed; let cover := fresh in let applies := fresh in
  pose proof the_rules_cover as cover; red in cover;
  repeat (destruct cover as [[applies ->] | cover]); [.. | destruct cover];
  autounfold with rules in applies |- *; cbn [C_for raises continues replaces]; as_in_the_notes;
  try first [rewrite !(when_true σ_known) by tauto | rewrite !(when_false σ_known) by tauto];
  destruct σ_known, threshold_given; cbn [Bool.Is_true] in *; try (exfalso; lra).

Section Agreement.
Context `{Truth} {call : Call}.

Lemma mean_is_textbook w j : 0 < W w -> code_mean w j = μ w j.
Proof. unfold code_mean, μ, mean, W. intros. pointwise n as i Hi. same. Qed.

Lemma covariance_is_textbook w j k : 0 < W w -> code_covariance w j k = Σ w j k.
Proof.
  intros mass. unfold Σ, covariance. fold (μ w).
  rewrite <- (mean_is_textbook w j), <- (mean_is_textbook w k) by assumption.
  unfold code_covariance, code_mean, W in *. pointwise n as i Hi. same.
Qed.

Lemma score_is_textbook w v i : code_score (μ w) v i = τ w v i.
Proof.
  unfold code_score, τ.
  repeat match goal with |- context [sum d ?f] => first
    [ replace (sum d f) with ⟨v, X i ⊖ μ w⟩ by (pointwise d as j Hj; unfold difference; ring)
    | replace (sum d f) with (0 - ⟨v, X i ⊖ μ w⟩) by (pointwise d as j Hj; unfold difference; ring) ] end.
  ring.
Qed.

Lemma start_is_uniform i : code_start i = uniform i.
Proof. pose proof size_positive. unfold code_start, uniform. same. Qed.

Lemma guard_is_the_lectures w : code_guard w <-> λ w > C_used.
Proof. unfold code_guard. lra. Qed.

Lemma mask_is_the_support w i : 0 <= w i -> code_mask w i <-> 0 < w i.
Proof. unfold code_mask. lra. Qed.

Lemma scores_are_the_lectures w i : code_tau w i = τ w (top w) i.
Proof. unfold code_tau. same. Qed.

Lemma update_is_the_lectures w t i : 0 < t -> code_update w t i = (1 - τ w (top w) i / t) * w i.
Proof. unfold code_update. intros. same. Qed.

Lemma threshold_with_σ : σ_known -> C_used = claimed * σ ^ 2 /\ 0 <= claimed.
Proof. intros known. pose proof threshold_nonnegative. by_rule; (split; [lra | nonnegative]). Qed.

Lemma threshold_is_as_asked : σ_known ->
  (~ threshold_given -> claimed = 2 / (1 - 2 * η)) /\
    (threshold_given -> 2 / (1 - 2 * η) <= threshold -> claimed = threshold).
Proof.
  intros known. assert (0 < / (1 - 2 * η)) by (pose proof η_range; apply Rinv_0_lt_compat; lra).
  by_rule; each_part; lra.
Qed.

Lemma threshold_without_σ : ~ σ_known -> C_used = 0.
Proof. intros unknown. by_rule; same. Qed.

Lemma rule_with_σ w2 best : σ_known -> 0 <= W w2 ->
  (continues code_rule w2 <-> ~ raises code_rule w2) /\
    (continues code_rule w2 -> replaces code_rule w2 best /\ 0 < W w2) /\
  (1 - 2 * η <= W w2 -> continues code_rule w2).
Proof. intros known. by_rule; each_part; lra. Qed.

Lemma rule_without_σ w2 best : ~ σ_known ->
  ~ raises code_rule w2 /\ (continues code_rule w2 <-> 1 - 2 * η <= W w2) /\
  (replaces code_rule w2 best -> 1 - 2 * η <= W w2 /\ λ w2 <= λ best) /\
  (~ replaces code_rule w2 best -> 1 - 2 * η <= W w2 -> λ best <= λ w2).
Proof. intros unknown. by_rule; each_part; lra. Qed.
End Agreement.

Theorem call_exists_holds `{Truth} : call_exists.
Proof.
  intros known given asked sign. set (solver := fun w => epsilon (inhabits (fun _ => 0)) (top_eigenvector (Σ w))).
  assert (solves : forall w, in_box w -> 0 < W w -> top_eigenvector (Σ w) (solver w)).
  { intros w box mass. now apply epsilon_spec, norm_is_greatest_variance_holds. }
  now exists (Build_Call _ known given asked sign solver solves).
Qed.

Section Program.
Context `{Truth} {call : Call}.

Theorem code_is_textbook_holds : code_is_textbook.
Proof. intros w mass. auto using mean_is_textbook, covariance_is_textbook, score_is_textbook. Qed.

Theorem code_stage_constants_holds : code_stage_constants.
Proof. split; lra. Qed.

Lemma C_used_nonnegative : 0 <= C_used.
Proof.
  destruct (classic σ_known) as [[-> sign]%threshold_with_σ | ->%threshold_without_σ]; nonnegative.
Qed.

Lemma largest_is_τ_max w : in_box w -> 0 < W w -> is_τ_max w (top w) (largest w).
Proof.
  intros box mass. destruct (top_score_exists w (τ w (top w)) mass) as (k & Hk & weighted & greatest).
  replace (largest w) with (τ w (top w) k); [split; eauto |]. symmetry. apply sup_attained.
  - exists k. rewrite scores_are_the_lectures, mask_is_the_support by lra. auto.
  - intros r (i & Hi & masked%mask_is_the_support & <-); [| now apply box]. rewrite scores_are_the_lectures. auto.
Qed.

Definition reaches T := ∀ k < T, goes_on k.

(* All that there is to say of a step. *)
Record lecture_step (w w' : weights) : Prop := {
  before_in_box : in_box w; before_has_mass : 0 < W w; above_threshold : λ w > C_used; τ_max_positive : largest w > 0;
  along_eigenvector : top_eigenvector (Σ w) (top w); is_step : step w (top w) (largest w) w'; lightens : lighter w' w }.

Lemma one_step k : in_box (iterate k) -> 0 < W (iterate k) -> code_guard (iterate k) ->
  lecture_step (iterate k) (iterate (S k)).
Proof.
  intros box mass above%(proj1 (guard_is_the_lectures _)). pose proof C_used_nonnegative.
  pose proof (top_is_eigenvector _ box mass) as eigen. pose proof (largest_is_τ_max _ box mass) as greatest.
  assert (positive : largest (iterate k) > 0).
  { apply (step_defined_holds _ (top (iterate k)) _ box); [| assumption].
    rewrite (top_eigenvector_variance _ _ eigen). unfold λ in above. lra. }
  assert (stepped : step (iterate k) (top (iterate k)) (largest (iterate k)) (iterate (S k))).
  { split; [assumption | intros i _; now apply update_is_the_lectures]. }
  constructor; try assumption. exact (weight_box_holds _ _ _ _ box stepped positive).
Qed.

Lemma start_in_K : in_K (2 * η) (iterate O).
Proof. apply mass_holds, start_has_INV. intros i _. apply start_is_uniform. Qed.

Lemma mass_nonnegative w : in_box w -> 0 <= W w.
Proof. intros box. now apply sum_nonnegative, box_nonnegative. Qed.

Lemma reaches_earlier T k : reaches T -> (k <= T)%nat -> reaches k.
Proof. intros reached Hk j Hj. apply reached. lia. Qed.

(* An iterate that is accepted has mass, so the next step is defined. *)
Lemma iterates_in_box T : reaches T -> in_box (iterate T) /\ (accepted T -> 0 < W (iterate T)).
Proof.
  pose proof η_range. induction T as [| T IH]; intros reached; [destruct start_in_K; split; [assumption | lra] |].
  destruct IH as [box mass]; [apply (reaches_earlier _ _ reached); lia |]. destruct (reached T) as [ok guard]; [lia |].
  pose proof (lighter_in_box _ _ (lightens _ _ (one_step T box (mass ok) guard)) box) as box'.
  split; [assumption |]. cbn [accepted]. destruct (classic σ_known) as [known | unknown].
  - generalize (rule_with_σ _ uniform known (mass_nonnegative _ box')). tauto.
  - intros heavy%(rule_without_σ _ uniform unknown). lra.
Qed.

Lemma every_step T k : reaches T -> (k < T)%nat ->
  lecture_step (iterate k) (iterate (S k)).
Proof.
  intros reached Hk. destruct (reached k Hk), (iterates_in_box k); [apply (reaches_earlier _ _ reached); lia |].
  apply one_step; auto.
Qed.

Lemma is_run C T : reaches T -> C <= C_used -> run (lecture_pass C) iterate T.
Proof.
  intros reached below. split; [intros i _; apply start_is_uniform |].
  intros k []%(every_step T k reached). split; [lra | eauto].
Qed.

Theorem code_is_lecture_loop_holds : code_is_lecture_loop.
Proof. intros T [reached _]. apply is_run; [assumption | lra]. Qed.

Lemma steps_zero_points T : reaches T -> INR T <= INR n - nnz (iterate T).
Proof. intros reached. now apply weights_fall, is_run, C_used_nonnegative. Qed.

Theorem code_ends_holds : code_ends.
Proof.
  apply NNPP. intros never. assert (endless : forall T, reaches T).
  { induction T as [| T IH]; intros k Hk; [lia |]. destruct (Nat.eq_dec k T) as [-> |]; [| apply IH; lia].
    apply NNPP. intros stops. apply never. now exists T. }
  generalize (steps_zero_points _ (endless (S n))) (nnz_nonnegative (iterate (S n))). rewrite S_INR. lra.
Qed.

(* With σ known, a call that raises no error returns its last iterate, which has λ ≤ C. *)
Lemma returns_last T : σ_known -> ends_at T -> ~ raised T -> chosen T = T /\ λ (iterate T) <= claimed * σ ^ 2.
Proof.
  intros known [reached stopped] quiet. destruct (threshold_with_σ known) as [<- _].
  enough (accepted T /\ chosen T = T) as [ok last].
  { split; [assumption |]. apply Rnot_gt_le. intros guard%guard_is_the_lectures. now apply stopped. }
  destruct (iterates_in_box T reached) as [sign%mass_nonnegative _]. destruct T as [| T]; [easy |].
  generalize (rule_with_σ _ (iterate (chosen T)) known sign). cbn [accepted raised chosen] in *. cases; tauto.
Qed.

Lemma safe_with_σ T : σ_known -> claimed >= 2 / (1 - 2 * η) -> reaches T -> run (any_pass C_star) iterate T.
Proof.
  intros [used _]%threshold_with_σ critical reached.
  apply (loop_is_covered_holds C_used); [| apply is_run; [assumption | lra]].
  rewrite used. pose proof (square_nonnegative σ). unfold C_star. nra.
Qed.

(* With σ unknown, it keeps the iterate in K_2η with the least λ. *)
Lemma keeps_least T : ~ σ_known -> reaches T ->
  (chosen T <= T)%nat /\ in_K (2 * η) (iterate (chosen T)) /\
  ∀ k < (S T), in_K (2 * η) (iterate k) -> λ (iterate (chosen T)) <= λ (iterate k).
Proof.
  intros unknown. induction T as [| T IH]; intros reached.
  - split; [reflexivity | split; [apply start_in_K |]]. intros k ->%Nat.lt_1_r _. right. reflexivity.
  - destruct IH as (earlier & heavy & least); [apply (reaches_earlier _ _ reached); lia |].
    destruct (iterates_in_box _ reached) as [box _].
    destruct (rule_without_σ (iterate (S T)) (iterate (chosen T)) unknown) as (_ & _ & better & no_better).
    cbn [chosen]. unfold when. destruct excluded_middle_informative as [[mass lower]%better | kept].
    + split; [lia | split; [now split |]]. intros k Hk in_K_too.
      destruct (Nat.eq_dec k (S T)) as [-> |]; [lra |]. apply (Rle_trans _ _ _ lower), least; [lia | assumption].
    + split; [lia | split; [assumption |]]. intros k Hk in_K_too.
      destruct (Nat.eq_dec k (S T)) as [-> |]; [apply (no_better kept), in_K_too | apply least; [lia | assumption]].
Qed.

Lemma accepted_without_σ T : ~ σ_known -> reaches T -> accepted T <-> in_K (2 * η) (iterate T).
Proof.
  intros unknown [box _]%iterates_in_box. destruct T; [generalize start_in_K; simpl; tauto |].
  generalize (rule_without_σ (iterate (S T)) uniform unknown). unfold accepted, in_K. tauto.
Qed.

Lemma returns_least T : ~ σ_known -> ends_at T -> unknown_σ_returns η (iterate (chosen T)).
Proof.
  intros unknown [reached stopped]. exists iterate, T, (chosen T).
  split; [now apply is_run, C_used_nonnegative |]. split; [| generalize (keeps_least T unknown reached); tauto].
  destruct (Rle_or_lt (λ (iterate T)) 0); [auto | left]. intros heavy. apply stopped.
  split; [now apply accepted_without_σ | apply guard_is_the_lectures; now rewrite threshold_without_σ].
Qed.
End Program.

(* For the files that follow, whose statements are generated. Z3 says "some i has P" by counting. *)
Lemma count_witness m (P : nat -> Prop) : (∃ k < m, P k) -> ∑ i < m, when (P i) 1 0 >= 1.
Proof.
  intros (k & Hk & holds). apply Rle_ge, (Rle_trans _ (when (P k) 1 0)); [cases; [lra | tauto] |].
  apply (term_le_sum m (fun i => when (P i) 1 0)); [intros; cases; lra | assumption].
Qed.

Lemma count_has_witness m (P : nat -> Prop) : ∑ i < m, when (P i) 1 0 >= 1 -> ∃ k < m, P k.
Proof.
  intros count. apply NNPP. intros none. enough (∑ i < m, when (P i) 1 0 <= 0) by lra.
  pointwise m as i Hi. cases; [exfalso; eauto | lra].
Qed.

Ltac premises := hnf; pose proof η_range; pose proof σ_nonnegative; intros; rewrite ?Nat.add_1_r in *; as_in_the_notes.
Ltac reached := match goal with ended : ends_at _ |- _ => pose proof (proj1 ended : reaches _) as reached end.
