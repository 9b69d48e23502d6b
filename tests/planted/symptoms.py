"""What goes wrong when a candidate runs on a witness, judged in plain NumPy with margins far above rounding."""

import inspect
import math
import signal

import numpy as np

SLACK = 1e-6


class Hang(BaseException):
    pass


def call(function, X, witness, seconds):
    """Run a candidate under a limit on processor time, which a busy machine does not use up."""

    def interrupt(*_):
        raise Hang

    eta, sigma = witness.eta, witness.sigma
    offered = {
        "eta": eta,
        "sigma": sigma,
        "variance": sigma**2,
        "f": witness.f,
        "threshold": 2 / (1 - 2 * eta),
        "seed": 0,
    }
    arguments = {name: offered[name] for name in list(inspect.signature(function).parameters)[1:]}
    handler = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        with np.errstate(all="ignore"):
            return function(X, **arguments)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


def threshold(eta, claim):
    """C over σ²."""
    return claim.get("threshold", claim.get("threshold_factor", 1) * 2 / (1 - 2 * eta))


def error_bound(function, eta, claim):
    """The promised error over σ."""
    C = threshold(eta, claim)
    bound = math.sqrt(2 * eta * (C + 1) / (1 - 2 * eta))
    if not {"sigma", "variance", "threshold"} & set(inspect.signature(function).parameters):
        bound += 2 * math.sqrt(eta) / (1 - 2 * eta)
        if eta < 1 / 3:
            bound = min(bound, (math.sqrt(eta * C) + math.sqrt(3 * eta)) / math.sqrt(1 - 3 * eta))
    return claim.get("bound_factor", 1) * bound


def moments(X, w):
    """The live rows minus μ_w, and Σ_w, both in units of the largest deviation; and that unit."""
    p, rows = w[w > 0] / w.sum(), X[w > 0]
    Y = rows / 4 - rows[p.argmax()] / 4
    Y = Y - p @ Y
    unit = float(np.abs(Y).max()) or 1.0
    Y = Y / unit
    return Y, (p * Y.T) @ Y, 4 * unit


def mass_lost(before, after, witness):
    """The clean and the bad mass removed."""
    lost = before - after
    return np.delete(lost, witness.bad).sum(), lost[witness.bad].sum()


def weight_symptoms(mean, w, witness, claim):
    n = len(w)
    clean, bad = mass_lost(1 / n, w, witness)
    _, covariance, unit = moments(witness.points, w)
    spread = unit * math.sqrt(np.linalg.eigvalsh(covariance)[-1]) / witness.sigma
    return {
        "box": w.min() < 0 or n * w.max() > 1 + SLACK,
        "mean-is-not-weighted-mean": math.dist(mean, (w / w.sum()) @ witness.points) > 1e-3 * witness.sigma,
        "inv": clean > bad + SLACK,
        "stopped-early": spread > math.sqrt(threshold(witness.eta, claim)) + SLACK,
    }


def step_symptoms(w, step, witness, claim):
    after, v = step["weights"], step["direction"] / np.linalg.norm(step["direction"])
    clean, bad = mass_lost(w, after, witness)
    found = {
        "weight-grew": (after > w * (1 + SLACK)).any(),
        "unsafe-step": clean > bad + SLACK,
        "no-progress": np.count_nonzero(after) >= np.count_nonzero(w),
    }
    if claim.get("kind") == "literal":
        Y, covariance, _ = moments(witness.points, w)
        tau = (Y @ v) ** 2
        found["not-top-direction"] = v @ covariance @ v < 0.9 * np.linalg.eigvalsh(covariance)[-1]
        found["not-the-update"] = np.abs(after[w > 0] / w[w > 0] - (1 - tau / tau.max())).max() > 1e-3
    return found


def symptoms(function, witness, claim, seconds=20.0):
    """The names of all that goes wrong."""
    X = witness.points.copy(order="K")
    try:
        output = call(function, X, witness, seconds)
    except Hang:
        return {"hang"}
    except KeyboardInterrupt:
        raise
    except Exception:
        return {"raises"}
    except BaseException:
        return {"panics"}
    if output is None:
        return {"none"}
    output = output if isinstance(output, dict) else {"mean": output}
    mean = np.asarray(output["mean"], dtype=float)
    if mean.shape != X.shape[1:]:
        return {"shape"}
    if not np.isfinite(mean).all():
        return {"not-finite"}
    error = math.dist(mean, witness.originals.mean(axis=0)) / witness.sigma
    checks = [
        {
            "mutates": not np.array_equal(X, witness.points),
            "error": error > 1.01 * error_bound(function, witness.eta, claim) + 1e-3,
        }
    ]
    if "weights" in output:
        checks.append(weight_symptoms(mean, output["weights"], witness, claim))
    w = np.full(len(X), 1 / len(X))
    for step in output.get("steps", ()):
        checks.append(step_symptoms(w, step, witness, claim))
        w = step["weights"]
    return {name for check in checks for name, found in check.items() if found}
