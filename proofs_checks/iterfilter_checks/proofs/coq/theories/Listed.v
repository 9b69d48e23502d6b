(* Each result, exactly as `iterfilter prove` lists it, follows from the textbook theorem of the same name.
   The statements are generated, so these proofs find their premises by [assumption] and match bounds by algebra. *)
From Filter Require Export Program Tightness FastUnknownSigma.

(* The code keeps a bound √p + √q as its square. *)
Definition roots_squared p q := p + q + 2 * √ (p * q).

Lemma below_roots x p q : 0 <= x -> 0 <= p -> 0 <= q -> x <= √ p + √ q -> x ^ 2 <= roots_squared p q.
Proof.
  intros sign Hp Hq bound%square_le; [| assumption]. unfold roots_squared. rewrite sqrt_mult_alt by assumption.
  generalize (root_squared p Hp) (root_squared q Hq). lra.
Qed.

Lemma below_scaled_roots x s p q : 0 <= x -> 0 <= p -> 0 <= q -> x <= s * (√ p + √ q) ->
  x ^ 2 <= roots_squared p q * s ^ 2.
Proof.
  intros sign Hp Hq bound%square_le; [| assumption]. unfold roots_squared. rewrite sqrt_mult_alt by assumption.
  rewrite <- (root_squared p Hp), <- (root_squared q Hq) at 1. lra.
Qed.

(* [bound_from fact] proves x ≤ b from the fact x ≤ b′, if b and b′ are the same formula, under the roots too. *)
Ltac bound_from fact :=
  eapply Rle_trans; [apply fact; first [assumption | lra] |]; unfold roots_squared, C_star;
  repeat match goal with |- ?known <= ?wanted =>
    match known with context [√ ?a] => match wanted with context [√ ?b] =>
      assert_fails constr_eq a b; replace b with a by same end end end;
  first [lra | right; same].

Ltac under_2 := assert (two : ②) by (red; lra).
Ltac with_INV w := assert (inv : INV w) by (split; [assumption | lra]).

