"""The lecture's symbols, and what is assumed of the data.

Slot i, for 0 ≤ i < n, holds an original g_i and the point x_i that we see. They are equal unless the slot is bad.
Vectors appear only through their projections x(u, i) = ⟨u, x_i⟩ on unit vectors u, so d never appears.
Neither `define` nor a Python function can add a fact: both only abbreviate terms.
"""

from collections.abc import Iterator
from typing import NamedTuple

import z3

from iterfilter import bounds

from .kernel.facts import Assumption, Fact
from .kernel.terms import Term, all_below, define, i, reals, root, sum_below, variable

Direction, Weights = z3.DeclareSort("Direction"), z3.DeclareSort("Weights")

# The instance.
n = z3.Int("n")
N = z3.ToReal(n)
eta, variance = z3.Reals("eta variance")  # η and σ²
sigma = root(variance)
is_bad = z3.Function("is_bad", z3.IntSort(), z3.BoolSort())
x = z3.Function("x", Direction, z3.IntSort(), z3.RealSort())
g = z3.Function("g", Direction, z3.IntSort(), z3.RealSort())
weight = z3.Function("weight", Weights, z3.IntSort(), z3.RealSort())
top = z3.Function("top", Weights, Direction)  # a top eigenvector of Σ_w
farthest = z3.Function("farthest", Weights, Direction)  # the direction of μ_w − μ_g

# One call of `robust_mean`. Its loop runs at the threshold C, and computes the iterates 0 to T.
sigma_known, threshold_given = z3.Bools("sigma_known threshold_given")
threshold, C = z3.Reals("threshold C")  # the caller's C/σ², if given, and the C that comes of it
T = z3.Int("T")
iterate = z3.Function("iterate", z3.IntSort(), Weights)
tau_max = z3.Function("tau_max", z3.IntSort(), z3.RealSort())
chosen = z3.Function("chosen", z3.IntSort(), z3.IntSort())  # the iterate to return, if the run ends at this one
accepted = z3.Function("accepted", z3.IntSort(), z3.BoolSort())  # the run may go on from this iterate
raised = z3.Function("raised", z3.IntSort(), z3.BoolSort())  # it ends there with an error

# Variables: a fact holds for all their values. w2 is the lecture's w′, and z is any centre.
w, w2, u, k = variable("w", Weights), variable("w2", Weights), variable("u", Direction), variable("k", z3.IntSort())
later = variable("later", z3.IntSort())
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


# Masses.
in_box = define("in_box", [w], every(z3.And(weight(w, i) >= 0, weight(w, i) <= 1 / N)))
lighter = define("lighter", [w2, w], every(weight(w2, i) <= weight(w, i)))
W = define("W", [w], total(weight(w, i)))
W_c = define("W_c", [w], total(clean(weight(w, i))))
W_b = define("W_b", [w], total(bad(weight(w, i))))
removed_clean = define("removed_clean", [w], total(clean(1 / N - weight(w, i))))
removed_bad = define("removed_bad", [w], total(bad(1 / N - weight(w, i))))
nnz = define("nnz", [w], count(weight(w, i) > 0))

# Along u: ⟨u, μ_g⟩, ⟨u, μ_w⟩, ⟨u, μ_w − μ_g⟩, τ_i, uᵀΣ_w u, and the two parts of Σ w_iτ_i.
mu_g = define("mu_g", [u], total(1 / N * g(u, i)))
mu = define("mu", [w, u], total(weight(w, i) * x(u, i)) / W(w))
error = define("error", [w, u], mu(w, u) - mu_g(u))
tau = define("tau", [w, u, i], (x(u, i) - mu(w, u)) ** 2)
spread = define("spread", [w, u], total(weight(w, i) * tau(w, u, i)) / W(w))
clean_score = define("clean_score", [w, u], total(clean(weight(w, i)) * tau(w, u, i)))
bad_score = define("bad_score", [w, u], total(bad(weight(w, i)) * tau(w, u, i)))

# The two norms: λ = ‖Σ_w‖, and ‖μ_w − μ_g‖².
top_variance = define("top_variance", [w], spread(w, top(w)))
distance_squared = define("distance_squared", [w], error(w, farthest(w)) ** 2)

# t is the largest score on the support of w; and the lecture's update along u takes w to w2.
bounds_scores = define("bounds_scores", [w, u, t], every(z3.Implies(weight(w, i) > 0, tau(w, u, i) <= t)))
at_score = define("at_score", [w, u, t], count(z3.And(weight(w, i) > 0, tau(w, u, i) == t)))
is_tau_max = define("is_tau_max", [w, u, t], z3.And(bounds_scores(w, u, t), at_score(w, u, t) >= 1))
is_update = define("is_update", [w, w2, u, t], every(weight(w2, i) == (1 - tau(w, u, i) / t) * weight(w, i)))
is_step = define("is_step", [w, w2, u, t], z3.And(t > 0, is_tau_max(w, u, t), is_update(w, w2, u, t)))

# How many of the first k iterates have λ ≤ z.
low_iterates = define("low_iterates", [k, z], sum_below(k, indicator(top_variance(iterate(i)) <= z)))
returned = iterate(chosen(T))


def INV(w: Term) -> Term:
    return removed_clean(w) <= removed_bad(w)


def in_K_2eta(w: Term) -> Term:
    return W(w) >= bounds.least_mass(eta)


def C_star() -> Term:
    return bounds.critical_threshold(eta) * variance


def in_run(k: Term) -> Term:
    """Every iterate before k has λ > C*, as in any run with C ≥ C*."""
    return z3.And(k >= 0, k <= T, low_iterates(k, C_star()) == 0)


def step_number(k: Term) -> dict[str, Term]:
    """The values that turn a fact about any step into one about step k."""
    return {"w": iterate(k), "w2": iterate(k + 1), "u": top(iterate(k)), "t": tau_max(k)}


def facts() -> Iterator[Fact]:
    yield Assumption("n-positive", n >= 1)
    yield Assumption("eta-range", z3.And(eta >= 0, 2 * eta < 1))
    yield Assumption("variance-nonnegative", variance >= 0)
    yield Assumption("threshold-nonnegative", threshold >= 0)
    yield Assumption("few-bad", count(is_bad(i)) <= eta * N)
    yield Assumption("clean-are-originals", every(z3.Or(is_bad(i), x(u, i) == g(u, i))))
    yield Assumption("bounded-covariance", moments(1 / N, g(u, i) - mu_g(u)).m2 <= variance)  # ②
    yield Assumption("top-eigenvector", spread(w, u) <= top_variance(w))
    yield Assumption("farthest-direction", error(w, u) ** 2 <= distance_squared(w))
