"""The simpler estimators are the real ones, and the figure shows what was measured."""

import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.cli import compare, main
from iterfilter_checks.files.figures import write_figure
from iterfilter_checks.study.comparison import contest
from iterfilter_checks.study.comparison.estimators import geometric_median, pruned_mean
from iterfilter_checks.study.comparison.figure import draw
from tests.benchmarks import practical


@pytest.fixture(scope="module")
def results():
    return {d: contest.worst_errors(d) for d in (2, 4, 32)}


@pytest.mark.parametrize(
    ("X", "expected"),
    [
        ([[-1, 0], [1, 0], [0, 5]], [0, 3**-0.5]),  # the Fermat point; the iteration starts off it
        ([[-1, 0], [1, 0], [0, 1e30]], [0, 3**-0.5]),
        ([[0, 0], [1, 0], [0, 1]], [(3 - 3**0.5) / 6] * 2),  # it starts on a row, and must leave it
        ([[2, 2], [2, 2], [2, 2], [9, 0], [0, 7]], [2, 2]),  # it starts on a row, and must stay
    ],
)
def test_geometric_median(X, expected):
    assert geometric_median(np.array(X, dtype=float)) == pytest.approx(expected, abs=1e-7)


def test_pruning_drops_the_rows_farthest_from_the_centre():
    assert pruned_mean(np.array([[0.0], [9], [10], [14], [30]]), np.array([10.0]), 2) == [11]


def test_the_worst_is_the_greatest_error_and_its_recipe_reproduces_it(results):
    everything = [contest.errors(recipe.build()) for recipe in contest.pool(2)]
    for name, worst in results[2].items():
        assert worst.error == max(errors[name] for errors in everything) == contest.errors(worst.recipe.build())[name]


def test_the_filter_is_pushed_near_its_bound_and_no_further(results):
    for worst in results.values():
        assert 0.9 * contest.BOUND < worst["filter"].error <= contest.BOUND


def test_the_others_grow_with_the_dimension(results):
    for name in ("coordinate-wise median", "geometric median", "pruning by norm"):
        assert results[32][name].error > 1.5 * results[4][name].error
    errors = contest.errors(Recipe(contest.N, 256, contest.F, "corners", attack="own-norm").build())
    assert errors.pop("filter") < contest.BOUND < min(errors.values())


def test_the_curves_are_the_results_and_differ_without_colour(results):
    curves = {line.get_label(): line for axes in draw(results).axes for line in axes.lines}
    assert list(curves.pop("proved bound").get_ydata()) == [contest.BOUND] * 2
    for name in results[2]:
        assert curves[name].get_xydata().tolist() == [[d, results[d][name].error] for d in results]
    assert len({line.get_marker() for line in curves.values()}) == 5


def test_the_picture_is_reproducible(results, tmp_path):
    for name in ("one.svg", "two.svg"):
        write_figure(tmp_path / name, draw(results), overwrite=False)
    assert (tmp_path / "one.svg").read_bytes() == (tmp_path / "two.svg").read_bytes()


def test_the_command_writes_either_format(results, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(compare, "worst_errors", results.get)
    for name in ("out.svg", "out.PNG"):
        assert main(["compare", str(tmp_path / name), "--max-d", "4"]) == 0
    assert "geometric median" in "".join(ElementTree.parse(tmp_path / "out.svg").getroot().itertext())
    assert (tmp_path / "out.PNG").read_bytes().startswith(b"\x89PNG")
    assert f"{results[4]['filter'].error:.3g}" in capsys.readouterr().out


@pytest.mark.parametrize(("name", "reason"), [("out.txt", ".svg or .png"), ("absent/out.svg", "no directory")])
def test_a_bad_name_is_refused(name, reason, tmp_path, capsys):
    assert main(["compare", str(tmp_path / name)]) == 2
    assert reason in capsys.readouterr().err


def test_without_matplotlib_the_extra_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert main(["compare", str(tmp_path / "out.svg")]) == 2
    assert "[plot]" in capsys.readouterr().err


def test_the_practical_experiment_in_a_low_dimension():
    d = 20
    instance = practical.sample(d, seed=0)
    assert (instance.n, instance.eta) == (1000 * d, 0.1)
    excess = practical.excess_errors(instance)
    bias = np.linalg.norm(0.05 * (0.5 - 1) + 0.05 * (np.pad([12, -2], (0, d - 2)) - 1))
    assert excess["plain mean"] == pytest.approx(bias - (1 / 900) ** 0.5, abs=0.02)
    assert max(excess["filter, σ = 1"], excess["filter, σ unknown"]) < excess["plain mean"] / 3
