"""A walk as text for the terminal."""

import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator

from iterfilter.errors import InvalidParameter
from iterfilter_checks.adversaries.attacks import ATTACKS
from iterfilter_checks.checking.lemma import Scope
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.numerics.interval import Real, show
from iterfilter_checks.study import outline, wording
from iterfilter_checks.study.examples import EXAMPLES
from iterfilter_checks.study.failure import SavedFailure
from iterfilter_checks.study.symbols import SYMBOLS
from iterfilter_checks.study.walkthrough import Line, Moment, Standing, Walkthrough
from iterfilter_checks.text.tables import padded, text_table

MAX_DETAILED_STEPS = 4
MAX_TABLE_ROWS = 12
_WIDTH = min(110, shutil.get_terminal_size().columns) if sys.stdout.isatty() else 110


def run_text(walk: Walkthrough, step: int | None = None) -> str:
    """The whole run, or one step of it."""
    parts = [_heading(walk)]
    if step is not None:
        parts.append(_moment(walk, step))
    elif walk.steps <= MAX_DETAILED_STEPS:
        parts += [_moment(walk, k) for k in range(walk.steps + 1)]
    else:
        shown = sorted({1, walk.steps, *[line.k for line in walk.failures.values()][:1]})
        parts.append(_wrap(f"The run is long, so only steps {', '.join(map(str, shown))} follow; --step K shows any."))
        parts += [*(_moment(walk, k) for k in shown), _tally(walk)]
    if step is None and walk.steps:
        parts.append(_overview(walk))
    lesson = walk.experiment.lesson or next(iter(walk.failures), "main-lemma")
    advice = f"Add --claim {lesson} to open that claim, or --html run.html to see the run."
    return "\n\n".join([*parts, ending(walk), advice])


def failure_text(saved: SavedFailure) -> str:
    facts = [_wrap(text, " " * 15, f"  {heading}".ljust(15)) for heading, text in saved.facts]
    return "\n\n".join([_wrap(f"{saved.name}: {saved.headline}"), "\n".join(facts), _table(saved.table)])


def proof_text(walk: Walkthrough, id: str, k: int) -> str:
    """The lemma `id`, or that in whose proof it is a line, with the numbers of moment k."""
    lemma, moment = walk.lemmas[outline.home_of(id)], walk.opened(k)
    given = wording.premises(lemma)
    parts = [_heading(walk), _wrap(f"{wording.name(lemma)}: {lemma.statement}{f'. Given: {given}.' * bool(given)}")]
    if lemma.id not in moment.lines:
        return "\n\n".join([*parts, f"This run takes no step, so {lemma.id} has nothing to speak of.", ending(walk)])

    of_step = lemma.scope is Scope.STEP
    values = moment.before if of_step else moment.after
    parts.append(f"In step {k}, before its update:" if of_step else f"After step {k}:" if k else "At the start:")
    named = {
        name: f"{name} = {wording.figure(values[name])}" if name in values else name
        for name in outline.symbols_of(lemma)
    }
    width = max(map(len, named.values()), default=0) + 4
    parts.append(
        "\n".join(_wrap(SYMBOLS[name].meaning, " " * width, padded(f"  {text}", width)) for name, text in named.items())
    )
    for argument in outline.arguments(lemma):
        cited = ((moment.earlier if earlier else moment.lines).get(line) for line, earlier in argument.lines)
        parts.append(f"{argument.title}.")
        for number, line in enumerate(filter(None, cited), 1):
            parts.append(_proof_line(line, f"{'▶' if line.lemma.id == id != lemma.id else ' '} {number}."))
        parts.append(_proof_line(moment.lines[argument.end], "  So" if argument.shortfall else "  ∎"))
        parts.append(_wrap(argument.shortfall))
    return "\n\n".join([*filter(None, parts), ending(walk)])


def moment_for(walk: Walkthrough, id: str | None, asked: int | None) -> int:
    """The moment asked for, if it exists; by default where the claim first fails, or else first speaks."""
    scope = walk.lemmas[outline.home_of(id)].scope if id else Scope.ITERATE
    if asked is None:
        if id is None:
            return next((line.k for line in walk.failures.values()), min(1, walk.steps))
        history = [line for line in walk.history(outline.home_of(id)) if line.k or line.standing is Standing.FAILS]
        ranked = sorted(
            history, key=lambda line: (line.standing is not Standing.FAILS, line.standing is Standing.SILENT)
        )
        return ranked[0].k if ranked else walk.steps
    first = {Scope.ITERATE: 0, Scope.STEP: min(1, walk.steps), Scope.RESULT: walk.steps}[scope]
    if not first <= asked <= walk.steps:
        subject = f"for {id}, " if id else ""
        span = f"from {first} to {walk.steps}" if first < walk.steps else str(first)
        raise InvalidParameter(f"{subject}--step must be {span} in this run, not {asked}")
    return asked


def catalogue() -> str:
    examples = [("example", "what it shows"), *((name, example.title) for name, example in EXAMPLES.items())]
    claims = [("--claim", "in the lecture"), *((id, lemma.place.name) for id, lemma in LEMMAS.items())]
    return f"{text_table(examples)}\n\n{_wrap('--adversary: ' + ', '.join(ATTACKS))}\n\n{text_table(claims)}"


