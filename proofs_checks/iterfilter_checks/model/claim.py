"""What a candidate promises. The adversaries and the bounds follow it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import cached_property
from typing import Any

from gmpy2 import mpq

from iterfilter import bounds, validation
from iterfilter.errors import InvalidParameter
from iterfilter_checks.model.formula import Formula, Undefined
from iterfilter_checks.model.instance import Instance
from iterfilter_checks.model.output import Depth, Ranked
from iterfilter_checks.numerics.cloud import Tier
from iterfilter_checks.numerics.interval import (
    Operand,
    Rational,
    Real,
    lower,
    rational,
    smaller,
    sqrt,
    square,
    sum_of_roots_squared,
)

_SIZES = ("n", "f", "d", "eta")


class Kind(Ranked):
    ESTIMATOR = "estimator"
    FILTER = "filter"
    LITERAL = "literal"

    @property
    def owes(self) -> Depth:
        """What a candidate of this kind must return on every case."""
        return list(Depth)[self.rank]


class Sigma(StrEnum):
    KNOWN = "known"
    UNKNOWN = "unknown"
    ONE = "one"


class Bound(StrEnum):
    LECTURE = "lecture"
    SHARP = "sharp"


class Spread(StrEnum):
    TRACE = "trace"
    SPECTRAL = "spectral"


class Dtype(StrEnum):
    FLOAT64 = "float64"
    FLOAT32 = "float32"


class Inliers(StrEnum):
    ANY = "any"
    GAUSSIAN = "gaussian"


def _option(default: Any, kind: type, meaning: str) -> Any:
    return field(default=default, metadata={"kind": kind, "meaning": meaning})


@dataclass(frozen=True, kw_only=True)
class Claim:
    """The default is the full theorem, in float64, for every n, d and η < 1/2. An enum may be given as its text."""

    kind: Kind | str | None = _option(
        None, Kind, "how much is demanded; by default filter if steps come back, else estimator"
    )
    threshold: float | None = _option(None, float, "C as a multiple of σ²; by default C* = 2/(1 − 2η)")
    threshold_factor: float | None = _option(None, float, "C as a multiple of C*")
    bound: Bound | str = _option(
        Bound.LECTURE, Formula, 'lecture (E), sharp (E♯), or a formula in sigma, eta, n, f and d: "3*sigma*sqrt(eta)"'
    )
    bound_factor: float = _option(1.0, float, "the error is at most this multiple of the bound")
    kappa: float | str | Callable[..., float] | None = _option(
        None, Formula, '(f, κ)-robustness instead, with κ a number or a formula in n, f, d and eta: "6*f/(n-2*f)"'
    )
    spread: Spread | str | None = _option(None, Spread, "what κ multiplies: trace Σ_S (the default), or ‖Σ_S‖")
    failure_probability: float = _option(0.0, float, "on any one input, at most this share of seeds break the bound")
    non_finite: bool = _option(False, bool, "bad rows may hold NaN or ±Inf")
    sigma: Sigma | str | None = _option(
        None, Sigma, "σ is passed, is not needed, or is taken to be 1; by default as the parameters imply"
    )
    dtype: Dtype | str = _option(Dtype.FLOAT64, Dtype, "the precision of X and of the arithmetic")
    inliers: Inliers | str = _option(Inliers.ANY, Inliers, "gaussian: only N(μ, σ²I) originals, with n ≥ max(200, 20d)")
    min_eta: float = _option(0.0, float, "the least η")
    max_eta: float = _option(0.5, float, "the greatest η")
    min_n: int = _option(1, int, "the fewest points")
    max_n: int | None = _option(None, int, "the most points")
    min_d: int = _option(1, int, "the lowest dimension")
    max_d: int | None = _option(None, int, "the highest dimension")
    max_magnitude: float | None = _option(None, float, "every |x| is at most this, and σ at least its reciprocal")
    eigen_tolerance: float = _option(
        0.0, float, "for kind literal: a direction may lack this share of the top variance"
    )

    def __post_init__(self) -> None:
        for option in fields(self):
            value = getattr(self, option.name)
            if value is not None or option.default is not None:
                object.__setattr__(self, option.name, _validated(option.name, option.metadata["kind"], value))
        self._require_ranges()
        self._require_one_promise()

    def _require_ranges(self) -> None:
        for quantity in ("eta", "n", "d"):
            least, most = getattr(self, f"min_{quantity}"), getattr(self, f"max_{quantity}")
            if most is not None and least > most:
                raise InvalidParameter(f"min_{quantity}={least} is above max_{quantity}={most}")
        if self.max_eta > 0.5:
            raise InvalidParameter(f"max_eta is a fraction, at most 0.5, not {self.max_eta}")
        if self.bound_factor < 1:
            raise InvalidParameter(f"bound_factor must be at least 1, not {self.bound_factor}")
        if self.max_magnitude is not None and self.max_magnitude < 100:
            raise InvalidParameter(f"max_magnitude must be at least 100, not {self.max_magnitude}")
        if self.eigen_tolerance >= 1:
            raise InvalidParameter(f"eigen_tolerance must be below 1, not {self.eigen_tolerance}")
        if self.failure_probability > 0.5:
            raise InvalidParameter(f"failure_probability must be at most 0.5, not {self.failure_probability}")

    def _require_one_promise(self) -> None:
        if self.threshold is not None and self.threshold_factor is not None:
            raise InvalidParameter("give threshold or threshold_factor, not both")
        if self.sigma is Sigma.UNKNOWN and self.has_threshold:
            raise InvalidParameter(
                "a threshold is a multiple of σ², but σ is unknown to this candidate. Declare bound_factor instead, "
                "or sigma='one' if the candidate takes σ to be 1."
            )
        if self.sigma is Sigma.UNKNOWN and self.bound is Bound.SHARP:
            raise InvalidParameter("the sharp bound needs σ, but σ is unknown to this candidate")
        if self.kappa is None and self.spread is not None:
            raise InvalidParameter("spread says what κ multiplies, so it needs kappa")
        if self.kappa is not None and self.bound is not Bound.LECTURE:
            raise InvalidParameter("give kappa or bound, not both")
        if self.kappa is not None and (self.sigma is Sigma.ONE or self.inliers is Inliers.GAUSSIAN):
            raise InvalidParameter("κ speaks of every set of n − f rows, so it cannot assume their σ or their law")
        if self._formula and self.kappa is None and "sigma" not in self._formula.names and self.sigma is not Sigma.ONE:
            raise InvalidParameter(
                f"bound must be lecture, sharp or a formula that scales with sigma, such as sigma*({self.bound})"
            )

    def __repr__(self) -> str:
        def shown(value: object) -> str:
            return getattr(value, "__name__", "...") if callable(value) else repr(value)

        return f"Claim({', '.join(f'{name}={shown(value)}' for name, value in self.declared().items())})"

    def __getstate__(self) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self)}

    def declared(self) -> dict[str, Any]:
        """The options that differ from the default."""
        differing = {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}
        return {name: str(value) if isinstance(value, StrEnum) else value for name, value in differing.items()}

    def flags(self) -> list[str]:
        """The same claim, as arguments of `iterfilter check`."""
        pairs = ((f"--{name.replace('_', '-')}", value) for name, value in self.declared().items())
        return [word for flag, value in pairs for word in ([flag] if value is True else [flag, str(value)])]

    @property
    def has_threshold(self) -> bool:
        return self.threshold is not None or self.threshold_factor is not None

    @property
    def in_own_terms(self) -> bool:
        """Whether the bound on the error is the user's, not the theorem's."""
        return self.kappa is not None or not isinstance(self.bound, Bound)

    def threshold_at(self, eta: Rational) -> Rational:
        """C/σ²."""
        critical: Rational = bounds.critical_threshold(eta)
        if self.threshold is None:
            return critical if self.threshold_factor is None else critical * rational(self.threshold_factor)
        declared = rational(self.threshold)
        return critical if critical * mpq(bounds.NEARLY) <= declared < critical else declared

    def bound_squared(self, eta: Rational) -> Real:
        """The square of the theorem's bound under this claim, in units of σ."""
        bound: Real
        sharp = self.bound is Bound.SHARP
        if self.sigma is Sigma.UNKNOWN:
            bound = sum_of_roots_squared(*bounds.unknown_sigma_terms(eta))
            if 3 * eta < 1:
                bound = smaller(bound, sum_of_roots_squared(*bounds.unknown_sigma_k_terms(eta)))
        elif self.threshold_at(eta) > bounds.critical_threshold(eta):
            bound = (bounds.sharp_radius_squared if sharp else bounds.radius_squared)(eta, self.threshold_at(eta), 1)
        else:
            bound = (bounds.sharp_error_bound_squared if sharp else bounds.error_bound_squared)(eta)
        return bound * rational(self.bound_factor) ** 2

    def allowed_squared(self, instance: Instance, tier: Tier = Tier.FLOAT) -> Real:
        """The square of the error allowed on this instance. Raises Undefined where a formula has no value."""
        if self.kappa is None:
            return self.allowed_at(instance.n, instance.f, instance.d, instance.variance)
        spread = instance.clean_variance if self.spread is Spread.SPECTRAL else instance.clean_trace
        return self.allowed_at(instance.n, instance.f, instance.d, spread(tier))

    def allowed_at(self, n: int, f: int, d: int, spread: Operand) -> Real:
        """The same from the sizes. `spread` is σ² or, under κ, what κ multiplies."""
        if not self.in_own_terms:
            return self.bound_squared(mpq(f, n)) * spread
        value = self._own_value(n, f, d, spread)
        return (square(value) if self.kappa is None else value * spread) * rational(self.bound_factor) ** 2

    def _own_value(self, n: int, f: int, d: int, variance: Operand) -> Real:
        if callable(self.kappa):
            sizes = {"n": n, "f": f, "d": d, "eta": f / n}
            try:
                returned = self.kappa(**{name: sizes[name] for name in _sizes_wanted(self.kappa)})
            except (ArithmeticError, ValueError):
                raise Undefined from None
            if isinstance(returned, complex) or not 0 <= returned < float("inf"):
                raise Undefined
            return rational(returned) * (1 + mpq(1, 2**48))  # the function's own rounding is not the candidate's fault
        if self._formula is None:
            return mpq(repr(self.kappa))
        value = self._formula({"n": mpq(n), "f": mpq(f), "d": mpq(d), "eta": mpq(f, n), "sigma": sqrt(variance)})
        if lower(value) < 0:
            raise Undefined
        return value

    @cached_property
    def _formula(self) -> Formula | None:
        if isinstance(self.kappa, str):
            return Formula(self.kappa, _SIZES)
        return None if isinstance(self.bound, Bound) else Formula(self.bound, ("sigma", *_SIZES))


