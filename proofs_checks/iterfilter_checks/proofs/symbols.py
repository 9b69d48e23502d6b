"""The lecture's symbols.

Slot i, for 0 ≤ i < n, holds an original g_i and the point x_i that we see. They are equal unless the slot is bad.
Vectors appear only through their projections x(u, i) = ⟨u, x_i⟩ on unit vectors u, so d does not matter.
Neither `define` nor a Python function can add a fact: both only abbreviate terms.
"""

from typing import NamedTuple

import z3

from iterfilter import bounds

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

# One call of `robust_mean`. Its loop runs at the threshold C, and computes the iterates 0 to T.
sigma_known, threshold_given = z3.Bools("sigma_known threshold_given")
threshold, C = z3.Reals("threshold C")  # the caller's C/σ², if given, and the C that comes of it
claimed = z3.Real("claimed")  # C/σ², as the checks work it out from the same arguments
T = z3.Int("T")
iterate = z3.Function("iterate", z3.IntSort(), Weights)
tau_max = z3.Function("tau_max", z3.IntSort(), z3.RealSort())
chosen = z3.Function("chosen", z3.IntSort(), z3.IntSort())  # the iterate to return, if the run ends at this one
accepted = z3.Function("accepted", z3.IntSort(), z3.BoolSort())  # the run may go on from this iterate
raised = z3.Function("raised", z3.IntSort(), z3.BoolSort())  # it ends there with an error

# Variables: a fact holds for all their values. w2 is the lecture's w′, and z is any centre.
w, w2, u, k = variable("w", Weights), variable("w2", Weights), variable("u", Direction), variable("k", z3.IntSort())
later = variable("later", z3.IntSort())
best = variable("best", Weights)  # the iterate that a run would return so far
t, z, lam, median = reals("t z lam median")

# Coordinates, for the tie to definitions.py alone: entry j of x_i, of a vector v, and of a centre.
d, j, j2 = z3.Ints("d j j2")
coordinate = z3.Function("coordinate", z3.IntSort(), z3.IntSort(), z3.RealSort())
v, centre = (z3.Function(name, z3.IntSort(), z3.RealSort()) for name in ("v", "centre"))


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


class Norm(NamedTuple):
    """`value` is the largest that `along` gets over all u, which it does at `direction`."""

    value: Term
    along: Term
    direction: Term


NORMS: list[Norm] = []


def norm(name: str, direction_name: str, parameters: list[Term], along: Term) -> tuple[Term, Term]:
    """The functions that give a norm, and the direction that attains it."""
    direction = z3.Function(direction_name, *(each.sort() for each in parameters), Direction)
    value = define(name, parameters, z3.substitute(along, (u, direction(*parameters))))
    NORMS.append(Norm(value(*parameters), along, direction(*parameters)))
    return value, direction


# Masses and counts.
in_box = define("in_box", [w], every(z3.And(weight(w, i) >= 0, weight(w, i) <= 1 / N)))
lighter = define("lighter", [w2, w], every(weight(w2, i) <= weight(w, i)))
W = define("W", [w], total(weight(w, i)))
W_c = define("W_c", [w], total(clean(weight(w, i))))
W_b = define("W_b", [w], total(bad(weight(w, i))))
removed_clean = define("removed_clean", [w], total(clean(1 / N - weight(w, i))))
removed_bad = define("removed_bad", [w], total(bad(1 / N - weight(w, i))))
bad_mass = define("bad_mass", [], total(bad(1 / N)))
clean_mass = define("clean_mass", [], total(clean(1 / N)))
nnz = define("nnz", [w], count(weight(w, i) > 0))
clean_zeroed = define("clean_zeroed", [w], total(clean(indicator(weight(w, i) == 0))))
bad_zeroed = define("bad_zeroed", [w], total(bad(indicator(weight(w, i) == 0))))

# Means along u: of the originals, of w, of its clean part, and of the set S of clean points.
mu_g = define("mu_g", [u], total(1 / N * g(u, i)))
mu = define("mu", [w, u], total(weight(w, i) * x(u, i)) / W(w))
m_c = define("m_c", [w, u], total(clean(weight(w, i)) * x(u, i)) / W_c(w))
x_S = define("x_S", [u], total(clean(1 / N) * x(u, i)) / clean_mass())
error = define("error", [w, u], mu(w, u) - mu_g(u))

# Scores and variances along u: τ_i, uᵀΣ_w u, uᵀΣ_g u, uᵀΣ_S u, and the two parts of Σ w_iτ_i.
tau = define("tau", [w, u, i], (x(u, i) - mu(w, u)) ** 2)
spread = define("spread", [w, u], total(weight(w, i) * tau(w, u, i)) / W(w))
originals_spread = define("originals_spread", [u], moments(1 / N, g(u, i) - mu_g(u)).m2)
clean_spread = define("clean_spread", [u], moments(clean(1 / N), x(u, i) - x_S(u)).m2 / clean_mass())
clean_score = define("clean_score", [w, u], total(clean(weight(w, i)) * tau(w, u, i)))
bad_score = define("bad_score", [w, u], total(bad(weight(w, i)) * tau(w, u, i)))

# The norms ‖Σ_w‖, ‖Σ_g‖ and ‖Σ_S‖; then ‖μ_w − μ_g‖², and the other squared distances.
top_variance, top = norm("top_variance", "top", [w], spread(w, u))
originals_top_variance, _ = norm("originals_top_variance", "top_g", [], originals_spread(u))
clean_top_variance, _ = norm("clean_top_variance", "top_S", [], clean_spread(u))
distance_squared, farthest = norm("distance_squared", "farthest", [w], error(w, u) ** 2)
m_c_to_mu_w_squared, m_c_to_mu_w = norm("m_c_to_mu_w_squared", "m_c_to_mu_w", [w], (m_c(w, u) - mu(w, u)) ** 2)
m_c_to_mu_g_squared, m_c_to_mu_g = norm("m_c_to_mu_g_squared", "m_c_to_mu_g", [w], (m_c(w, u) - mu_g(u)) ** 2)
m_c_to_x_S_squared, m_c_to_x_S = norm("m_c_to_x_S_squared", "m_c_to_x_S", [w], (m_c(w, u) - x_S(u)) ** 2)
mu_w_to_x_S_squared, mu_w_to_x_S = norm("mu_w_to_x_S_squared", "mu_w_to_x_S", [w], (mu(w, u) - x_S(u)) ** 2)
ASSUMPTION_2 = originals_top_variance() <= variance

# t is the largest score on the support of w; and the lecture's update along u takes w to w2.
factor = 1 - tau(w, u, i) / t
bounds_scores = define("bounds_scores", [w, u, t], every(z3.Implies(weight(w, i) > 0, tau(w, u, i) <= t)))
at_score = define("at_score", [w, u, t], count(z3.And(weight(w, i) > 0, tau(w, u, i) == t)))
is_tau_max = define("is_tau_max", [w, u, t], z3.And(bounds_scores(w, u, t), at_score(w, u, t) >= 1))
is_update = define("is_update", [w, w2, u, t], every(weight(w2, i) == factor * weight(w, i)))
is_step = define("is_step", [w, w2, u, t], z3.And(t > 0, is_tau_max(w, u, t), is_update(w, w2, u, t)))
clean_loss = define("clean_loss", [w, u, t], total(clean(weight(w, i) - factor * weight(w, i))))
bad_loss = define("bad_loss", [w, u, t], total(bad(weight(w, i) - factor * weight(w, i))))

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