def _wrap(text: str, indent: str = "", first: str | None = None) -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=first or indent, subsequent_indent=indent, break_on_hyphens=False
    ).replace("\N{NO-BREAK SPACE}", " ")


def _listed(values: Iterable[tuple[str, str]]) -> str:
    return wording.unbroken(", ".join(f"{name} = {value}" for name, value in values))


def _equations(symbols: dict[str, Real]) -> str:
    return _listed((name, wording.figure(value)) for name, value in symbols.items())


def _table(rows: Iterable[tuple[str, ...]]) -> str:
    return textwrap.indent(text_table(list(rows)), "  ")


def _heading(walk: Walkthrough) -> str:
    experiment = walk.experiment
    return f"{experiment.title}\n\n{_wrap(experiment.story)}\n\n{_wrap(_listed(wording.setting(walk).items()))}"


def ending(walk: Walkthrough) -> str:
    return "\n".join(map(_wrap, wording.conclusion(walk)))


def _moment(walk: Walkthrough, k: int) -> str:
    moment = walk.moments[k]
    parts = [f"── {f'Step {k}' if k else 'Start'} ".ljust(_WIDTH, "─")]
    parts.append(_wrap(wording.step_story(walk, moment), "  "))
    if k or (not walk.steps and walk.run.instance.n <= wording.MAX_LISTED_POINTS):
        caption, rows = wording.points_table(walk, k)
        parts.append(f"  {caption}:\n{_table(rows)}")
    parts += [_wrap(_equations(moment.after), "  "), _claims_table(list(_claims(walk, moment)))]
    return "\n\n".join(parts)


def _claims_table(rows: list[tuple[str, ...]]) -> str:
    """In a narrow terminal, what is compared and the margin go on a line of their own."""
    wide = _table(rows)
    if max(map(len, wide.splitlines())) <= _WIDTH:
        return wide
    stacked: list[tuple[str, ...]] = []
    for id, what, sides, margin, verdict in rows[1:]:
        stacked += [(id, what, verdict), ("", sides, f"margin {margin}")] if sides else [(id, what, verdict)]
    return _table(stacked)


def _claims(walk: Walkthrough, moment: Moment) -> Iterator[tuple[str, ...]]:
    yield "claim", "what is compared", "the two sides", "margin", "verdict"
    for line in (moment.lines[id] for id in walk.headline_ids if id in moment.lines):
        if not line.verdict.comparisons:
            yield line.lemma.id, wording.remark(line), "", "", line.standing
            continue
        # Among parts that all hold, the first is the claim itself.
        part = line.verdict.comparisons[0]
        verdict = f"{line.standing} ({wording.remark(line)})" if line.unmet else line.standing
        yield line.lemma.id, part.label or line.lemma.statement, part.figures, wording.margin(part), verdict


def _overview(walk: Walkthrough) -> str:
    rows: list[tuple[str, ...]] = [
        ("step", "‖Σ_w‖ before", "τ_max", "clean removed", "bad removed", "W after", "‖Σ_w‖ after", "‖μ_w − μ_g‖")
    ]
    shown = walk.selection(MAX_TABLE_ROWS)[1:]
    for moment in (walk.moments[k] for k in shown):
        before = (wording.figure(moment.before[name]) for name in ("λ", "τ_max", "clean removed", "bad removed"))
        after = (wording.figure(moment.after[name]) if name in moment.after else "–" for name in ("W", "λ", "‖δ‖"))
        rows.append((str(moment.k), *before, *after))
    thinned = f", {len(shown)} of its {walk.steps:,} steps" if len(shown) < walk.steps else ""
    return f"The run{thinned}, against C = {show(walk.run.C)}:\n\n{_table(rows)}"


def _tally(walk: Walkthrough) -> str:
    rows = [("claim", "verdicts", "first failure, or nearest the bound")]
    for id in walk.headline_ids:
        history = walk.history(id)
        counts = ", ".join(f"{standing} ×{count}" for standing, count in Counter(x.standing for x in history).items())
        shown = walk.failures.get(id) or max(history, key=lambda line: line.verdict.ratio or 0)
        parts = shown.verdict.comparisons
        rows.append((id, counts, f"{wording.place(shown)}: {parts[0].figures}" if parts else ""))
    return f"Every claim was judged at every step:\n\n{_table(rows)}"


def _proof_line(line: Line, marker: str) -> str:
    indent = " " * 5
    rows = [_wrap(f"{line.lemma.statement}   [{line.lemma.id}]", indent, first=marker.ljust(5))]
    if line.lemma.reason:
        rows.append(_wrap(line.lemma.reason, indent))
    rows += [f"{indent}    {part}   (margin {wording.margin(part)})" for part in line.verdict.comparisons]
    remark = wording.remark(line)
    rows.append(f"{indent}    {line.standing} {wording.place(line)}{f': {remark}' if remark else ''}")
    return "\n".join(rows)
