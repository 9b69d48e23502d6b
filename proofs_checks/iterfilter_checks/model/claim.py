"""What a candidate promises. The adversaries and the bounds follow it."""

from dataclasses import dataclass, field, fields
from typing import Any

from gmpy2 import mpq

from iterfilter import bounds, validation
from iterfilter.errors import InvalidParameter
from iterfilter_checks.numerics.interval import Rational, Real, rational, smaller, sum_of_roots_squared

KINDS = ("estimator", "filter", "literal")
_NEARLY = 1 - mpq(1, 2**40)  # a threshold typed as a float is C* although it may be rounded down


def _option(default: Any, kind: type | tuple[str, ...], meaning: str) -> Any:
    return field(default=default, metadata={"kind": kind, "meaning": meaning})


@dataclass(frozen=True, kw_only=True)
class Claim:
    """The default is the full theorem, in float64, for every n, d and η < 1/2."""

    kind: str | None = _option(
        None, KINDS, "how much is demanded; by default filter if steps come back, else estimator"
    )
    threshold: float | None = _option(None, float, "C as a multiple of σ²; by default C* = 2/(1 − 2η)")
    threshold_factor: float | None = _option(None, float, "C as a multiple of C*")
    bound: str = _option("lecture", ("lecture", "sharp"), "sharp: hold it to E♯ ≤ E, as every true filter can be")
    bound_factor: float = _option(1.0, float, "the error is at most this multiple of the bound")
    sigma: str | None = _option(
        None,
        ("known", "unknown", "one"),
        "σ is passed, is not needed, or is taken to be 1; by default as the parameters imply",
    )
    dtype: str = _option("float64", ("float64", "float32"), "the precision of X and of the arithmetic")
    inliers: str = _option("any", ("any", "gaussian"), "gaussian: only N(μ, σ²I) originals, with n ≥ max(200, 20d)")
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
            value, kind = getattr(self, option.name), option.metadata["kind"]
            if value is None and option.default is None:
                continue
            if isinstance(kind, tuple):
                value = getattr(value, "__name__", str(value))  # so that dtype=np.float32 works
                if value not in kind:
                    raise InvalidParameter(f"{option.name} must be one of {', '.join(kind)}, not {value!r}")
            else:
                number = validation.non_negative(option.name, value)
                if kind is int and (number.denominator != 1 or number < 1):
                    raise InvalidParameter(f"{option.name} must be a whole number, at least 1, not {value}")
                value = kind(number)
            object.__setattr__(self, option.name, value)
        self._require_consistency()

    def _require_consistency(self) -> None:
        for quantity in ("eta", "n", "d"):
            least, most = getattr(self, f"min_{quantity}"), getattr(self, f"max_{quantity}")
            if most is not None and least > most:
                raise InvalidParameter(f"min_{quantity}={least} is above max_{quantity}={most}")
        if self.max_eta > 0.5:
            raise InvalidParameter(f"max_eta is a fraction, at most 0.5, not {self.max_eta}")
        if self.threshold is not None and self.threshold_factor is not None:
            raise InvalidParameter("give threshold or threshold_factor, not both")
        if self.sigma == "unknown" and (self.threshold, self.threshold_factor) != (None, None):
            raise InvalidParameter(
                "a threshold is a multiple of σ², but σ is unknown to this candidate. Declare bound_factor instead, "
                "or sigma='one' if the candidate takes σ to be 1."
            )
        if self.sigma == "unknown" and self.bound == "sharp":
            raise InvalidParameter("the sharp bound needs σ, but σ is unknown to this candidate")
        if self.bound_factor < 1:
            raise InvalidParameter(f"bound_factor must be at least 1, not {self.bound_factor}")
        if self.max_magnitude is not None and self.max_magnitude < 100:
            raise InvalidParameter(f"max_magnitude must be at least 100, not {self.max_magnitude}")
        if self.eigen_tolerance >= 1:
            raise InvalidParameter(f"eigen_tolerance must be below 1, not {self.eigen_tolerance}")

    def __repr__(self) -> str:
        return f"Claim({', '.join(f'{name}={value!r}' for name, value in self.declared().items())})"

    def declared(self) -> dict[str, Any]:
        """The options that differ from the default."""
        return {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}

    def threshold_at(self, eta: Rational) -> Rational:
        """C/σ²."""
        critical = bounds.critical_threshold(eta)
        if self.threshold is None:
            return critical if self.threshold_factor is None else critical * rational(self.threshold_factor)
        declared = rational(self.threshold)
        return critical if critical * _NEARLY <= declared < critical else declared

    def bound_squared(self, eta: Rational) -> Real:
        """The square of the error allowed, in units of σ."""
        sharp = self.bound == "sharp"
        if self.sigma == "unknown":
            bound = sum_of_roots_squared(*bounds.unknown_sigma_terms(eta))
            if 3 * eta < 1:
                bound = smaller(bound, sum_of_roots_squared(*bounds.unknown_sigma_k_terms(eta)))
        elif self.threshold_at(eta) > bounds.critical_threshold(eta):
            bound = (bounds.sharp_radius_squared if sharp else bounds.radius_squared)(eta, self.threshold_at(eta), 1)
        else:
            bound = (bounds.sharp_error_bound_squared if sharp else bounds.error_bound_squared)(eta)
        return bound * rational(self.bound_factor) ** 2
