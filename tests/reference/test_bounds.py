"""The constants, against values worked out by hand."""

import math
from fractions import Fraction as F

import pytest

from iterfilter import bounds


@pytest.mark.parametrize(("eta", "E"), [(0.05, 0.598), (0.1, 0.935), (0.3, 3)])
def test_the_error_bound(eta, E):
    assert math.sqrt(bounds.error_bound_squared(eta)) == pytest.approx(E, abs=5e-4)


def test_each_formula_at_one_point():
    eta = F(1, 7)
    assert bounds.critical_threshold(eta) == F(14, 5)
    assert bounds.clean_share(eta, 5, 3) == F(5, 14)
    assert bounds.least_mass(eta) == F(5, 7)
    assert bounds.most_steps(eta, 21) == 6
    assert bounds.main_lemma_terms(F(3, 4), F(1, 9), 5, 11) == (F(20, 27), F(11, 3))
    assert bounds.k_gamma_terms(eta, F(3, 7), 5, 11) == (F(5, 3), F(44, 3))
    assert bounds.radius_squared(eta, 5, 11) == F(32, 5)
    assert bounds.error_bound_squared(eta) == F(38, 25)
    assert bounds.sharp_radius_squared(eta, 5, 11) == F(204, 35)
    assert bounds.sharp_error_bound_squared(eta) == F(6, 5)
    assert bounds.unknown_sigma_terms(eta) == (F(38, 25), F(28, 25))
    assert bounds.unknown_sigma_k_terms(eta) == (F(7, 10), F(3, 4))
    assert bounds.fast_unknown_sigma_terms(eta) == (F(22, 15), F(112, 75))


@pytest.mark.parametrize("eta", [F(k, 200) for k in (1, 10, 30, 49, 50, 51, 56, 66, 80, 99)])
def test_each_case_of_the_fast_methods_proof_is_within_the_bound_for_unknown_sigma(eta):
    def size(*terms):
        return sum(map(math.sqrt, terms))

    in_k = size(*bounds.unknown_sigma_k_terms(eta)) if 3 * eta < 1 else math.inf
    U = min(size(*bounds.unknown_sigma_terms(eta)), in_k)
    assert min(size(*bounds.fast_unknown_sigma_terms(eta)), in_k) <= U
    assert size(bounds.fast_unknown_sigma_terms(eta)[0]) <= U
    assert U / size(bounds.STAGE_MARGIN) + size(*bounds.k_gamma_terms(eta, eta, F(1, bounds.STAGE_MARGIN), 1)) <= U
