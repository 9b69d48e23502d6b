"""The filter's (f, κ)-robustness, in which the set S of clean points takes the place of the originals."""

from collections.abc import Iterator

from .algebra import equal, join_roots, plus
from .kernel.facts import Deduction, Fact, use
from .kernel.terms import i
from .setting import largest
from .stating import from_definitions, from_lines
from .sums import clean_points, nonnegative_group, offset, over_points
from .symbols import (
    N,
    W_b,
    W_c,
    clean,
    clean_mass,
    clean_spread,
    clean_top_variance,
    eta,
    in_box,
    m_c,
    m_c_to_mu_w_squared,
    m_c_to_x_S,
    m_c_to_x_S_squared,
    moments,
    mu,
    mu_w_to_x_S,
    mu_w_to_x_S_squared,
    removed_clean,
    top_variance,
    u,
    w,
    weight,
    x,
    x_S,
    z,
)


def facts() -> Iterator[Fact]:
    c, lam_S, near_w, near_S = removed_clean(w), clean_top_variance(), m_c_to_mu_w_squared(w), m_c_to_x_S_squared(w)

    # The clean weights and the clean mass removed make up S.
    lost, centre = clean(1 / N - weight(w, i)), x_S(u)
    yield from nonnegative_group("removed-moments", [in_box(w)], lost, x(u, i) - z)
    whole = moments(clean(1 / N), x(u, i) - z)
    yield from over_points("clean-plus-removed", show=equal(whole, plus(clean_points(z), moments(lost, x(u, i) - z))))
    yield from offset("S-offset", clean(1 / N), clean_mass(), centre)
    drift = m_c(w, u) - centre
    parts = {"A": clean_points(centre), "B": moments(lost, x(u, i) - centre), "rest": c, "t": clean_mass()}
    yield Deduction(
        "drift-within-S",
        given=[in_box(w), W_c(w) > 0],
        show=W_c(w) * drift**2 <= c * clean_spread(u),
        by=[
            "ranges",
            *(
                use(name, z=centre)
                for name in ("clean-moments", "removed-moments", "clean-plus-removed", "S-offset", "clean-offset")
            ),
            use("part-of-whole", **parts, z=drift, y=clean_spread(u)),
        ],
    )
    along = m_c_to_x_S(w)
    yield from_definitions(
        "kappa.near-x-s",
        "signs",
        use("drift-within-S", u=along),
        largest(near_S, along),
        largest(lam_S, along),
        folded=True,
    )
    along = mu_w_to_x_S(w)
    yield from_definitions(
        "kappa.triangle",
        *(largest(each, along) for each in (near_w, near_S, mu_w_to_x_S_squared(w))),
        use("roots-triangle", y=m_c(w, along) - mu(w, along), z=m_c(w, along) - x_S(along), p=near_w, q=near_S),
        folded=True,
    )
    yield from_definitions("kappa.masses", "masses", folded=True)
    p, a = 1 - eta, 1 - 2 * eta
    yield from_lines(
        "kappa.radius",
        join_roots((near_w, near_S), (p * W_b(w) / W_c(w), a * c / W_c(w)), (top_variance(w) / p, lam_S / a)),
    )
    yield from_lines("kappa")
