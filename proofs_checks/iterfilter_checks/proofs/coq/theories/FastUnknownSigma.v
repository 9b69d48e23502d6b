(* spec/fast.md, with σ unknown: the stages meet the same two bounds as the lecture's loop does. *)
From Filter Require Export Fast Kappa.

(* Every bound here is σ√η times a factor that depends on e = η alone. First compare the factors. *)
Section Factors.
Variable e : R.
Hypothesis range : 0 <= e < 1 / 2.
Let a := 1 - 2 * e.
Definition first_factor := (√ (2 * (3 - 2 * e)) + 2) / a.
Definition K_factor := (√ (2 / a) + √ 3) / √ (1 - 3 * e).
Definition within x r := x <= r * first_factor /\ (e < 1 / 3 -> x <= r * K_factor).

Lemma within_scaled x r c : 0 <= r -> x <= r * c -> c <= first_factor -> (e < 1 / 3 -> c <= K_factor) -> within x r.
Proof. intros sign bound first second. split; [| intros ?%second]; nra. Qed.

Lemma quotients_le p q p' q' : 0 <= p <= p' -> 0 < q' <= q -> p / q <= p' / q'.
Proof.
  intros. apply Rmult_le_compat; [lra | apply Rlt_le, Rinv_0_lt_compat; lra | lra | apply Rinv_le_contravar; lra].
Qed.

Lemma root_le p q : 0 <= q -> p <= q ^ 2 -> √ p <= q.
Proof. intros. rewrite <- (sqrt_pow2 q) by assumption. now apply sqrt_le_1_alt. Qed.

Lemma factors_are_large : 3 / √ a <= first_factor /\ (e < 1 / 3 -> 3 / √ a <= K_factor).
Proof.
  assert (0 < a <= 1) by (unfold a; lra). split; [| intros small]; apply quotients_le.
  - assert (1 <= √ (2 * (3 - 2 * e))) by (apply le_root; lra). lra.
  - split; [lra | apply le_root; nra].
  - assert (1.4 <= √ (2 / a)) by (apply le_root, le_quotient; lra). assert (1.7 <= √ 3) by (apply le_root; lra). lra.
  - split; [apply sqrt_lt_R0 | apply sqrt_le_1_alt; unfold a]; lra.
Qed.

Lemma K_factor_is_less : e <= 1 / 4 -> K_factor <= first_factor.
Proof.
  intros small. assert (1 / 2 <= a <= 1) by (unfold a; lra). apply quotients_le.
  - assert (√ (2 / a) <= 2) by (apply root_le; [lra |]; apply Rmult_le_reg_l with a; [| field_simplify]; lra).
    assert (√ 3 <= √ (2 * (3 - 2 * e))) by (apply sqrt_le_1_alt; lra). split; [nonnegative | lra].
  - split; [lra | apply le_root; unfold a; nra].
Qed.

Lemma stage_factor_is_less : 1 / 4 <= e -> (√ (22 / 3 * a) + √ (16 / 3)) / a <= first_factor.
Proof.
  intros large. assert (0 < a <= 1 / 2) by (unfold a; lra). apply quotients_le; [split; [nonnegative |] | lra].
  assert (√ (16 / 3) <= 2.31) by (apply root_le; lra). assert (√ (22 / 3 * a) <= 1.92) by (apply root_le; lra).
  assert (√ (22 / 3 * a) + 0.31 <= √ (2 * (3 - 2 * e))); [apply le_root | lra].
  assert (√ (22 / 3 * a) ^ 2 = 22 / 3 * a) by (apply root_squared; lra). unfold a in *. lra.
Qed.
End Factors.

Section Stages.
Context `{Truth}.
Local Notation a := (1 - 2 * η).

Lemma root_scaled p c : p = σ ^ 2 * η * c -> √ p = σ * √ η * √ c.
Proof.
  intros ->. pose proof η_range. now rewrite sqrt_mult_alt, <- root_times by (apply σ_nonnegative || nonnegative).
Qed.

Lemma K_bound_as_factor : (√ (η * C_star) + σ * √ (3 * η)) / √ (1 - 3 * η) = σ * √ η * K_factor η.
Proof.
  rewrite (root_scaled (η * C_star) (2 / a)), (sqrt_mult_alt 3) by (unfold C_star; lra). unfold K_factor. lra.
Qed.

Lemma bounds_as_factors w : within_unknown_σ_bounds w <-> within η (error w) (σ * √ η).
Proof.
  unfold within_unknown_σ_bounds, within, E, first_factor. rewrite K_bound_as_factor.
  replace (2 * η * (3 - 2 * η)) with (η * (2 * (3 - 2 * η))) by ring. rewrite (sqrt_mult_alt η) by apply η_range. lra.
Qed.

(* The last weights u with INV have λ ≤ (4/3)C*. We return u, or later weights with λ ≤ C*. *)
Definition settled w := exists u, INV u /\ λ u <= 4 / 3 * C_star /\ lighter w u /\ (w = u \/ λ w <= C_star).

Lemma stage_radius {two : ②} u : INV u -> λ u <= 4 / 3 * C_star -> error u <= σ * √ η * (√ (22 / 3 * a) / a).
Proof.
  intros inv low. pose proof η_range. pose proof σ_nonnegative. apply le_of_squares; [nonnegative |].
  eapply Rle_trans; [exact (main_lemma_sharp_holds two u _ inv low) | right].
  transitivity (σ ^ 2 * √ η ^ 2 * √ (22 / 3 * a) ^ 2 / a ^ 2); [rewrite 2 root_squared by lra; unfold C_star |]; field;
    lra.
Qed.

Lemma settled_within {two : ②} w : in_K (2 * η) w -> settled w -> within_unknown_σ_bounds w.
Proof.
  intros heavy (u & inv & low & light & ending). apply bounds_as_factors. pose proof η_range as range.
  pose proof (stage_radius u inv low) as radius.
  assert (sign : 0 <= σ * √ η) by (pose proof σ_nonnegative; nonnegative).
  destruct ending as [-> | lower].
  - assert (small : √ (22 / 3 * a) / a <= 3 / √ a).
    { assert (0 < √ a) by (apply sqrt_lt_R0; lra). rewrite sqrt_mult_alt by lra.
      rewrite <- (root_squared a) at 2 by lra. replace (_ * √ a / _) with (√ (22 / 3) / √ a) by (field; lra).
      apply quotients_le; [split; [nonnegative | apply root_le] |]; lra. }
    destruct (factors_are_large η range). apply (within_scaled _ _ _ _ sign radius); intuition lra.
  - pose proof (within_K_bound w heavy lower) as in_K_bound. rewrite K_bound_as_factor in in_K_bound.
    split; [| assumption]. destruct (Rle_or_lt η (1 / 4)) as [small | large].
    + eapply Rle_trans; [apply in_K_bound; lra | now apply Rmult_le_compat_l, K_factor_is_less].
    + pose proof (mean_moves_little w u _ heavy (proj1 inv) light low) as move.
      rewrite (root_scaled (2 * η * _ / a) (16 / 3 / a ^ 2)), (sqrt_div_alt (16 / 3)), sqrt_pow2 in move
        by (nra || (unfold C_star; field; lra)).
      pose proof (Rmult_le_compat_l _ _ _ sign (stage_factor_is_less η range (Rlt_le _ _ large))).
      pose proof (error_via w u). lra.
Qed.

Lemma lighter_refl w : in_box w -> lighter w w.
Proof. intros box i Hi%box. lra. Qed.

Lemma lighter_trans w u u' : lighter w u -> lighter u u' -> lighter w u'.
Proof. intros first second i Hi. generalize (first i Hi) (second i Hi). lra. Qed.

Lemma passes_lighten C w w' : 0 <= C -> in_box w -> fast_passes η C w w' -> lighter w' w /\
  (w' = w \/ nnz w' <= nnz w - 1).
Proof.
  intros sign box. induction 1 as [| w' w'' _ [light fewer] passed]; [auto using lighter_refl |].
  destruct (fast_pass_lightens C w' w'' sign (lighter_in_box _ _ light box) passed).
  split; [now apply (lighter_trans _ w') | right; destruct fewer as [-> |]; lra].
Qed.

Lemma passes_keep_INV {two : ②} C w w' : C_star <= C -> INV w -> fast_passes η C w w' -> INV w'.
Proof.
  intros critical inv. induction 1 as [| w' w'' _ inv' passed]; [assumption |].
  destruct (safe_keeps_INV _ w' w'' (fast_pass_safe C critical) inv' passed). split; [assumption | lra].
Qed.

Lemma stage_in_K core C w : in_K η core -> stage η core C w -> in_K (2 * η) w /\ 0 <= C <= 3 / 4 * λ w.
Proof.
  intros [box mass]. pose proof η_range. assert (0 <= λ core) by (apply λ_nonnegative; [assumption | lra]).
  assert (sign : forall w, in_K (2 * η) w -> 0 <= λ w) by (intros ? []; apply λ_nonnegative; [assumption | lra]).
  assert (start : in_K (2 * η) uniform) by now apply mass_holds, start_has_INV.
  induction 1 as [| C w w' _ IH _ _ heavy]; [pose proof (sign _ start) | pose proof (sign _ heavy)];
    (split; [assumption | split; [apply Rmin_glb; nonnegative | apply Rmin_r]]).
Qed.

(* If the core is not much tighter than the originals, C does not fall below C* until λ is below (4/3)C*. *)
Lemma safe_or_settled {two : ②} core C w : in_K η core -> σ ^ 2 <= 9 * λ core -> stage η core C w ->
  (INV w /\ C_star <= C) \/ (settled w /\ C <= C_star).
Proof.
  intros large wide. pose proof η_range.
  assert (from_safe : forall C w, INV w -> C_star <= C -> let C' := Rmin C (3 / 4 * λ w) in
                      (INV w /\ C_star <= C') \/ (settled w /\ C' <= C_star)).
  { intros C' u inv critical. destruct (Rle_or_lt C_star (3 / 4 * λ u)); [left; auto using Rmin_glb | right].
    split; [| generalize (Rmin_r C' (3 / 4 * λ u)); lra].
    exists u. split; [assumption | split; [lra | split; [apply lighter_refl, inv | auto]]]. }
  induction 1 as [| C w w' staged [[inv critical] | [(u & inv & low & light & _) below]] passes stopped heavy].
  - apply from_safe; [now apply start_has_INV |]. assert (0 <= 2 / a * (9 * λ core - σ ^ 2)) by nonnegative.
    unfold C_star. lra.
  - apply from_safe; [now apply (passes_keep_INV C w) | assumption].
  - right. destruct (stage_in_K core C w large staged) as [[box _] [sign _]].
    split; [| generalize (Rmin_l C (3 / 4 * λ w')); lra]. exists u. do 2 (split; [assumption |]).
    split; [apply (lighter_trans _ w); [now apply (passes_lighten C) | assumption] | right; lra].
Qed.

Definition ends C w := λ w <= 0 \/ exists w', fast_passes η C w w' /\ ~ in_K (2 * η) w'.

(* A safe stage stays in K_2η, so it is the last only if λ = 0. *)
Lemma wide_core {two : ②} core C w : in_K η core -> σ ^ 2 <= 9 * λ core -> stage η core C w -> ends C w ->
  within η (error w) (σ * √ η).
Proof.
  intros large wide staged ending. apply bounds_as_factors, settled_within; [now apply (stage_in_K core C) |].
  destruct (safe_or_settled core C w large wide staged) as [[inv critical] | [done _]]; [| assumption].
  destruct ending as [flat | (w' & passes & [])]; [| now apply mass_holds, (passes_keep_INV C w)].
  exists w. pose proof C_star_nonnegative. split; [assumption | split; [lra | split; [apply lighter_refl, inv | auto]]].
Qed.

(* A much tighter core has its mean near μ_g, by the Main Lemma over K_η. *)
Lemma tight_core {two : ②} core : in_K η core -> 9 * λ core <= σ ^ 2 -> error core <= 2 / 3 * (σ * √ η * (3 / √ a)).
Proof.
  intros large tight. pose proof η_range. pose proof σ_nonnegative.
  eapply Rle_trans; [apply (main_lemma_k_gamma_holds two core (σ ^ 2 / 9) η large); lra |].
  rewrite (root_scaled (η * _) (1 / 9)), (root_times σ (η + η)), (root_scaled (σ ^ 2 * _) 2) by lra.
  replace (1 - η - η) with a by ring. assert (0 < √ a) by (apply sqrt_lt_R0; lra).
  assert (√ (1 / 9) <= 1 / 2 /\ √ 2 <= 3 / 2) by (split; apply root_le; lra).
  assert (0 <= σ * √ η * (2 - √ (1 / 9) - √ 2) / √ a) by nonnegative. lra.
Qed.

(* Each stage that does not end the run zeroes a point. *)
Lemma passes_end C w : 0 <= C -> in_K (2 * η) w ->
  exists w', fast_passes η C w w' /\ (λ w' <= C \/ ~ in_K (2 * η) w').
Proof.
  intros sign [box _]. pose proof η_range. apply (support_descent (fast_passes η C w) _ w); [constructor |].
  intros w' passes. destruct (classic (in_K (2 * η) w')) as [[box' heavy] |], (Rle_or_lt (λ w') C); auto.
  destruct (fast_pass_exists C w') as [w'' passed]; auto; [lra |].
  right. exists w''. split; [now apply (one_more _ _ _ w') | now apply (fast_pass_lightens C)].
Qed.

Theorem fast_unknown_sigma_returns_holds : fast_unknown_sigma_returns.
Proof.
  set (core := all_but (fun _ => false)). pose proof η_range.
  assert (large : in_K η core) by (split; [apply all_but_in_box | change core with uniform; rewrite uniform_mass; lra]).
  destruct (support_descent (fun w => exists C, stage η core C w)
    (fun w => exists C, stage η core C w /\ ends C w) uniform)
    as (w & _ & C & staged & ending);
      [eexists; constructor | | exists w, (fun _ => false), C; split; [apply large | auto]].
  intros w [C staged]. destruct (stage_in_K core C w large staged) as (heavy & sign & below).
  destruct (passes_end C w sign heavy) as (w' & passes & ending). unfold ends.
  destruct (Rle_or_lt (λ w) 0), (classic (in_K (2 * η) w')); eauto 7. right. exists w'.
  destruct ending as [stopped |]; [| contradiction]. split; [eexists; now apply (next_stage _ _ C w) |].
  destruct (passes_lighten C w w' sign (proj1 heavy) passes) as [_ [-> |]]; lra.
Qed.
End Stages.

(* With a tight core, apply the first case to the core as the clean set: its σ is at most a third of the true one. *)
Theorem fast_unknown_sigma_holds `{truth : Truth} : fast_unknown_sigma.
Proof.
  intros two w (left_out & C & mass & staged & ending). apply bounds_as_factors. set (core := all_but left_out) in *.
  assert (large : in_K η core) by (split; [apply all_but_in_box | assumption]).
  destruct (Rle_or_lt (σ ^ 2) (9 * λ core)) as [wide | tight]; [now apply (wide_core core C) |].
  pose proof η_range as range. pose proof σ_nonnegative as sign.
  assert (0 <= λ core) by (apply λ_nonnegative; [apply large | lra]). pose proof (mass_le_one core (proj1 large)).
  assert (near_core : within η (‖μ w ⊖ μ core‖) (√ (λ core) * √ η)).
  { destruct (any_rows_may_be_clean η (√ (λ core)) left_out range (sqrt_pos _) mass)
      as (other & is_η & is_σ & _ & other_two & is_error); [fold core; rewrite root_squared; nra |].
    generalize (@wide_core _ other other_two core C w). unfold ends.
    rewrite is_η, is_σ, is_error, root_squared by assumption.
    intros first_case. apply first_case; auto. lra. }
  pose proof (tight_core core large (Rlt_le _ _ tight)) as core_near. pose proof (error_via w core).
  assert (third : √ (λ core) <= σ / 3) by (apply root_le; lra).
  assert (any_factor : forall c, 3 / √ (1 - 2 * η) <= c ->
                       ‖μ w ⊖ μ core‖ <= √ (λ core) * √ η * c -> error w <= σ * √ η * c).
  { intros c big near. assert (0 < √ (1 - 2 * η)) by (apply sqrt_lt_R0; lra).
    assert (0 <= 3 / √ (1 - 2 * η)) by nonnegative.
    assert (0 <= (σ / 3 - √ (λ core)) * √ η * c + 2 / 3 * σ * √ η * (c - 3 / √ (1 - 2 * η))) by nonnegative. lra. }
  destruct (factors_are_large η range), near_core. split; auto.
Qed.
