"""`iterfilter demo`."""

import argparse
import textwrap

import numpy as np

from iterfilter.arithmetic import Array
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.assessment.check_run import check_run
from iterfilter_checks.lemmas import LEMMAS, STATED
from iterfilter_checks.oracle.campaign import check
from iterfilter_checks.oracle.reporting.render import finding_summary


def uncentred_filter(X: Array, eta: float, sigma: float) -> Array:
    """The lecture's loop with one slip: the scores are not centred."""
    w = np.full(len(X), 1 / len(X))
    while True:
        mean: Array = w @ X / w.sum()
        values, vectors = np.linalg.eigh((X - mean).T * w @ (X - mean) / w.sum())
        if values[-1] <= 2 * sigma**2 / (1 - 2 * eta):
            return mean
        tau = (X @ vectors[:, -1]) ** 2
        w = w * (1 - tau / tau[w > 0].max())


def _say(text: str, indent: int) -> None:
    filled = textwrap.fill(text, 80, initial_indent="   ", subsequent_indent=" " * indent, break_on_hyphens=False)
    print(filled.replace("\N{NO-BREAK SPACE}", " "))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The demo takes none."""


def run(args: argparse.Namespace) -> int:
    instance = Recipe(n=200, d=10, f=10, attack="scales", level=10, heading="random", shift=0.1).build()
    verdicts = check_run(instance)
    held = [id for id in LEMMAS if any(verdict.id == id and verdict.outcome.passed for verdict in verdicts)]
    steps = max(verdict.step or 0 for verdict in verdicts)
    plain_error = np.linalg.norm(instance.X.mean(axis=0) - instance.true_mean)
    theorem = next(verdict for verdict in verdicts if verdict.id == "theorem")
    claims = " ".join(f"{'✓' if id in held else '?'}\N{NO-BREAK SPACE}{id} " for id in STATED)
    print(f"1. The reference, on {instance.n} points in {instance.d} dimensions, {instance.f} of them planted.")
    print(f"   Error after {steps} steps: {theorem.lhs:.2f}. Bound: {theorem.rhs:.2f}. Plain mean: {plain_error:.1f}.")
    _say(claims, indent=3)
    print(f"   With the proofs' lines, {len(held)} of {len(LEMMAS)} checks held, {len(verdicts.violations)} failed.")

    print("\n2. A filter with one slip: it scores ⟨v, x⟩², not ⟨v, x − μ_w⟩².", flush=True)
    report = check(uncentred_filter, only=["theorem"], calls=600)
    for finding in report.findings_on("theorem")[:1]:
        for line in finding_summary(finding):
            _say(line, indent=12)
    print("\nNow yours:  iterfilter check mine.py:my_mean")
    return 0 if verdicts.ok and report.findings else 1
