"""A case to send just before another, so like it that a cache or a warm start may take one for the other."""

from random import Random

import numpy as np

from iterfilter_checks.adversaries import variants
from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.model.claim import Sigma
from iterfilter_checks.model.instance import Instance


def relative(instance: Instance, domain: InputDomain, rng: Random) -> Instance | None:
    """It has the same shape, and the same X, the same rows in another order, or most of the same rows."""
    kinship, clean = rng.randrange(4), np.flatnonzero(~instance.is_bad)
    if kinship == 0 and domain.claim.sigma is Sigma.KNOWN:  # with a σ that excuses the attack
        return instance.with_sigma(instance.sigma * 1e4)
    if kinship == 1:
        return instance.replace(**variants.with_rows(instance, np.arange(instance.n)[::-1]))
    X = instance.X.copy()
    X[instance.bad] = X[clean[: len(instance.bad)]] if instance.removed is None else instance.removed
    if kinship < 3:  # before the attack
        return instance.replace(X=X)
    # The rows that will matter most are the bad ones this time.
    with np.errstate(all="ignore"):
        ranks = np.argsort(-abs(X - X[clean[len(clean) // 2]]).max(axis=1), kind="stable")
        is_bad = np.isin(np.arange(instance.n), ranks[: int(min(domain.max_eta, 0.3) * instance.n)])
        X[is_bad] += 1e3 * instance.sigma
    return variants.variant(instance, {"X": X, "bad": is_bad, "removed": None, "f": int(is_bad.sum())}, domain)
