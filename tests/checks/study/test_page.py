"""The page, as a file and in headless Chromium."""

import re
import shutil
from fractions import Fraction

import numpy as np
import pytest

from iterfilter_checks import Instance
from iterfilter_checks.checking.lemma import Role
from iterfilter_checks.files.cases import Case, Failure
from iterfilter_checks.lemmas import LEMMAS
from iterfilter_checks.model.output import Output
from iterfilter_checks.study import sources
from iterfilter_checks.study.examples import DEFAULT, EXAMPLES
from iterfilter_checks.study.experiment import Experiment
from iterfilter_checks.study.failure import SavedFailure
from iterfilter_checks.study.page import page, picture
from iterfilter_checks.study.projection import Projection
from iterfilter_checks.study.walkthrough import Walkthrough

FLAGS = "--disable-background-networking --disable-component-update --disable-sync --no-first-run --disable-quic"
WIDTHS = 390, 1024, 1366
AWKWARD = {
    "largest floats": lambda: sources.adversary("extreme", n=30, d=5),
    "high dimension": lambda: sources.adversary("orthogonal", n=200, d=40),
    "ladder on a line": lambda: sources.adversary("ladder", d=1),
    "ladder": lambda: sources.adversary("ladder", n=300, eta=Fraction(2, 5)),
    "one point": lambda: sources.adversary("cluster", n=1, d=3),
    "no mass left": lambda: sources.varied(sources.adversary("cluster", n=2), None, Fraction(0)),
    "far from the origin": lambda: Experiment("", "", Instance(1e15 + np.array([[0, 1], [1, 0], [40, 9]]), [2])),
    "tiny": lambda: Experiment("", "", Instance([0, 1e-310, 1e-300], [2])),
    "huge": lambda: Experiment("", "", Instance([-1.7e308, -1.6e308, 1.7e308], [2])),
}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS.split())


@pytest.fixture
def visit(browser, tmp_path):
    """Opens an experiment's page. No script may fail, and nothing but the page may be fetched."""
    tab, problems, path = browser.new_page(), [], tmp_path / "run.html"
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: problems.append(message.text))
    tab.on("request", lambda request: request.url.startswith(path.as_uri()) or problems.append(request.url))

    def open_page(experiment, k=0, claim=None, width=1280, saved=None):
        path.write_text(page(experiment and Walkthrough(experiment), k, claim, saved), encoding="utf-8")
        tab.set_viewport_size({"width": width, "height": 768})
        tab.goto(path.as_uri())
        return tab

    yield open_page
    tab.close()
    assert not problems


def test_the_page_refers_to_nothing_outside_itself():
    assert not re.search(r"https?:|\bsrc=|\bhref=|url\(|@import", page(Walkthrough(EXAMPLES[DEFAULT]), 0))


def test_a_large_run_is_thinned_and_says_so():
    walk = Walkthrough(sources.adversary("ladder", n=2000, eta=Fraction(1, 10)))
    html = page(walk, 17)
    assert len(html.encode()) < 1_500_000
    assert "350 of the 1,800 distinct clean points are drawn" in html
    assert f"judged at all {walk.steps} steps" in html
    assert '"k":17,"story"' in html


def test_the_projection_keeps_the_error_and_the_top_score():
    walk = Walkthrough(sources.adversary("orthogonal", n=200, d=40))
    drawn, moment = picture(walk, Projection(walk.run.instance, walk.run.start), 1), walk.moments[1]
    unit, mean, top = drawn["unit"], drawn["mean"], next(mark for mark in drawn["marks"] if "zeroed" in mark)
    error = np.linalg.norm(walk.iterates[1].mean - walk.run.instance.true_mean)
    assert unit * np.hypot(mean["x"], mean["y"]) == pytest.approx(error, rel=1e-2)
    assert (unit * (top["x"] - drawn["earlier"]["x"])) ** 2 == pytest.approx(float(moment.before["τ_max"].lo), 1e-3)


