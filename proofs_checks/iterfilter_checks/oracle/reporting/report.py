"""What `check` returns."""

from iterfilter_checks.oracle.reporting.render import report_html, report_text
from iterfilter_checks.oracle.reporting.results import Results


class Report(Results):
    """Results that show themselves, in a terminal, a failed assertion or a notebook."""

    __str__ = __repr__ = report_text
    _repr_html_ = report_html
