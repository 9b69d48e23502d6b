"""Whether a failure comes again in a fresh process: always, on some seeds, or only after other calls."""

from enum import Enum, auto

from iterfilter_checks.files.cases import Case
from iterfilter_checks.oracle.diagnosis.prober import Prober, same_answer
from iterfilter_checks.oracle.trials.examiner import Trial


class Recurs(Enum):
    ALONE = auto()
    BY_CHANCE = auto()  # the candidate has a generator that no seed of ours reaches
    AFTER_OTHERS = auto()
    NOT_AGAIN = auto()
    UNTRIED = auto()  # no call was left


def recurrence(prober: Prober, examples: list[Trial]) -> tuple[Recurs, tuple[Case, ...]]:
    """Also the calls that must come first. `prober.best` becomes the example that recurs."""
    first = prober.afresh(prober.best)
    if first is None or prober.fails(first):
        return Recurs.UNTRIED if first is None else Recurs.ALONE, ()
    # State gives the same series of answers in two fresh processes, and chance does not.
    one = [first, *_repeats(prober)]
    other = [prober.afresh(prober.best), *_repeats(prober)]
    if any(a and b and not same_answer(a, b) for a, b in zip(one, other, strict=True)):
        return Recurs.BY_CHANCE, ()
    for example in [prober.best, *sorted(examples, key=lambda trial: len(trial.earlier))[:2]]:
        if earlier := _calls_needed(prober, example):
            alone = first if example is prober.best else prober.afresh(example)
            prober.best = example
            return (Recurs.ALONE, ()) if prober.fails(alone) else (Recurs.AFTER_OTHERS, earlier)
    # A generator of its own may have given the same answer twice.
    return Recurs.NOT_AGAIN, ()


def _repeats(prober: Prober) -> list[Trial | None]:
    best = prober.best
    return [prober.run(best.instance, best.seed) for _ in range(9 if best.instance.X.size < 50_000 else 0)]


def _calls_needed(prober: Prober, example: Trial) -> tuple[Case, ...]:
    """A short run of the earlier calls after which the example fails, or none."""
    history = example.earlier
    alike = tuple(case for case in history if case.instance.X.shape == example.instance.X.shape)
    as_wide = tuple(case for case in history if case.instance.d == example.instance.d)
    guesses = [
        history[-1:],
        alike[-1:],
        alike[:1],
        as_wide[-1:],
        as_wide[:1],
        alike,
        history[:1],
        history[-16:],
        history,
    ]
    distinct = {tuple(map(id, guess)): guess for guess in guesses if guess}

    def suffices(calls: tuple[Case, ...]) -> bool:
        return prober.fails(prober.afresh(example, calls))

    needed = next(filter(suffices, distinct.values()), ())
    while len(needed) > 1:
        halves = needed[len(needed) // 2 :], needed[: len(needed) // 2]
        if (half := next(filter(suffices, halves), None)) is None:
            break
        needed = half
    # A short run may have done it by chance, and costs little to repeat.
    return needed if len(needed) > 16 or (needed and suffices(needed) and suffices(needed)) else ()
