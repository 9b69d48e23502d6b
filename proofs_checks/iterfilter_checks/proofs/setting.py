"""The lecture's symbols, and every assumption of the proof.

Slot i, for 0 ≤ i < n, holds an original g_i and the point x_i that we see. They are equal unless the slot is bad.
Vectors appear only through their projections x(u, i) = ⟨u, x_i⟩ on unit vectors u, so d never appears.
The Python functions here only abbreviate terms: they cannot add a fact.
"""

from collections.abc import Iterator
from typing import NamedTuple

import z3

from iterfilter import bounds

from .kernel.steps import Assumption, Fact
from .kernel.terms import Term, all_below, i, reals, sum_below, variable

Direction, Weights = z3.DeclareSort("Direction"), z3.DeclareSort("Weights")

# The instance.
n = z3.Int("n")
N = z3.ToReal(n)
eta, variance = z3.Reals("eta variance")  # η and σ²
is_bad = z3.Function("is_bad", z3.IntSort(), z3.BoolSort())
x = z3.Function("x", Direction, z3.IntSort(), z3.RealSort())
g = z3.Function("g", Direction, z3.IntSort(), z3.RealSort())
weight = z3.Function("weight", Weights, z3.IntSort(), z3.RealSort())

# Any T steps of the loop. Nothing here depends on σ or on the threshold.
T = z3.Int("T")
iterate = z3.Function("iterate", z3.IntSort(), Weights)
v = z3.Function("v", z3.IntSort(), Direction)
tau_max = z3.Function("tau_max", z3.IntSort(), z3.RealSort())
chosen = z3.Int("chosen")  # the iterate returned when σ is unknown

# Variables: a fact holds for all their values. w2 is the lecture's w′, and z is any centre.
w, w2, u, k = variable("w", Weights), variable("w2", Weights), variable("u", Direction), variable("k", z3.IntSort())
t, z, lam = reals("t z lam")


def total(summand: Term) -> Term:
    return sum_below(n, summand)


def every(statement: Term) -> Term:
    return all_below(n, statement)


def indicator(condition: Term) -> Term:
    return z3.If(condition, z3.RealVal(1), z3.RealVal(0))


def count(condition: Term) -> Term:
    return total(indicator(condition))


def clean(amount: Term) -> Term:
    return z3.If(is_bad(i), 0, amount)


def bad(amount: Term) -> Term:
    return z3.If(is_bad(i), amount, 0)


class Moments(NamedTuple):
    """Σ a_i, Σ a_i y_i and Σ a_i y_i²."""

    m0: Term
    m1: Term
    m2: Term


def moments(a: Term, y: Term) -> Moments:
    return Moments(total(a), total(a * y), total(a * y**2))


def in_box(w: Term) -> Term:
    return every(z3.And(weight(w, i) >= 0, weight(w, i) <= 1 / N))


def W(w: Term) -> Term:
    return total(weight(w, i))


def W_c(w: Term) -> Term:
    return total(clean(weight(w, i)))


def W_b(w: Term) -> Term:
    return total(bad(weight(w, i)))


def removed_clean(w: Term) -> Term:
    return total(clean(1 / N - weight(w, i)))


def removed_bad(w: Term) -> Term:
    return total(bad(1 / N - weight(w, i)))


def INV(w: Term) -> Term:
    return removed_clean(w) <= removed_bad(w)


def nnz(w: Term) -> Term:
    return count(weight(w, i) > 0)


def mu_g(u: Term) -> Term:
    """⟨u, μ_g⟩."""
    return total(1 / N * g(u, i))


def mu(w: Term, u: Term) -> Term:
    """⟨u, μ_w⟩."""
    return total(weight(w, i) * x(u, i)) / W(w)


def error(w: Term, u: Term) -> Term:
    """⟨u, μ_w − μ_g⟩. Its largest value over all u is ‖μ_w − μ_g‖."""
    return mu(w, u) - mu_g(u)


def tau(w: Term, u: Term) -> Term:
    return (x(u, i) - mu(w, u)) ** 2


def spread(w: Term, u: Term) -> Term:
    """uᵀΣ_w u. Its largest value over all u is λ."""
    return total(weight(w, i) * tau(w, u)) / W(w)


def clean_score(w: Term, u: Term) -> Term:
    return total(clean(weight(w, i)) * tau(w, u))


def bad_score(w: Term, u: Term) -> Term:
    return total(bad(weight(w, i)) * tau(w, u))


def bounds_scores(w: Term, u: Term, t: Term) -> Term:
    return every(z3.Implies(weight(w, i) > 0, tau(w, u) <= t))


def is_step(w: Term, w2: Term, u: Term, t: Term) -> Term:
    """One pass of the loop along u takes w to w2, and t is its τ_max."""
    return z3.And(
        t > 0,
        bounds_scores(w, u, t),
        count(z3.And(weight(w, i) > 0, tau(w, u) == t)) >= 1,
        every(weight(w2, i) == (1 - tau(w, u) / t) * weight(w, i)),
    )


def step_number(k: Term) -> dict[str, Term]:
    """The values that turn a fact about any step into one about step k."""
    return {"w": iterate(k), "w2": iterate(k + 1), "u": v(k), "t": tau_max(k)}


def rho(k: Term) -> Term:
    """The variance along the direction of step k: λ, if that is a top eigenvector."""
    return spread(iterate(k), v(k))


def C_star() -> Term:
    return bounds.critical_threshold(eta) * variance


def low_steps(k: Term) -> Term:
    """How many of the first k steps were taken at a variance of C* or less."""
    j = variable("j", z3.IntSort())
    return sum_below(k, indicator(rho(j) <= C_star()), index=j)


def in_run(k: Term) -> Term:
    """Iterate k belongs to a run with a threshold C ≥ C*."""
    return z3.And(k >= 0, k <= T, low_steps(k) == 0)


def in_K_2eta(w: Term) -> Term:
    return W(w) >= bounds.least_mass(eta)


def facts() -> Iterator[Fact]:
    yield Assumption("n-positive", n >= 1)
    yield Assumption("eta-range", z3.And(eta >= 0, 2 * eta < 1))
    yield Assumption("variance-nonnegative", variance >= 0)
    yield Assumption("few-bad", count(is_bad(i)) <= eta * N)
    yield Assumption("clean-are-originals", every(z3.Or(is_bad(i), x(u, i) == g(u, i))))
    yield Assumption("bounded-covariance", moments(1 / N, g(u, i) - mu_g(u)).m2 <= variance)  # ②

    yield Assumption("loop-start", every(weight(iterate(0), i) == 1 / N))
    yield Assumption("loop-step", is_step(**step_number(k)), over=(k, T))

    # Only the bounds for unknown σ use the rest.
    yield Assumption("top-eigenvector", z3.Implies(W(iterate(k)) > 0, spread(iterate(k), u) <= rho(k)), over=(k, T + 1))
    yield Assumption("loop-exhausted", z3.Or(z3.Not(in_K_2eta(iterate(T))), rho(T) <= 0))
    yield Assumption("chosen-in-K", z3.And(chosen >= 0, chosen <= T, in_K_2eta(iterate(chosen))))
    yield Assumption("chosen-is-least", z3.Implies(in_K_2eta(iterate(k)), rho(chosen) <= rho(k)), over=(k, T + 1))
