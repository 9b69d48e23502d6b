"""The exercises, in the order of the notes. The answers are in spec/exercises.md."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from iterfilter import definitions
from iterfilter_checks.study.exercises import marking
from iterfilter_checks.study.exercises.answer import Answer, Wrong


@dataclass(frozen=True)
class Mark:
    passed: bool
    evidence: str

    def __str__(self) -> str:
        return f"{'PASSED' if self.passed else 'NOT YET'}: {self.evidence}"


@dataclass(frozen=True)
class Exercise:
    name: str
    summary: str
    task: str
    signature: str
    marker: Callable[[Answer], str]
    predicts: bool = False

    @property
    def starter(self) -> str:
        """A Python file that holds the task."""
        task = textwrap.fill(self.task, 100, initial_indent="# ", subsequent_indent="# ", break_on_hyphens=False)
        prediction = f'BREAKS = "?"  # one of {", ".join(marking.STEP_CLAIMS)}\n\n' if self.predicts else ""
        return (
            f"{task}\n#\n# Save this as answer.py, fill it in, and run: iterfilter exercise {self.name} answer.py\n"
            f"import numpy as np\n\n{prediction}\ndef {self.signature}:\n    ...\n"
        )

    def mark(self, target: str) -> Mark:
        """`target` is FILE.py, or FILE.py:NAME if the function has another name than in the starter."""
        if target.endswith(".py") or ":" not in target:
            target += ":" + self.signature.partition("(")[0]
        file, _, function = target.rpartition(":")
        try:
            return Mark(True, self.marker(Answer(file, function)))
        except Wrong as wrong:
            return Mark(False, str(wrong))


_ATTACK = (
    "`clean` and `removed` hold the originals that stay and those that you take out, one a row. "
    "Return the one point at which all the bad points go."
)
_PREDICT = "Which claim will the oracle find violated? Put its id in BREAKS."

_IN_ORDER = (
    Exercise(
        "moments",
        "write μ_w and Σ_w",
        "X is an n × d array and w holds n weights, whose sum W falls below 1 as the filter runs. "
        "Return the pair (μ_w, Σ_w).",
        "moments(X, w)",
        partial(marking.part_is_right, "moments"),
    ),
    Exercise(
        "update",
        "write the update",
        "w and tau are arrays of the weights and the scores of all n points, even those already at weight 0. "
        "Return the weights after one step.",
        "update(w, tau)",
        partial(marking.part_is_right, "update"),
    ),
    Exercise(
        "no-centring",
        "remove the centring: which lemma breaks?",
        f"The filter scores row i of X by ⟨v, x_i − μ_w⟩². Return the scores with the centring left out. {_PREDICT}",
        "scores(X, mean, v)",
        partial(
            marking.prediction_is_right, "scores", lambda X, mean, v: definitions.scores(X, np.zeros_like(mean), v)
        ),
        predicts=True,
    ),
    Exercise(
        "stale-maximum",
        "take τ_max over every point: which lemma breaks?",
        f"Write the update with τ_max taken over all n points, even those already at weight 0. {_PREDICT}",
        "update(w, tau)",
        partial(marking.prediction_is_right, "update", lambda w, tau: (1 - tau / tau.max()) * w),
        predicts=True,
    ),
    Exercise(
        "threshold",
        "find the “sufficiently large constant”",
        "Under INV, the clean points' share of the total score is at most α + (1 − α)σ²/(Wλ), where α = W_b/W, and "
        "W_c − W_b ≥ 1 − 2η. Return the least C for which these two facts put that share below 1/2 whenever λ > C.",
        "threshold(eta, sigma)",
        partial(marking.part_is_right, "threshold"),
    ),
    Exercise(
        "unsafe-step",
        "be the adversary: punish a threshold that is too low",
        f"This filter steps while ‖Σ_w‖ > {marking.EAGER_THRESHOLD}σ², which is below C*. The clean points lie in two "
        "equal clusters, the removed ones midway, and η is 0.1 or 0.2. Make the first step remove more clean mass "
        f"than bad. {_ATTACK}",
        "attack(clean, removed, eta, sigma)",
        marking.attack_forces_an_unsafe_step,
    ),
    Exercise(
        "hide",
        "be the adversary: push the error to 90% of the bound",
        "The clean points coincide, and so do the removed ones; η is 0.05 or 0.1. Make the correct filter's error at "
        f"least {marking.HIDDEN_SHARE} E. {_ATTACK}",
        "attack(clean, removed, eta, sigma)",
        marking.attack_nears_the_bound,
    ),
    Exercise(
        "unknown-sigma",
        "write the whole filter, without σ",
        'Write the whole filter for an n × d array X when σ is not given. Return {"mean": ..., "weights": ...}, with '
        "weights that start at 1/n and are never renormalised. They must lie in K_2η and have ‖Σ_w‖ ≤ C* for the true "
        "σ. A run can land exactly on the edge of K_2η, so allow 1e-12 for rounding there.",
        "robust_mean(X, eta)",
        marking.filter_is_right,
    ),
)
EXERCISES = {exercise.name: exercise for exercise in _IN_ORDER}
