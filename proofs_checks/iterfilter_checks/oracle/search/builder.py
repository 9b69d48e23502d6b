"""Builds the coming cases in a thread, while the candidate works on the present one. It changes only the time.

Nothing that it runs may use mpmath, whose precision all threads share.
"""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from iterfilter_checks.adversaries.domain import InputDomain
from iterfilter_checks.adversaries.recipe import Recipe
from iterfilter_checks.model.instance import Instance

_ENTRIES_AHEAD = 1_200_000


class Builder:
    def __init__(self, domain: InputDomain) -> None:
        self._domain, self._thread = domain, ThreadPoolExecutor(1)
        self._waiting: deque[Recipe] = deque()
        self._begun: deque[tuple[Recipe, Future[Instance]]] = deque()
        self._expected: set[Recipe] = set()

    def expect(self, recipes: Iterable[Recipe]) -> None:
        """These will be asked for in this order, though some may be passed over. Earlier plans are dropped."""
        wait([future for _, future in self._begun if not future.cancel()])
        self._waiting, self._begun = deque(recipes), deque()
        self._expected = set(self._waiting)

    def build(self, recipe: Recipe) -> Instance:
        begun = None
        if recipe in self._expected:
            while self._begun and self._begun[0][0] != recipe:
                self._begun.popleft()[1].cancel()
            if self._begun:
                begun = self._begun.popleft()[1]
            while not begun and self._waiting and self._waiting.popleft() != recipe:
                pass
            self._expected.remove(recipe)
        instance = begun.result() if begun else recipe.build(self._domain)
        while self._waiting and sum(each.n * each.d for each, _ in self._begun) < _ENTRIES_AHEAD:
            coming = self._waiting.popleft()
            self._begun.append((coming, self._thread.submit(coming.build, self._domain)))
        return instance
