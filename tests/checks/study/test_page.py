"""The page, as a file and in headless Chromium."""

import json
import re
import shutil
from fractions import Fraction

import numpy as np
import pytest

from iterfilter_checks import Instance
from iterfilter_checks.files.cases import Case
from iterfilter_checks.study import sources
from iterfilter_checks.study.examples import DEFAULT, EXAMPLES
from iterfilter_checks.study.experiment import Experiment
from iterfilter_checks.study.page import page, write_page
from iterfilter_checks.study.projection import Projection
from iterfilter_checks.study.walkthrough import Walkthrough

FLAGS = "--disable-background-networking --disable-component-update --disable-sync --no-first-run --disable-quic"
AWKWARD = {
    "largest floats": lambda: sources.adversary("extreme", n=30, d=5),
    "high dimension": lambda: sources.adversary("orthogonal", n=200, d=40),
    "long": lambda: sources.adversary("ladder", n=200, d=1, eta=Fraction(2, 5)),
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
    tab.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))

    def open_page(experiment, k=0, claim=None, width=1280):
        write_page(path, Walkthrough(experiment), k, claim)
        tab.set_viewport_size({"width": width, "height": 800})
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
    picture, moment = Projection(walk).picture(1), walk.moments[1]
    unit, mean, top = picture["unit"], picture["mean"], next(mark for mark in picture["marks"] if "zeroed" in mark)
    error = np.linalg.norm(walk.iterates[1].mean - walk.run.instance.true_mean)
    assert unit * np.hypot(mean["x"], mean["y"]) == pytest.approx(error, rel=1e-2)
    assert (unit * (top["x"] - picture["earlier"]["x"])) ** 2 == pytest.approx(float(moment.before["τ_max"].lo), 1e-3)


@pytest.mark.parametrize("name", [*EXAMPLES, *AWKWARD])
def test_every_step_is_drawn_inside_a_phone(visit, name):
    tab = visit(EXAMPLES[name] if name in EXAMPLES else AWKWARD[name](), claim="main-lemma", width=360)
    faults = tab.evaluate(
        """() => run.frames.flatMap((frame, index) => {
            show(index);
            const box = byId("points").getBoundingClientRect(), marks = [...document.querySelectorAll("#points .mark")];
            const inside = (r) => r.left >= box.left && r.right <= box.right && r.top >= box.top
                && r.bottom <= box.bottom;
            return [
                !marks.length && "no marks",
                !marks.every((mark) => inside(mark.getBoundingClientRect())) && "a mark is outside",
                /NaN|Infinity|undefined/.test(document.querySelector("main").innerHTML) && "not a number",
                document.documentElement.scrollWidth > innerWidth && "too wide",
            ].filter(Boolean).map((fault) => `${fault} at step ${frame.k}`);
        })"""
    )
    assert faults == []


def test_the_keyboard_moves_through_steps_and_opens_a_proof(visit):
    tab = visit(EXAMPLES[DEFAULT])
    for key, where in [("ArrowLeft", "Start"), ("ArrowRight", "Step 1 of 3")]:
        tab.keyboard.press(key)
        assert tab.inner_text("#where") == where
    for key in ["Tab"] * 6 + ["Enter"]:  # two buttons, the slider, and the third claim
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
    assert tab.inner_text("[data-claim=inv] summary .status") == "✗ fails"


def test_text_from_a_file_stays_text(visit, tmp_path):
    markup, path = "</script><img src=x onerror=alert(1)>{{7*7}}", tmp_path / "<i>&amp;.json"
    path.write_text(json.dumps(Case(Instance([0, 1, 90], [2]), check=markup).to_json()))
    tab = visit(sources.saved(path))
    assert markup in tab.inner_text("header")
    assert path.name in tab.inner_text("h1")
    assert not tab.query_selector("img, i")
