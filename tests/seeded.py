"""Hypothesis settings for the property tests. ITERFILTER_PROFILE=deep runs 25 times as many cases."""

import os

from hypothesis import HealthCheck, Phase, Verbosity, seed, settings

DEPTH = {"quick": 1, "deep": 25}[os.environ.get("ITERFILTER_PROFILE", "quick")]
SEED = int(os.environ.get("ITERFILTER_SEED", "0"))


def cases(count):
    # Every field is set, as the variable CI would otherwise switch the profile that these inherit from.
    chosen = settings(
        max_examples=count * DEPTH,
        derandomize=False,
        database=None,
        deadline=None,
        phases=(Phase.explicit, Phase.generate, Phase.target, Phase.shrink),
        suppress_health_check=[HealthCheck.too_slow],
        verbosity=Verbosity.normal,
        print_blob=True,
        report_multiple_bugs=False,
    )
    return lambda test: seed(SEED)(chosen(test))
