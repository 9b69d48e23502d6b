"""The companion keeps up with the checks."""

import re

import pytest

from iterfilter_checks.lemmas import LEMMAS
from tests.spec_table import INDEX, TABLE, row, table


def test_the_table_is_current():
    assert TABLE.findall(INDEX.read_text(encoding="utf-8")) == [table()], "run: python -m tests.spec_table"


@pytest.mark.parametrize("id", LEMMAS)
def test_a_check_is_linked_to_its_definition_and_named_on_its_page(id):
    path, line = re.search(r"\((\S+)#L(\d+)\)", row(LEMMAS[id])).groups()
    source = (INDEX.parent / path).read_text(encoding="utf-8").splitlines()[int(line) - 1 :]
    assert re.match(rf'@\w+\(\s*"{re.escape(id)}"', "".join(source))
    page = INDEX.parent / LEMMAS[id].place.page.partition("#")[0]
    assert f"`{id}`" in page.read_text(encoding="utf-8")
