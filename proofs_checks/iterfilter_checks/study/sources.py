"""Experiments from a name, a saved case or a seeded adversary, and with a student's own η or threshold."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from iterfilter import validation
from iterfilter.errors import InvalidParameter, TooLarge
from iterfilter_checks.adversaries.attacks import ATTACKS
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.adversaries.values import Values
from iterfilter_checks.assessment.check_run import require_known
from iterfilter_checks.files.cases import Case
from iterfilter_checks.model.claim import Claim
from iterfilter_checks.study.examples import EXAMPLES
from iterfilter_checks.study.experiment import Experiment, too_large
from iterfilter_checks.text.printable import printable

_ATTACK_LEVEL = 4.0  # the variance that an adversary aims for, as a multiple of C*: enough to make the filter work


def case_path(name: str) -> Path | None:
    """The file that this names, unless it is an example."""
    return Path(name) if name not in EXAMPLES and (Path(name).suffix or Path(name).exists()) else None


def example(name: str) -> Experiment:
    require_known("example", [name], EXAMPLES)
    return EXAMPLES[name]


def case_name(path: Path) -> str:
    return f"The case {printable(path.name.encode(errors='replace').decode())}"


def saved(case: Case, name: str) -> Experiment:
    return Experiment(
        "The reference on the same points" if case.check or case.failure else name,
        "This is the reference's run, in float64, with the case's σ and threshold; `iterfilter replay` judges a "
        "candidate's own.",
        case.instance,
        Claim(threshold=case.claim.threshold, threshold_factor=case.claim.threshold_factor),
    )


def adversary(attack: str, n: int = 100, d: int = 2, eta: Fraction = Fraction(1, 10), seed: int = 0) -> Experiment:
    """Gaussian originals, of which the attack replaces ⌊ηn⌋."""
    require_known("adversary", [attack], ATTACKS)
    if n < 1 or d < 1 or seed < 0:
        raise InvalidParameter(f"n and d must be at least 1 and the seed at least 0, not {n}, {d} and {seed}")
    if reason := too_large(n, d):
        raise TooLarge(reason)
    f = int(validation.eta(eta) * n)
    recipe = Recipe(
        n,
        d,
        f,
        attack=attack,
        level=_ATTACK_LEVEL,
        values=Values.EXTREME if attack == "extreme" else Values.REAL,
        seed=seed,
    )
    story = f"Gaussian originals from seed {seed}; the adversary replaces the {f:,} that lie farthest against its pull."
    return Experiment(f"The adversary “{attack}”", story, recipe.build(), told_eta=eta)


def varied(experiment: Experiment, eta: Fraction | None, threshold: Fraction | None) -> Experiment:
    """The same points, with the filter told another η or another C/σ²."""
    changes = []
    if eta is not None:
        experiment = replace(experiment, told_eta=validation.eta(eta))
        changes.append(f"η = {float(eta):g}")
    if threshold is not None:
        experiment = replace(experiment, claim=Claim(threshold=threshold))  # type: ignore[arg-type]
        changes.append(f"C = {float(threshold):g}σ²")
    if not changes:
        return experiment
    # The story tells what happens in the unchanged run.
    story = f"The points of “{experiment.title}”, with the filter told {' and '.join(changes)}."
    return replace(experiment, title=f"What if {' and '.join(changes)}?", story=story, lesson=None)
