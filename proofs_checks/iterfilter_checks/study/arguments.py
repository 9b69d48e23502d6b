"""How the checked statements fit together: which lines prove which claim, and why each is true."""

PROOFS = {
    "safety": ("first-lemma.removed",),
    "progress": ("first-lemma.zeroed",),
    "inv": ("score-dominance", "safety"),
    "iteration-bound": ("obs1.steps", "obs1.bad", "obs1.clean"),
    "safe-output": ("main-lemma", "main-lemma.radius", "main-lemma.sharp"),
    "mass": ("obs3.removed",),
    "score-dominance": (
        "second-lemma.originals",
        "second-lemma.split",
        "second-lemma.a",
        "second-lemma.b",
        "second-lemma.closes",
        "second-lemma.enough",
    ),
    "main-lemma": (
        "main-lemma.expand",
        "main-lemma.centred",
        "main-lemma.split",
        "main-lemma.t1",
        "main-lemma.t2",
        "main-lemma.combined",
        "main-lemma.k-gamma",
    ),
    "theorem": ("inv", "stopping-rule", "safe-output", "weighted-mean"),
}

REASONS = {
    "weight-box": "A step multiplies each weight by 1 − τ_i/τ_max, which lies between 0 and 1 wherever w_i > 0.",
    "convex-hull": "Lay the missing parts 1 − n·w_i end to end, and slide over them a comb with teeth 1 apart. Each "
    "position leaves out at most ηn points, and the positions average to w.",
    "safety": "A set loses mass in proportion to its score, so the side with the larger score loses more.",
    "progress": "The living point with the top score is multiplied by 0, and a weight of 0 never returns.",
    "inv": "By induction. At the start c = b = 0; each step adds more to b than to c.",
    "iteration-bound": "Each step zeroes a point. At most ηn of those are bad, and INV allows no more clean ones.",
    "safe-output": "Put INV into the Main Lemma, and then λ ≤ C.",
    "mass": "There is at most η of bad mass to remove, and INV keeps the clean mass removed below that.",
    "score-identity": "Σ w_i⟨v, x_i − μ_w⟩² is W·vᵀΣ_w v by the definition of Σ_w. No direction has more variance "
    "than λ, so only one inequality needs checking.",
    "score-dominance": "The originals have little variance, so the clean points cannot supply half of a large score. "
    "The lecture's estimate below closes only for small η; splitting the variance into its clean part, its bad part "
    "and the gap between their means gives the claim for every η < 1/2.",
    "main-lemma": "The mean moves only through missing clean mass (T₁), which ② limits, and through surviving bad mass "
    "(T₂), which shows in λ.",
    "theorem": "INV holds to the end, and the loop ends with λ ≤ C. Obs 2 at C = C* is E.",
    "loop-condition": "This is the test at the head of the loop, compared in square roots.",
    "update-rule": "The recorded weights are compared with the exact update of the weights before.",
    "stopping-rule": "The loop ends only when its test fails.",
    "final-weights": "Nothing changes the weights after the loop.",
    "weighted-mean": "The last line of the algorithm returns μ_w.",
    "breakdown": "A coarse form of the theorem, which tells a wrong constant from an estimate that an outlier drags.",
    "first-lemma.removed": "The update takes w_i·τ_i/τ_max from point i; sum that over S.",
    "first-lemma.zeroed": "τ_max is the score of a point that still has weight.",
    "obs1.steps": "This is progress, once for each step so far.",
    "obs1.bad": "There are no more bad points than that.",
    "obs1.clean": "A clean point at 0 has lost 1/n; then INV; then the bad points had at most η to lose.",
    "obs3.removed": "INV, and then b ≤ η.",
    "second-lemma.originals": "Raise each clean weight to 1/n, and add the removed originals.",
    "second-lemma.split": "Write x − μ_w as (x − μ_g) − δ, and use (p − q)² ≤ 2p² + 2q².",
    "second-lemma.a": "Assumption ②, along v.",
    "second-lemma.b": "Cauchy–Schwarz, as v is a unit vector.",
    "second-lemma.closes": "The Main Lemma bounds ‖δ‖² by a small multiple of λ + σ².",
    "second-lemma.enough": "The clean and the bad score add up to the total.",
    "main-lemma.expand": "Wδ = Σ w_i(x_i − μ_g), by the definition of μ_w; take the inner product with δ.",
    "main-lemma.centred": "μ_g is the mean of the originals.",
    "main-lemma.split": "Subtract that zero. In the bad terms move the centre to μ_w, which takes W_b‖δ‖² to the left.",
    "main-lemma.t1": "Cauchy–Schwarz and ②; then n(w_i − 1/n)² ≤ 1/n − w_i inside the box.",
    "main-lemma.t2": "Cauchy–Schwarz; the variance along δ is at most λ.",
    "main-lemma.combined": "Add the roots of the last two lines, and divide by ‖δ‖.",
    "main-lemma.k-gamma": "The form in the notes: use W_b ≤ η and W_c ≥ 1 − γ − η.",
    "main-lemma.radius": "INV gives W_b + (1 − W_c) ≤ 2η and W_c ≥ 1 − 2η; apply Cauchy–Schwarz to the two terms.",
    "main-lemma.sharp": "Beyond the notes: weight the two terms 1 : (1 − 2η) first, and use W_c − W_b ≥ 1 − 2η.",
}


def claim_of(id: str) -> str:
    """The claim in whose proof a line stands. Any other statement is its own claim."""
    return next((claim for claim, lines in PROOFS.items() if "." in id and id in lines), id)