FAULTS = r"""(id, picture) => {
    const svg = byId(id), box = svg.getBoundingClientRect(), all = (selector) => [...svg.querySelectorAll(selector)];
    const rect = (node) => node.getBoundingClientRect(), labels = all(".label");
    const inside = (r) => r.left >= box.left && r.right <= box.right && r.top >= box.top && r.bottom <= box.bottom;
    const within = (r, x, y) => r.left + 1 < x && x < r.right - 1 && r.top + 1 < y && y < r.bottom - 1;
    const onLines = all("line:not(.grid)").flatMap((line) => {
        const [x1, y1, x2, y2] = ["x1", "y1", "x2", "y2"].map((name) => Number(line.getAttribute(name)));
        const count = Math.ceil(Math.hypot(x2 - x1, y2 - y1) / 2) + 1;
        return Array.from({ length: count }, (_, i) => [x1 + ((x2 - x1) * i) / count, y1 + ((y2 - y1) * i) / count]);
    });
    const crossed = (r) => onLines.some(([x, y]) => within(r, box.left + x, box.top + y));
    const meet = (a, b) => a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
    const needed = [
        picture.truth.replace("_", ""), picture.mean && "μw", picture.v && "v", picture.answer && "its answer",
        picture.marks.some((mark) => mark.zeroed) && "top score: zeroed",
        picture.marks.some((mark) => Math.abs(mark.x) > 5e4) && "off the scale",
    ].filter(Boolean);
    const broken = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = new Range();
    for (let node; (node = walker.nextNode()); ) {
        if (!node.parentElement.checkVisibility()) continue;
        for (const { 0: number, index } of node.data.matchAll(/-?\d[\d.]*(e[-+]?\d+)?/g)) {
            range.setStart(node, index);
            range.setEnd(node, index + number.length);
            if (new Set([...range.getClientRects()].map((r) => r.top)).size > 1) broken.push(`${number} is broken`);
        }
    }
    const written = labels.map((node) => node.textContent);
    return [
        ...broken,
        ...needed.map((text) => !written.some((label) => label.includes(text)) && `${text} is missing`),
        ...labels.map((node) => crossed(rect(node)) && `a line crosses ${node.textContent}`),
        labels.some((a, i) => labels.slice(i + 1).some((b) => meet(rect(a), rect(b)))) && "labels overlap",
        !all(".mark").length && "no marks",
        !all(".mark, .label").every((node) => inside(rect(node))) && "a mark or a label is outside",
        /NaN|Infinity|undefined/.test((svg.closest("main") ?? svg).innerHTML) && "not a number",
        document.documentElement.scrollWidth > innerWidth && "too wide",
    ].filter(Boolean);
}"""


def faults_at_each_step(tab, most):
    return tab.evaluate(
        f"""() => run.frames.flatMap((frame, index) => {{
            if (index % Math.ceil(run.frames.length / {most})) return [];
            show(index);
            return ({FAULTS})("points", frame.picture).map((fault) => `${{fault}} at step ${{frame.k}}`);
        }})"""
    )


@pytest.mark.parametrize("name", [*EXAMPLES, *AWKWARD])
def test_no_number_is_broken_and_no_label_is_lost(visit, name):
    tab = visit(EXAMPLES[name] if name in EXAMPLES else AWKWARD[name](), claim="main-lemma", width=WIDTHS[0])
    for width in WIDTHS if name in (DEFAULT, "outlier-1e300", "without-support", "ladder on a line") else WIDTHS[:1]:
        tab.set_viewport_size({"width": width, "height": 768})
        assert faults_at_each_step(tab, 30 if name == "ladder" else 4) == [], width


def test_the_search_for_faults_finds_them(visit):
    tab = visit(EXAMPLES[DEFAULT], width=390)
    tab.add_style_tag(content=".number { white-space: normal } .sides { width: 1em } .label { font-size: 40px }")
    tab.evaluate("Object.assign(COST, { label: -1e6, line: -1e4 }); labelNeededMarks = () => {}")
    found = " ".join(faults_at_each_step(tab, 4))
    assert all(fault in found for fault in ("is broken", "zeroed is missing", "a line crosses", "labels overlap"))


@pytest.mark.parametrize("width", WIDTHS)
def test_the_failing_or_requested_claim_and_what_was_thinned_are_on_the_first_screen(visit, width):
    for experiment, k, asked, id in [
        (EXAMPLES["without-threshold"], 1, None, "score-dominance"),
        (sources.adversary("cluster", n=1000), 1, "main-lemma.t1", "main-lemma"),
    ]:
        tab = visit(experiment, k, asked, width)
        assert tab.locator(f"[data-claim={id}] .proof > p").first.bounding_box()["y"] < 700
    assert "distinct clean points are drawn" in tab.inner_text("header")


def test_each_proof_ends_in_its_claim_and_defines_its_symbols(visit):
    tab = visit(EXAMPLES[DEFAULT], 2, "main-lemma")
    assert "0.6839 ≤ 1.73" in tab.inner_text("#pinned li.so")
    assert "0.6839 ≤ 1.56" in tab.inner_text("#pinned li.end")
    ends = tab.evaluate(
        """(show(3), [...document.querySelectorAll(".claim")].map((claim) =>
            [claim.dataset.claim, [...claim.querySelectorAll("li")].at(-1).dataset.line]))"""
    )
    assert dict(ends) == {id: id for id, lemma in LEMMAS.items() if lemma.role is not Role.LINE}
    assert {"②", "Sgood", "Wc"} <= set(tab.locator("#pinned dt").all_text_contents())
    assert "Kγ" in tab.locator("#symbols dt").all_text_contents()
    before = tab.text_content("[data-claim=inv] [data-line=inv]:not(.end)")
    assert "0.02561 < 0.2139" in before  # c and b after step 2, from which step 3 starts


