"""Change the code, and see that Coq refuses each wrong version and accepts each harmless one.

python -m tests.benchmarks.coq_mutation
"""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from iterfilter import algorithm, bounds, definitions, fast, problem
from iterfilter_checks.proofs.coq import sources
from iterfilter_checks.proofs.coq.generation import MATHEMATICS
from iterfilter_checks.proofs.coq.workspace import Workspace
from iterfilter_checks.proofs.kernel.terms import ProofError
from tests.benchmarks.proof_mutation import edited

UPDATE = "(1 - tau / tau_max) * w"

WRONG = [
    (algorithm, UPDATE, "(tau / tau_max) * w"),
    (algorithm, UPDATE, "(1 - tau / tau_max) ** 2 * w"),
    (algorithm, "tau[w > 0].max()", "tau.max()"),
    (algorithm, "tau[w > 0]", "tau[w >= 0]"),
    (algorithm, "top_eigenvalue > C", "top_eigenvalue >= C"),
    (algorithm, "top_eigenvalue > C", "top_eigenvalue > 2 * C"),
    (algorithm, "top_eigenvalue < chosen", "top_eigenvalue > chosen"),
    (problem, "self.sigma**2", "self.sigma"),
    (definitions, "w @ X / w.sum()", "w @ X"),
    (definitions, "@ centred / w.sum()", "@ centred"),
    (definitions, "(X - mu_w) @ v", "X @ v"),
    (fast, "cap(w, tau, 2 * clean_score)", "cap(w, tau, clean_score)"),
    (fast, "(p - median(p)) ** 2", "(p + median(p)) ** 2"),
    (fast, "tau.clip(max=t) / t", "tau / t"),
    (bounds, "return 2 / (1 - 2 * eta)", "return 2 / (1 - eta)"),
    (bounds, "return eta + (1 - 2 * eta) * C", "return (1 - 2 * eta) * C"),
    (bounds, "return 1 - 2 * eta", "return 1 - eta"),
    (bounds, "return 2 * eta * n", "return eta * n"),
    (bounds, "return W_b * lam / W_c", "return W_b * lam"),
    (bounds, "(1 - gamma - eta, eta,", "(1 - gamma, eta,"),
    (bounds, "2 * eta * (lam + variance) /", "eta * (lam + variance) /"),
    (bounds, "(3 - 2 * eta)", "(2 - 2 * eta)"),
    (bounds, "(lam + variance / (1 - 2 * eta))", "(lam + variance)"),
    (bounds, "return 6 * eta", "return 5 * eta"),
    (bounds, "return 3 * eta", "return 2 * eta"),
    (bounds, "4 * eta / (1 - 2 * eta) ** 2", "eta / (1 - 2 * eta) ** 2"),
    (bounds, "k_gamma_terms(eta, 2 * eta,", "k_gamma_terms(eta, eta,"),
]

# The edits of one entry are made together.
SAME_LOOP = [
    (algorithm, UPDATE, "w * (tau_max - tau) / tau_max"),
    (definitions, "w @ X / w.sum()", "(w / w.sum()) @ X"),
]
HARMLESS = [
    SAME_LOOP,
    [
        (algorithm, "now.top_eigenvalue > C", "now.top_eigenvalue - C > 0"),
        (definitions, "(X - mu_w) @ v", "(mu_w - X) @ v"),
        (bounds, "return 2 / (1 - 2 * eta)", "return 4 / (2 - 4 * eta)"),
    ],
    [
        (algorithm, "tau[w > 0]", "tau[w != 0]"),
        (bounds, "return 6 * eta / (1 - 2 * eta)", "return 3 / (1 - 2 * eta) - 3"),
        (fast, "(1 - tau.clip(max=t) / t) * w", "w - w * tau.clip(max=t) / t"),
    ],
    [
        (bounds, "variance * (1 - W_c) / W_c", "variance * (1 / W_c - 1)"),
        (fast, "(p - median(p)) ** 2", "(median(p) - p) ** 2"),
    ],
    [(bounds, "eta + (1 - 2 * eta) * C / (2 * lam)", "(2 * eta * lam + (1 - 2 * eta) * C) / (2 * lam)")],
]


def refusal(workspace, edits, last="Checked"):
    """Why the changed code is not proved, or None. The workspace must hold the compiled mathematics."""
    try:
        with ExitStack() as stack:
            for edit in edits:
                stack.enter_context(edited(*edit))
            files = sources().files
        names = list(files)
        workspace.compile({name: files[name] for name in names[len(MATHEMATICS) : names.index(last) + 1]})
    except ProofError as error:
        return str(error)
    return None


def main():
    surprises = 0
    with tempfile.TemporaryDirectory() as directory:
        workspace = Workspace(Path(directory), 86_400)
        workspace.compile(sources().files)
        for edits, wrong in [*(([edit], True) for edit in WRONG), *((edits, False) for edits in HARMLESS)]:
            why = refusal(workspace, edits)
            as_expected = (why is not None) == wrong
            surprises += not as_expected
            verdict = "proved" if why is None else why.splitlines()[0]
            print(
                f"{'ok' if as_expected else 'SURPRISE':9}{'; '.join(new for *_, new in edits)}: {verdict}", flush=True
            )
    print(f"{len(WRONG)} wrong versions, {len(HARMLESS)} harmless ones, {surprises} surprises")
    return bool(surprises)


if __name__ == "__main__":
    sys.exit(main())
