"""The libraries' global settings, which a caller may have changed."""

from collections.abc import Iterator
from contextlib import contextmanager

import gmpy2
import mpmath
import numpy as np


@contextmanager
def default_arithmetic() -> Iterator[None]:
    """gmpy2, mpmath and NumPy round and report as they do when first imported. It is a decorator too."""
    with gmpy2.context(), mpmath.workprec(53), np.errstate(all="warn", under="ignore"):
        yield