Section Listed.
Context `{Truth} {call : Call}.

(* The Main Lemma. *)
Lemma two_roots {two : ②} w c b : in_box w -> 0 < c <= W_c w -> W_b w <= b ->
  error w ^ 2 <= roots_squared (b * λ w / c) (σ ^ 2 * (1 - c) / c).
Proof.
  intros box clean_mass bad_mass. pose proof (masses w box).
  assert (0 <= λ w) by (apply λ_nonnegative; [assumption | lra]).
  apply below_roots; try (unfold error; nonnegative).
  rewrite 2 sqrt_div_alt, <- root_times by (apply σ_nonnegative || lra).
  generalize (main_lemma_at w (λ w) c b box clean_mass bad_mass (Rle_refl _)). lra.
Qed.

Theorem listed_main_lemma_holds : listed_main_lemma.
Proof. premises. under_2. bound_from (two_roots w (W_c w) (W_b w)). Qed.

Theorem listed_main_lemma_k_gamma_holds : listed_main_lemma_k_gamma.
Proof.
  premises. under_2. assert (box : in_box w) by assumption. pose proof (masses w box).
  bound_from (two_roots w (W w - η) η).
Qed.

Theorem listed_main_lemma_radius_holds : listed_main_lemma_radius.
Proof. premises. under_2. with_INV w. bound_from (safe_output_holds two w (λ w)). Qed.

Theorem listed_main_lemma_sharp_holds : listed_main_lemma_sharp.
Proof. premises. under_2. with_INV w. bound_from (main_lemma_sharp_holds two w (λ w)). Qed.

(* The first Lemma. *)
Theorem listed_weight_box_holds : listed_weight_box.
Proof.
  premises. reached. destruct (iterates_in_box k) as [box _]; [now apply (reaches_earlier T) |].
  repeat apply conj; intros i [_ Hi]; specialize (box i Hi); try lra. unfold when.
  destruct excluded_middle_informative as [running |]; [| lra].
  generalize (lightens _ _ (every_step T k reached running) i Hi). lra.
Qed.

Theorem listed_progress_holds : listed_progress.
Proof.
  premises. reached. destruct (every_step T k reached) as [box _ _ positive _ stepped _]; [assumption |].
  generalize (progress_holds _ _ _ _ box stepped positive). lra.
Qed.

Theorem listed_safety_holds : listed_safety.
Proof.
  premises. reached. destruct (every_step T k reached) as [box _ _ positive _ stepped _]; [assumption |].
  assert (safe : W_c (iterate k) - W_c (iterate (S k)) < W_b (iterate k) - W_b (iterate (S k)))
    by (apply (safety_holds _ _ _ _ box stepped positive); lra).
  destruct stepped as [_ update].
  split; [unfold removed_clean, removed_bad; lra |].
  eapply Rle_lt_trans; [| eapply Rlt_le_trans; [exact safe |]];
    pointwise n as i Hi; unfold clean, bad; rewrite (update i Hi); cases; destruct (is_bad i); easy || lra.
Qed.

(* The second Lemma. *)
Theorem listed_score_identity_holds : listed_score_identity.
Proof.
  premises. reached. destruct (every_step T k reached) as [_ mass _ _ eigen _ _]; [assumption |].
  destruct (score_identity_holds _ (top (iterate k)) mass) as [total is_λ].
  rewrite score_splits, is_λ in total by assumption. lra.
Qed.

Theorem listed_score_dominance_holds : listed_score_dominance.
Proof. premises. under_2. with_INV w. apply (score_dominance_holds two); auto. unfold C_star. lra. Qed.

(* The invariant and the Observations. With σ unknown, steps are safe until an iterate has λ ≤ C*. *)
Lemma safe_so_far T k C : reaches T -> (k <= T)%nat -> claimed >= 2 / (1 - 2 * η) -> C = C_star ->
  σ_known \/ ∑ j < k, when (λ (iterate j) <= C) 1 0 = 0 -> run (any_pass C_star) iterate k.
Proof.
  intros whole Hk critical -> early. pose proof (reaches_earlier T k whole Hk) as reached.
  destruct early as [known | none_low]; [now apply safe_with_σ |].
  destruct (is_run C_used k reached (Rle_refl _)) as [start passes]. split; [assumption |]. intros j Hj.
  apply (lecture_pass_is_any C_used); [auto |]. apply Rnot_le_gt. intros low.
  generalize (count_witness k (fun j => λ (iterate j) <= C_star) (ex_intro _ j (conj Hj low))). lra.
Qed.

Ltac safe_run T k := eapply (safe_so_far T k); [assumption | lia | lra | | eassumption]; unfold C_star; same.

Theorem listed_inv_holds : listed_inv.
Proof.
  premises. under_2. reached. destruct (inv_holds two iterate k) as [[_ weak] strict]; [safe_run T k |].
  split; intros; [now apply strict | assumption].
Qed.

Lemma returned_in_K {two : ②} T : reaches T -> claimed >= 2 / (1 - 2 * η) -> in_K (2 * η) (iterate (chosen T)).
Proof.
  intros reached critical. destruct (classic σ_known) as [known | unknown]; [| now apply keeps_least].
  apply mass_holds, (inv_holds two), safe_with_σ, (reaches_earlier T); auto.
  clear. induction T; cbn [chosen]; cases; lia.
Qed.

Theorem listed_mass_holds : listed_mass.
Proof.
  premises. reached. enough (in_K (2 * η) (iterate k)) as [_ heavy] by lra.
  match goal with either : _ \/ _ |- _ => destruct either as [balanced | ([early | ->] & critical & bounded)] end.
  - with_INV (iterate k). now apply mass_holds.
  - under_2. apply mass_holds, (inv_holds two). safe_run T k.
  - under_2. apply returned_in_K; [assumption | lra].
Qed.

(* With σ unknown, the last step computed may be the one that leaves K_2η. *)
Theorem listed_iteration_bound_holds : listed_iteration_bound.
Proof.
  premises. reached. pose proof size_positive. split; [intros known | intros unknown].
  - destruct (returns_last T) as [last _]; try assumption.
    enough (heavy : in_K (2 * η) (iterate (chosen T))).
    { rewrite last in heavy. generalize (steps_zero_points T reached) (few_zeros _ heavy). lra. }
    match goal with either : _ \/ _ |- _ => destruct either as [balanced | [critical bounded]] end.
    + with_INV (iterate (chosen T)). now apply mass_holds.
    + under_2. apply returned_in_K; [assumption | lra].
  - destruct T as [| T]; [simpl; nra |]. assert (before : reaches T) by (apply (reaches_earlier (S T)); auto).
    assert (heavy : in_K (2 * η) (iterate T)) by (apply (accepted_without_σ T unknown before), reached; lia).
    generalize (steps_zero_points T before) (few_zeros _ heavy). rewrite S_INR. lra.
Qed.

Theorem listed_safe_output_holds : listed_safe_output.
Proof. premises. under_2. with_INV w. bound_from (safe_output_holds two w C). Qed.

(* The theorem. *)
Theorem listed_returns_holds : listed_returns.
Proof.
  premises. under_2. reached. destruct T as [| T]; [easy |].
  destruct (classic σ_known) as [known | unknown]; [| now apply (rule_without_σ _ uniform)].
  destruct (inv_holds two iterate (S T)) as [[box heavy]%mass_holds _]; [apply safe_with_σ; auto; lra |].
  generalize (rule_with_σ _ uniform known (mass_nonnegative _ box)). cbn [raised]. tauto.
Qed.

Lemma ends_with_INV {two : ②} T : σ_known -> ends_at T -> ~ raised T -> claimed >= 2 / (1 - 2 * η) ->
  INV (iterate (chosen T)) /\ λ (iterate (chosen T)) <= claimed * σ ^ 2.
Proof.
  intros known ended quiet critical. destruct (returns_last T known ended quiet) as [-> stopped].
  split; [apply (inv_holds two), (safe_with_σ T known critical (proj1 ended)) | assumption].
Qed.

Ltac at_either_threshold radius :=
  split; intros; [| replace claimed with (2 / (1 - 2 * η)) in * by lra]; bound_from radius.

Theorem listed_theorem_holds : listed_theorem.
Proof.
  premises. under_2. destruct (ends_with_INV T) as [inv stopped]; try assumption.
  pose proof (safe_output_holds two _ _ inv stopped) as radius. at_either_threshold radius.
Qed.

Theorem listed_sharp_theorem_holds : listed_sharp_theorem.
Proof.
  premises. under_2. destruct (ends_with_INV T) as [inv stopped]; try assumption.
  pose proof (main_lemma_sharp_holds two _ _ inv stopped) as radius. at_either_threshold radius.
Qed.

(* Beyond the notes. *)
Lemma unknown_σ_squared w (a := 1 - 2 * η) : within_unknown_σ_bounds w ->
  error w ^ 2 <= roots_squared (2 * η * (3 - 2 * η) / a ^ 2) (4 * η / a ^ 2) * σ ^ 2 /\
  (η < 1 / 3 -> error w ^ 2 <= roots_squared (η * (2 / a) / (1 - 3 * η)) (3 * η / (1 - 3 * η)) * σ ^ 2).
Proof.
  intros [first second]. pose proof η_range. pose proof σ_nonnegative. assert (0 < a) by (unfold a; lra).
  split; [| intros small; specialize (second small)]; apply below_scaled_roots; try (unfold error; nonnegative).
  - rewrite 2 sqrt_div_alt, sqrt_pow2, (sqrt_mult_alt 4) by nra.
    replace 4 with (2 ^ 2) by ring. rewrite sqrt_pow2 by lra.
    unfold E, a in *. lra.
  - replace (η * C_star) with (σ ^ 2 * (η * (2 / a))) in second by (unfold C_star, a; lra).
    rewrite <- root_times in second by assumption. rewrite 2 sqrt_div_alt by lra. lra.
Qed.

Ltac unknown_σ_bounds bounds :=
  destruct (unknown_σ_squared _ bounds) as [first second];
  split; intros; cases; first [bound_from first | bound_from second].

Theorem listed_unknown_sigma_holds : listed_unknown_sigma.
Proof.
  premises. under_2. destruct (unknown_sigma_holds two (iterate (chosen T))) as [_ bounds]; [now apply returns_least |].
  unknown_σ_bounds bounds.
Qed.

Theorem listed_worst_error_holds : listed_worst_error.
Proof.
  premises. under_2. with_INV w.
  assert (squared : error w ^ 2 <= roots_squared (η / (1 - η)) (η / (1 - η) * (2 / (1 - 2 * η))) * σ ^ 2).
  { apply below_scaled_roots; try (unfold error; nonnegative). rewrite (sqrt_mult_alt (η / (1 - η))) by nonnegative.
    apply Rle_trans with E_worst;
      [apply (worst_error_holds two); unfold C_star; assumption || lra | unfold E_worst; lra]. }
  bound_from squared.
Qed.

Theorem listed_kappa_holds : listed_kappa.
Proof. premises. with_INV w. bound_from (kappa_holds w). Qed.

(* The fast rule. The listed statement spells out the contracts of `median` and `cap`, for each branch of the code. *)
Ltac same_terms := pointwise n as i Hi; unfold Rmin; cases; repeat destruct Rle_dec; same.
Ltac name_sum canonical :=
  repeat match goal with fact : context [sum n ?f] |- _ =>
    assert_fails constr_eq (sum n f) canonical; replace (sum n f) with canonical in * by same_terms end.

Theorem listed_fast_safety_holds : listed_fast_safety.
Proof.
  premises. under_2. with_INV w. pose proof C_used_nonnegative as sign.
  assert (passed : fast_pass η C_used w w2).
  { assert (guard : ⟨u, Σ w · u⟩ > C_used) by lra.
    pose proof (room_about_mean C_used w u sign (proj2 (INV_has_mass w inv)) guard) as room. cbv beta zeta in room.
    name_sum (∑ i < n, w i * (⟨u, X i⟩ - median) ^ 2). name_sum (∑ i < n, w i * τ w u i).
    exists u, median. cbv beta zeta. split; [assumption | split; [lra | split]].
    - name_sum (∑ i < n, (if Rle_dec median ⟨u, X i⟩ then 1 else 0)).
      name_sum (∑ i < n, (if Rle_dec ⟨u, X i⟩ median then 1 else 0)). split; lra.
    - destruct Rle_dec as [small | large].
      all: match goal with way : ?taken -> (_ -> _) /\ _ |- _ =>
             let yes := fresh in assert (yes : taken) by lra; destruct (way yes) as [contract update] end.
      all: match goal with _ : ?traced >= 0 /\ _ -> _ |- clipped_step _ _ ?budget _ =>
             try replace traced with budget in contract by same end.
      all: destruct contract as [(k & Hk & attained)%count_has_witness enough_left]; [lra |].
      all: exists t; split; [exists k; split; [assumption | lra] | split].
      2, 4: intros i Hi; rewrite update by lia; unfold Rmin; cases; destruct Rle_dec; same.
      + name_sum (∑ i < n, w i * Rmin (τ w u i) t). lra.
      + name_sum (∑ i < n, w i * Rmin ((⟨u, X i⟩ - median) ^ 2) t). lra. }
  assert (safe : safe (fast_pass η C_used)) by (apply fast_pass_safe; unfold C_star; lra).
  destruct (safe w w2 inv passed) as (light & fewer & _), (safe_keeps_INV _ w w2 safe inv passed).
  repeat apply conj; try assumption; [intros i [_ Hi%light] |]; lra.
Qed.

Theorem listed_fast_unknown_sigma_holds : listed_fast_unknown_sigma.
Proof.
  premises. under_2. with_INV w. assert (low : λ w <= 4 / 3 * C_star) by (unfold C_star; lra). split.
  - assert (bounds : within_unknown_σ_bounds w); [| unknown_σ_bounds bounds].
    apply settled_within; [now apply mass_holds |]. exists w. auto 6 using lighter_refl.
  - intros (box & light & heavy & lower). assert (bounds : within_unknown_σ_bounds w2); [| unknown_σ_bounds bounds].
    apply settled_within; [split; [assumption | lra] |]. exists w. do 2 (split; [assumption |]).
    split; [intros i Hi; split; [now apply box | apply light; lia] | right; unfold C_star; lra].
Qed.
End Listed.
