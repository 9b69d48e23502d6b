(* spec/second-lemma.md, the sharp proof: above C*, the bad points hold most of the score. *)
From Filter Require Export Statements Setting.

Section SecondLemma.
Context `{Truth}.

(* Lines 1 to 3. The clean score is the clean variance, which ② bounds, plus the clean mean's distance from μ_w. *)
Lemma clean_score_bound {two : ②} w v : in_box w -> 0 < W_c w -> ‖v‖ = 1 ->
  clean_score w v <= σ ^ 2 + W_b w * ⟨v, Σ w · v⟩.
Proof.
  intros box mass unit. unfold clean_score. rewrite scores_as_moment, second_moment_mean by assumption.
  pose proof (clean_variance w v box mass unit) as spread.
  pose proof (part_mean_along (clean_part_of_weights w box) mass v) as distance.
  rewrite (mass_splits w) in distance. unfold W_c, μ, Σ, variance in *. lra.
Qed.

(* Line 4. The clean mass leads by 1 − 2η, so that is less than half of the total score. *)
Theorem score_dominance_holds : score_dominance.
Proof.
  intros two w v inv unit above. destruct (INV_has_mass w inv) as [clean_mass mass].
  pose proof (clean_score_bound w v (proj1 inv) clean_mass unit) as clean_part.
  pose proof (total_score w v mass) as total. rewrite score_splits, mass_splits in total.
  assert (large : 2 * σ ^ 2 < (W_c w - W_b w) * ⟨v, Σ w · v⟩).
  { rewrite <- C_star_times. generalize (clean_leads w inv) C_star_nonnegative η_range. nra. }
  lra.
Qed.
End SecondLemma.