def _validated(name: str, kind: type, value: Any) -> Any:
    if issubclass(kind, StrEnum):
        text = getattr(value, "__name__", str(value))  # so that dtype=np.float32 works
        if text not in list(kind):
            raise InvalidParameter(f"{name} must be one of {', '.join(kind)}, not {text!r}")
        return kind(text)
    if name == "bound":
        return Bound(value) if value in list(Bound) else str(value)
    if kind is bool:
        if value not in (True, False):
            raise InvalidParameter(f"{name} must be True or False, not {value!r}")
        return bool(value)
    if name == "kappa" and callable(value):
        _sizes_wanted(value)
    if name == "kappa" and (isinstance(value, str) or callable(value)):
        return value
    number = validation.non_negative(name, value)
    if kind is int and (number.denominator != 1 or number < 1):
        raise InvalidParameter(f"{name} must be a whole number, at least 1, not {value}")
    return int(number) if kind is int else float(number)


def _sizes_wanted(kappa: Callable[..., float]) -> list[str]:
    parameters = inspect.signature(kappa).parameters.values()
    if any(p.kind is p.VAR_KEYWORD for p in parameters):
        return list(_SIZES)
    if unknown := [p.name for p in parameters if p.name not in _SIZES and p.default is p.empty]:
        raise InvalidParameter(f"kappa may take n, f, d and eta, by those names, but not {', '.join(unknown)}")
    return [p.name for p in parameters if p.name in _SIZES]
