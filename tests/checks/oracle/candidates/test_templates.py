"""The ready programs, in the real Octave and R."""

from dataclasses import dataclass

import numpy as np
import pytest

from iterfilter_checks import Claim, Command, check
from iterfilter_checks.cli import main
from iterfilter_checks.oracle.candidates.call import CandidateError
from iterfilter_checks.oracle.candidates.command import CommandCandidate
from iterfilter_checks.text.shell import joined
from tests.checks.oracle.candidates.calls import ARGUMENTS, ask, saved
from tests.programs import NEEDS, is_missing


@dataclass(frozen=True)
class Language:
    name: str
    program: str
    file: str
    placeholder: str
    echo: str
    filter: str


OCTAVE = Language(
    "octave",
    "octave",
    "any_name.m",
    "result = mean(X, 1);",
    echo="""
        if request.f == 2, error('a "quote", a \\\\ and\\na %s', 'newline'); end
        if request.f == 3, X = isnan(X) + 2 * (X == Inf) + 3 * (X == -Inf); end
        result = struct('mean', X(end, :), 'weights', X(:, 1));
        if isempty(sigma), result.mean = [eta, rand()]; end
    """,
    filter="""
        w = ones(size(X, 1), 1) / size(X, 1);
        steps = struct('direction', {}, 'weights', {});
        while true
          top = X(find(w == max(w), 1), :);
          mu = top + w' * (X - top) / sum(w);
          Y = X - mu;
          S = Y' * (w .* Y) / sum(w);
          [V, L] = eig((S + S') / 2);
          if L(end, end) <= request.threshold * request.variance, break; end
          tau = (Y * V(:, end)) .^ 2;
          w = max(1 - tau / max(tau(w > 0)), 0) .* w;
          steps(end + 1) = struct('direction', V(:, end), 'weights', w);
        end
        result = struct('mean', mu, 'weights', w, 'steps', steps);
    """,
)
R = Language(
    "r",
    "Rscript",
    "any_name.R",
    "colMeans(X)",
    echo="""
        if (request$f == 2) stop('a "quote", a \\\\ and\\na newline')
        if (request$f == 3) X[] <- is.nan(X) + 2 * (X %in% Inf) + 3 * (X %in% -Inf)
        list(mean = if (is.null(sigma)) c(eta, runif(1)) else X[nrow(X), ], weights = X[, 1])
    """,
    filter="""
        w <- rep(1 / nrow(X), nrow(X))
        steps <- list()
        repeat {
          top <- X[which.max(w), ]
          mu <- top + colSums(w * sweep(X, 2, top)) / sum(w)
          Y <- sweep(X, 2, mu)
          e <- eigen(crossprod(Y, w * Y) / sum(w), symmetric = TRUE)
          if (e$values[1] <= request$threshold * request$variance) break
          tau <- drop(Y %*% e$vectors[, 1])^2
          w <- pmax(1 - tau / max(tau[w > 0]), 0) * w
          steps[[length(steps) + 1]] <- list(direction = e$vectors[, 1], weights = w)
        }
        list(mean = mu, weights = w, steps = steps)
    """,
)
each_language = pytest.mark.parametrize("language", [OCTAVE, R], ids=["octave", "r"])


@pytest.fixture
def filled_in(tmp_path, capsys):
    def fill(language, body, replacing=None):
        if is_missing(language.program):
            pytest.skip(f"{NEEDS[language.program]} is not installed")
        assert main(["template", language.name]) == 0
        template, replacing = capsys.readouterr().out, replacing or language.placeholder
        assert template.count(replacing) == 1
        return Command(
            joined([language.program, str(saved(tmp_path / language.file, template.replace(replacing, body)))])
        )

    return fill


@each_language
def test_every_bit_and_every_shape_survives(language, filled_in):
    bits = np.random.default_rng(0).integers(0, 2**64, 30_000, dtype=np.uint64).view(float)
    values = np.r_[5e-324, np.finfo(float).max, 1e21, 0.1, bits[np.isfinite(bits)]]
    with CommandCandidate(filled_in(language, language.echo)) as candidate:
        for X in (values[:1, None], values[None], values[:, None], values[:6].reshape(2, 3)):
            output = ask(candidate, X).output
            assert np.array_equal(output.mean, X[-1])
            assert np.array_equal(output.weights, X[:, 0])
        assert candidate.chatter.size == 0


@each_language
def test_errors_seeds_and_what_is_not_finite(language, filled_in):
    with CommandCandidate(filled_in(language, language.echo)) as candidate:
        reply = ask(candidate, arguments=ARGUMENTS | {"f": 2})
        assert (reply.failed, reply.cause) == ("returns", "error")
        assert 'a "quote", a \\ and a newline (in ' in " ".join(reply.message.split())

        X = np.array([[np.nan, np.inf, -np.inf, 1 / 3]])
        assert ask(candidate, X, arguments=ARGUMENTS | {"f": 3}).output.mean.tolist() == [1, 2, 3, 0]
        assert ask(candidate, X).failed == "finite"

        unknown = ARGUMENTS | {"sigma": None, "variance": None, "threshold": None}
        first, other, again = (ask(candidate, arguments=unknown | {"seed": seed}).output.mean for seed in (1, 2, 1))
        assert first[0] == ARGUMENTS["eta"]
        assert first[1] == again[1] != other[1]


@each_language
def test_a_filter_passes_with_its_steps_and_the_placeholder_fails(language, filled_in):
    claim = Claim(max_n=30, max_d=4, max_magnitude=1e6)
    report = check(filled_in(language, language.filter), claim, calls=150)
    assert report.ok, str(report)
    assert report.checks["safety"].decided > 10
    assert check(filled_in(language, language.placeholder), claim, calls=100, fail_fast=True).exit_status == 1


def test_octaves_fgetl_gets_advice_that_works(filled_in):
    with (
        CommandCandidate(filled_in(OCTAVE, "fgetl(stdin);", replacing="input('', 's');")) as candidate,
        pytest.raises(CandidateError, match=r"use input\('', 's'\)"),
    ):
        ask(candidate, seconds=1.5)
