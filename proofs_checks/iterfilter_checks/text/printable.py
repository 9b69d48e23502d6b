"""Text from users and their programs stays text."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """A candidate's messages must not drive the terminal, or break an XML file."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
