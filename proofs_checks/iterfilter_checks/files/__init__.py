"""Users' files: tables in, weights out. What is ambiguous is refused, and what is left out is reported."""

from iterfilter_checks.files.reading import read_table
from iterfilter_checks.files.table import Options, Table

__all__ = ["Options", "Table", "read_table"]