def test_the_zeroed_point_is_named_and_the_scores_are_listed(visit):
    tab = visit(EXAMPLES[DEFAULT], 1)
    assert "zeroes the bad point 9 at (17, 2)" in tab.inner_text("#story")
    rows = [row.locator("td").all_text_contents() for row in tab.locator("#table tr").all()]
    assert ["11", "(-11, 7)", "bad", "1", "144", "0.4375"] in rows
    assert ["", "(-1, 2)", "removed", "", "", ""] in rows


def test_a_reload_keeps_the_step_and_the_theme_follows_the_system(visit):
    tab = visit(EXAMPLES[DEFAULT])
    tab.click("#next", click_count=2)
    tab.reload()
    assert tab.inner_text("#where") == "Step 2 of 3"
    tab.emulate_media(color_scheme="dark")
    assert tab.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"


def failing(instance, answer, **fields):
    failure = Failure("mine.py:f", "theorem", "‖mean − μ_g‖ ≤ E", "30 ≰ 2", answer=answer, allowed=2.0, **fields)
    return Case(instance, check="theorem", failure=failure)


@pytest.mark.parametrize(
    "instance",
    [
        Instance([0, 1, 90], [2]),
        Instance([[0, 1], [1, 0], [1e300, 0]], [2]),
        sources.adversary("cluster", n=500, d=9).instance,
        Instance([[0, 1], [1, 0], [np.nan, 0]], [2], non_finite=True),
    ],
    ids=["line", "1e300", "projected", "NaN"],
)
def test_a_saved_failure_leads_the_page(visit, instance):
    case = failing(instance, Output(np.nanmean(instance.X, axis=0)), hints=("equals the plain mean",))
    experiment = None if instance.non_finite else sources.saved(case, "")
    tab = visit(experiment, saved=SavedFailure(case, "The case"))
    assert not tab.query_selector(".banner.good")
    assert all(text in tab.inner_text("#failure") for text in ("✗ mine.py:f broke theorem", "equals the plain mean"))
    for width in WIDTHS:
        tab.set_viewport_size({"width": width, "height": 768})
        tab.evaluate("drawPoints('answer', failure.picture)")
        assert tab.evaluate(f"({FAULTS})('answer', failure.picture)") == []
        assert tab.locator("#failure strong").bounding_box()["y"] < 100


def test_the_keyboard_moves_through_steps_and_opens_a_proof(visit):
    tab = visit(EXAMPLES[DEFAULT])
    for key, where in [("ArrowLeft", "Start"), ("ArrowRight", "Step 1 of 3")]:
        tab.keyboard.press(key)
        assert tab.inner_text("#where") == where
    for key in ["Tab"] * 7 + ["Enter"]:  # two buttons, the slider, and the fourth claim
        tab.keyboard.press(key)
    assert "0.1354 = 0.1354" in tab.inner_text("[data-claim=safety] .proof")
    tab.keyboard.press("ArrowRight")
    assert "0.07848 = 0.07848" in tab.inner_text("[data-claim=safety] .proof")
    assert tab.evaluate("document.activeElement.parentNode.dataset.claim") == "safety"
    tab.focus("#slider")
    for key, where in [("ArrowLeft", "Step 1 of 3"), ("End", "Step 3 of 3")]:
        tab.keyboard.press(key)
        assert tab.inner_text("#where") == where


def test_an_outlier_at_1e300_leaves_the_rest_readable(visit):
    tab = visit(EXAMPLES["outlier-1e300"])
    assert "1e+300 away" in tab.text_content("#points")
    boxes = [mark.bounding_box() for mark in tab.query_selector_all("#points .mark.clean")]
    assert len({(box["x"] // 10, box["y"] // 10) for box in boxes}) == 9
    assert "1e600" in tab.text_content("#variance")


def test_clean_and_bad_differ_in_shape_and_a_failure_is_in_words(visit):
    tab = visit(EXAMPLES["without-threshold"], k=1)
    assert " a" in tab.get_attribute("#points .mark.clean path", "d")  # arcs
    assert " a" not in tab.get_attribute("#points .mark.bad path", "d")
    assert tab.inner_text("[data-claim=inv] summary .standing") == "✗ fails"


def test_text_from_a_file_stays_text(visit):
    markup, name = "</script><img src=x onerror=alert(1)>{{7*7}}", "<i>&amp;.json"
    for failure in None, Failure(markup, markup, markup, markup, hints=(markup,)):
        case = Case(Instance([0, 1, 90], [2]), check=markup, failure=failure)
        tab = visit(sources.saved(case, name), saved=SavedFailure(case, name))
        assert tab.inner_text("#failure").count(markup) == (5 if failure else 1)
        assert tab.inner_text("h1") == name
        assert not tab.query_selector("img, i")
