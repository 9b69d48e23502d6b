(* spec/theorem.md: every step is safe, so INV holds when the loop ends, and then small variance means small error. *)
From Filter Require Export Observations.

Section TheTheorem.
Context `{Truth}.

Lemma returns_with_INV {two : ②} w : returns (any_pass C_star) w -> INV w /\ λ w <= C_star.
Proof. intros (ws & T & running & -> & stopped). split; [now apply inv_holds | assumption]. Qed.

Lemma E_as_root : E = √ (2 * η * (C_star + σ ^ 2) / (1 - 2 * η)).
Proof.
  pose proof η_range. pose proof σ_nonnegative.
  replace E with (σ / (1 - 2 * η) * √ (2 * η * (3 - 2 * η))) by (unfold E; lra).
  rewrite root_times by nonnegative. f_equal. unfold C_star. field. lra.
Qed.

Lemma stopped_within_E {two : ②} w : INV w -> λ w <= C_star -> error w <= E.
Proof. intros. rewrite E_as_root. now apply le_root, safe_output_holds. Qed.

Lemma stopped_within_E_sharp {two : ②} w : INV w -> λ w <= C_star -> error w <= E_sharp.
Proof.
  intros inv stopped. pose proof η_range. unfold E_sharp. rewrite root_times by apply σ_nonnegative. apply le_root.
  eapply Rle_trans; [exact (main_lemma_sharp_holds two w _ inv stopped) | right]. unfold C_star. field. lra.
Qed.

Theorem theorem_holds : theorem.
Proof. intros two w [inv stopped]%returns_with_INV. now apply stopped_within_E. Qed.

Theorem sharp_theorem_holds : sharp_theorem.
Proof. intros two w [inv stopped]%returns_with_INV. now apply stopped_within_E_sharp. Qed.

Theorem loop_is_covered_holds : loop_is_covered.
Proof.
  intros C w T above [start passes]. split; [assumption |]. intros k passed%passes.
  apply (lecture_pass_is_any C); [assumption | destruct passed; lra].
Qed.

Theorem loop_returns_holds : loop_returns.
Proof.
  intros two. apply safe_rule_returns.
  - intros w w' inv passed. apply any_pass_safe, (lecture_pass_is_any C_star), passed; assumption.
  - intros w inv. apply lecture_pass_exists; [apply inv | now apply INV_has_mass].
Qed.
End TheTheorem.
