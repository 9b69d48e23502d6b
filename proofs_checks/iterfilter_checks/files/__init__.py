"""Users' files. A table is read if there is one sensible way to read it; if there are more, the user is asked."""

from iterfilter_checks.files.reading import read_table
from iterfilter_checks.files.table import Options, Question, Table

__all__ = ["Options", "Question", "Table", "read_table"]
