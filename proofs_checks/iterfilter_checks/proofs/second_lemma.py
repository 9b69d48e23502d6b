"""The second Lemma: above C*, the bad points hold most of the score."""

from collections.abc import Iterator

import z3

from .kernel.facts import Deduction, Fact, Headline, use
from .kernel.terms import reals
from .setting import INV, C_star, bad_score, clean_score, error, eta, in_box, lam, mu, mu_g, spread, u, variance, w
from .sums import A, B, bad_points, cauchy_schwarz, clean_points, shifted

delta, gap = reals("delta gap")


def facts() -> Iterator[Fact]:
    # A stands for the clean points and B for the bad ones, both centred at μ_w: A.m2 and B.m2 are the two scores.
    # The clean variance is the same about any centre, so ② bounds it: W_c s_c² ≤ σ².
    clean_variance_small = A.m0 * A.m2 - A.m1**2 <= A.m0 * variance
    yield Deduction("clean-variance", given=[A.m0 >= 0, shifted(A, delta).m2 <= variance], show=clean_variance_small)
    # The rest of the clean score comes from the pull of the bad points on μ_w, which their own score pays for.
    clean_score_small = A.m0 * A.m2 <= A.m0 * variance + B.m0 * B.m2
    yield Deduction(
        "clean-score", given=[clean_variance_small, A.m1 + B.m1 == 0, cauchy_schwarz(B)], show=clean_score_small
    )
    # If the clean score were the larger, it would be small, because the clean mass leads by 1 − 2η.
    yield Deduction(
        "clean-majority",
        given=[clean_score_small, B.m0 >= 0, B.m2 >= 0, gap > 0, A.m0 - B.m0 >= gap],
        show=z3.Implies(A.m2 >= B.m2, A.m2 * gap <= A.m0 * variance),
    )
    yield Deduction(
        "above-critical",
        given=[
            z3.Implies(A.m2 >= B.m2, A.m2 * (1 - 2 * eta) <= A.m0 * variance),
            A.m0 > 0,
            B.m0 >= 0,
            A.m2 + B.m2 == (A.m0 + B.m0) * lam,
            lam > C_star(),
        ],
        show=A.m2 < B.m2,
        by=["eta-range", "variance-nonnegative"],
    )

    C, D = clean_points(mu(w, u)), bad_points(mu(w, u))
    yield Headline(
        "score-dominance",
        given=[in_box(w), INV(w), spread(w, u) > C_star()],
        show=clean_score(w, u) < bad_score(w, u),
        by=[
            "n-positive",
            "eta-range",
            "clean-lead",
            "about-mu-w",
            "about-mu-g",
            use("move-centre", z=mu(w, u), z2=mu_g(u)),
            use("clean-variance", A=C, delta=error(w, u)),
            use("clean-score", A=C, B=D),
            use("clean-majority", A=C, B=D, gap=1 - 2 * eta),
            use("above-critical", A=C, B=D, lam=spread(w, u)),
        ],
    )
