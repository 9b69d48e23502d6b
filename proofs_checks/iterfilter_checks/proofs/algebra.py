"""Facts about real numbers alone. They know nothing of the data, so a proof from the lines shown may use them."""

from collections.abc import Iterator
from typing import Any

import z3

from iterfilter_checks.numerics.interval import sum_of_roots_squared

from .kernel.facts import Deduction, Fact, Use, use
from .kernel.terms import Term, reals, root
from .symbols import Moments, t, z
from .tracing.symbolic import Symbolic, term_of

A, B = Moments(*reals("A0 A1 A2")), Moments(*reals("B0 B1 B2"))
a, y, p, q, P, Q, kept, rest = reals("a y p q P Q kept rest")


def roots(p: Term, q: Term) -> Term:
    """(√p + √q)², as the checks compute it."""
    terms: Any = Symbolic(p), Symbolic(q)
    return term_of(sum_of_roots_squared(*terms))


def cauchy_schwarz(M: Moments) -> Term:
    return z3.And(M.m0 >= 0, M.m2 >= 0, M.m1**2 <= M.m0 * M.m2)


def plus(M: Moments, other: Moments) -> Moments:
    return Moments(*(left + right for left, right in zip(M, other, strict=True)))


def equal(M: Moments, other: Moments) -> Term:
    return z3.And([left == right for left, right in zip(M, other, strict=True)])


def shifted(M: Moments, by: Term) -> Moments:
    """The moments of y + by, from those of y."""
    return Moments(M.m0, M.m1 + by * M.m0, M.m2 + 2 * by * M.m1 + by**2 * M.m0)


def raise_roots(low: tuple[Term, Term], high: tuple[Term, Term]) -> Use:
    return use("roots-rise", p=low[0], q=low[1], P=high[0], Q=high[1])


def raise_quotient(low: tuple[Term, Term], high: tuple[Term, Term], times: Term) -> Use:
    """low[0]·times/low[1] ≤ high[0]·times/high[1]."""
    return use("quotient-rises", p=low[0], kept=low[1], P=high[0], y=high[1], t=times)


def join_roots(terms: tuple[Term, Term], first: tuple[Term, Term], second: tuple[Term, Term]) -> Use:
    """Cauchy–Schwarz on √p + √q, where p ≤ first[0]·second[0] and q ≤ first[1]·second[1]."""
    return use("roots-cauchy-schwarz", p=terms[0], q=terms[1], a=first[0], y=first[1], P=second[0], Q=second[1])


def facts() -> Iterator[Fact]:
    yield Deduction("square", show=z**2 >= 0)
    yield Deduction("scale", given=[t >= 0, p <= P], show=t * p <= t * P)
    yield Deduction("multiply", given=[p == q], show=p * t == q * t)
    yield Deduction("within-smaller", given=[z <= p * t, z <= q * t], show=z <= z3.If(p <= q, p, q) * t)
    yield Deduction("cancel", given=[t > 0, p * t < P * t], show=p < P)
    yield Deduction(
        "quotient-rises",
        given=[kept > 0, y > 0, P >= 0, t >= 0, p * y <= P * kept],
        show=p * t / kept <= P * t / y,
    )

    yield Deduction("add-moments", given=[cauchy_schwarz(A), cauchy_schwarz(B)], show=cauchy_schwarz(plus(A, B)))
    point = Moments(a, a * y, a * y**2)
    yield Deduction("one-point", given=[a >= 0], show=cauchy_schwarz(point))
    yield Deduction(
        "add-point",
        given=[cauchy_schwarz(A), a >= 0],
        show=cauchy_schwarz(plus(A, point)),
        by=["one-point", use("add-moments", B=point)],
    )
    # Split a whole of mass t and variance y, centred at its mean, into A and B. A's mean z is near unless A is light.
    balance = [cauchy_schwarz(A), cauchy_schwarz(B), A.m1 + B.m1 == 0, A.m0 > 0, A.m1 == A.m0 * z]
    yield Deduction(
        "part-of-whole",
        given=[*balance, B.m0 == rest, A.m0 + rest == t, A.m2 + B.m2 <= t * y],
        show=A.m0 * z**2 <= rest * y,
    )

    signs = [p >= 0, q >= 0]
    yield Deduction("roots-defined", given=signs, show=z3.And(p * q >= 0, root(p * q) >= 0))
    yield Deduction("roots-rise", given=[*signs, p <= P, q <= Q], show=z3.And(roots(p, q) <= roots(P, Q), P * Q >= 0))
    yield Deduction("root-above", given=[t >= 0, t <= p, t <= q], show=t <= root(p * q))
    yield Deduction("roots-scale", given=[*signs, t >= 0], show=roots(p * t, q * t) == roots(p, q) * t)
    yield Deduction(
        "roots-triangle", given=[y**2 <= p, z**2 <= q], show=z3.And((y - z) ** 2 <= roots(p, q), p * q >= 0)
    )
    yield Deduction("mean-of-two", given=[*signs, t >= 0, t**2 <= p * q], show=2 * t <= p + q)
    yield Deduction("product-rises", given=[*signs, p <= P, q <= Q], show=p * q <= P * Q)
    yield Deduction(
        "roots-cauchy-schwarz",
        given=[*signs, a >= 0, y >= 0, P >= 0, Q >= 0, p <= a * P, q <= y * Q],
        show=roots(p, q) <= (a + y) * (P + Q),
        by=[
            "roots-defined",
            use("product-rises", P=a * P, Q=y * Q),
            use("mean-of-two", p=a * Q, q=y * P, t=root(p * q)),
        ],
    )
