"""Rows of text as a table, for a terminal or a notebook. The first row is the header."""

from collections.abc import Sequence
from html import escape
from unicodedata import combining


def text_table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(padded, row, widths)).rstrip() for row in rows)


def padded(text: str, width: int) -> str:
    """The bar of x̄ is a character, but takes no room."""
    return text.ljust(width + sum(combining(character) > 0 for character in text))


def html_table(rows: Sequence[Sequence[str]]) -> str:
    def line(row: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in row) + "</tr>"

    return f"<table>{line(rows[0], 'th')}{''.join(line(row, 'td') for row in rows[1:])}</table>"
