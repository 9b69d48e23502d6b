(* The Z3 proof knows a vector only by its projections, and translation.py reads its symbols as the textbook's.
   Here each such reading is proved: a symbol equals what it abbreviates, and a norm is its greatest projection.
   So is all that Z3 assumes of a call, which shows that both proofs speak of the same program. *)
From Filter Require Export Program.

Section Glossary.
Context `{Truth} {call : Call}.

Ltac by_label :=
  hnf; intros; let i := fresh "i" in pointwise n as i Hi;
  unfold clean, bad, uniform; cases; repeat destruct Rlt_dec; destruct (is_bad i); easy || lra.

Theorem symbol_W_holds : symbol_W. Proof. by_label. Qed.
Theorem symbol_W_c_holds : symbol_W_c. Proof. by_label. Qed.
Theorem symbol_W_b_holds : symbol_W_b. Proof. by_label. Qed.
Theorem symbol_bad_mass_holds : symbol_bad_mass. Proof. by_label. Qed.
Theorem symbol_removed_clean_holds : symbol_removed_clean. Proof. by_label. Qed.
Theorem symbol_removed_bad_holds : symbol_removed_bad. Proof. by_label. Qed.
Theorem symbol_nnz_holds : symbol_nnz. Proof. by_label. Qed.
Theorem symbol_clean_score_holds : symbol_clean_score. Proof. by_label. Qed.
Theorem symbol_bad_score_holds : symbol_bad_score. Proof. by_label. Qed.

Theorem symbol_in_box_holds : symbol_in_box.
Proof. intros w. split; intros box i Hi; (unshelve epose proof (box i _); [lia | lra]). Qed.

Theorem symbol_tau_holds : symbol_tau.
Proof. intros i u _ w. unfold τ, μ. now rewrite dot_difference, projected_mean. Qed.

Theorem symbol_spread_holds : symbol_spread.
Proof. intros u _ w. rewrite scores_as_moment. apply projected_covariance. Qed.

Lemma greatest_alike value f g : greatest value f -> (forall u, f u = g u) -> greatest value g.
Proof. intros [bound [u attained]] same. split; [intros v | exists u]; rewrite <- same; auto. Qed.

Lemma norm_is_greatest A : positive_semidefinite d A -> greatest (operator_norm A) (fun u => ⟨u, A · u⟩).
Proof.
  intros PSD. split; [now apply variance_le_norm |]. destruct (spectral A PSD) as [[v eigen] _].
  exists v. split; [apply eigen | now apply top_eigenvector_variance].
Qed.

Lemma distance_is_greatest x y : greatest (‖x ⊖ y‖ ^ 2) (fun u => (⟨u, x⟩ - ⟨u, y⟩) ^ 2).
Proof.
  apply (greatest_alike _ (fun u => ⟨u, x ⊖ y⟩ ^ 2)); [| intros; now rewrite dot_difference].
  assert (bound : forall u, ‖u‖ = 1 -> ⟨u, x ⊖ y⟩ ^ 2 <= ⟨x ⊖ y, x ⊖ y⟩).
  { intros u unit%unit_dot. generalize (dot_cauchy_schwarz u (x ⊖ y)). rewrite unit. lra. }
  split; [now rewrite norm_squared |]. destruct (dot_nonnegative (x ⊖ y)) as [apart | together].
  - destruct (direction _ apart) as (u & unit & along & _). exists u. now rewrite along.
  - destruct unit_exists as [u unit]. exists u. rewrite norm_squared.
    specialize (bound u unit). split; [assumption | nra].
Qed.

Lemma μ_g_along u : ⟨u, μ_g⟩ = ∑ i < n, 1 / INR n * ⟨u, G i⟩.
Proof. unfold μ_g. rewrite projected_mean, uniform_mass. unfold uniform. lra. Qed.

Lemma clean_rows_mass : W (clean uniform) = ∑ i < n, when (is_bad i = true) 0 (1 / INR n).
Proof. by_label. Qed.

Lemma clean_rows_along u :
  ⟨u, μ (clean uniform)⟩ = (∑ i < n, when (is_bad i = true) 0 (1 / INR n) * ⟨u, X i⟩) / W (clean uniform).
Proof. unfold μ. rewrite projected_mean. f_equal. by_label. Qed.

Theorem norm_top_variance_holds : norm_top_variance.
Proof. intros w box mass. now apply norm_is_greatest, Σ_semidefinite. Qed.

Theorem norm_originals_top_variance_holds : norm_originals_top_variance.
Proof.
  apply (greatest_alike _ _ _ (norm_is_greatest _ (uniform_semidefinite G))). intros u. rewrite <- μ_g_along.
  fold (variance G uniform u). rewrite projected_covariance, uniform_mass. unfold second_moment, μ_g, uniform. lra.
Qed.

Theorem norm_clean_top_variance_holds : norm_clean_top_variance.
Proof.
  assert (PSD : positive_semidefinite d (Σ (clean uniform))).
  { apply covariance_semidefinite; [apply (part_signs (clean_part_of_weights _ uniform_in_box)) |].
    generalize (masses _ uniform_in_box). unfold W_c. lra. }
  apply (greatest_alike _ _ _ (norm_is_greatest _ PSD)). intros u. rewrite <- clean_rows_mass, <- clean_rows_along.
  etransitivity; [apply projected_covariance |]. fold (μ (clean uniform)). generalize ⟨u, μ (clean uniform)⟩. intros m.
  f_equal. by_label.
Qed.

Theorem norm_distance_squared_holds : norm_distance_squared.
Proof.
  intros w _ _. apply (greatest_alike _ _ _ (distance_is_greatest _ _)).
  intros u. now rewrite μ_g_along, <- projected_mean.
Qed.

Theorem norm_mu_w_to_x_S_squared_holds : norm_mu_w_to_x_S_squared.
Proof.
  intros w _ _. apply (greatest_alike _ _ _ (distance_is_greatest _ _)). intros u.
  now rewrite <- clean_rows_mass, <- clean_rows_along, <- projected_mean.
Qed.

(* The Z3 proof's assumptions about a call. *)
Theorem assumed_loop_start_holds : assumed_loop_start.
Proof. premises. reflexivity. Qed.

Theorem assumed_loop_step_holds : assumed_loop_step.
Proof.
  premises. reached. destruct (every_step T k reached) as [box _ _ _ _ stepped _]; [lia |].
  destruct stepped as [[(top_row & Hrow & weighted & at_top) greatest] _].
  repeat split.
  - now apply reached.
  - intros i [_ Hi] masked%(mask_is_the_support (iterate k) i); [| now apply box].
    generalize (greatest i Hi masked). now rewrite <- scores_are_the_lectures.
  - right. apply count_witness. exists top_row.
    repeat split; [assumption | | now rewrite <- scores_are_the_lectures in at_top].
    apply (mask_is_the_support (iterate k) top_row); lra.
Qed.

Theorem assumed_run_threshold_holds : assumed_run_threshold.
Proof. hnf. by_rule; each_part; lra. Qed.

Theorem assumed_threshold_claimed_holds : assumed_threshold_claimed.
Proof. hnf. by_rule; each_part; lra. Qed.

Theorem assumed_run_start_holds : assumed_run_start.
Proof. premises. simpl. intuition lia. Qed.

(* Z3 has a rule as "the first applies and says so, or the second applies and says so, or ...". *)
Ltac this_rule := first [split; [lra | assumption] | left; split; [lra | assumption] | right; this_rule].
Ltac no_other_rule :=
  lazymatch goal with
  | |- _ \/ _ -> _ => intros [some | some]; revert some; no_other_rule
  | |- _ => intros [applies says]; first [exact says | exfalso; clear says; lra]
  end.

Theorem assumed_run_step_holds : assumed_run_step.
Proof.
  premises. reached. split; [now apply reached |]. cbn [accepted raised chosen].
  generalize (iterate (S k)) (chosen k). intros w2 earlier. clear.
  assert (same_choice : forall P Q, (P <-> Q) -> when P (S k) earlier = when Q (S k) earlier) by (intros; cases; tauto).
  split; [| split; [| apply same_choice]]; by_rule; (split; [intros holds; this_rule | no_other_rule]).
Qed.

Theorem assumed_run_end_holds : assumed_run_end.
Proof. intros T [_ stopped]. exact stopped. Qed.
End Glossary.
