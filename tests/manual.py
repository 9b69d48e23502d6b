"""Read the project's Markdown pages: their code blocks, links and anchors."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "spec").rglob("*.md"))]


@dataclass(frozen=True)
class Block:
    """`file` is the name under which the block is saved instead of being run."""

    language: str
    code: str
    line: int
    file: str | None


def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    """The blocks to run or save, in order."""
    lines = page.read_text(encoding="utf-8").splitlines()
    for token in _tokens(page):
        if token.type != "fence":
            continue
        start, language = token.map[0], token.info.strip().partition(" ")[0]
        before = next((line.strip() for line in reversed(lines[:start]) if line.strip()), "")
        named = re.fullmatch(r"<!-- file: (\S+) -->", before)
        if language == "python" and not named:
            named = re.match(r"# (\S+\.py)\n", token.content)
        if before != "<!-- not run -->" and (named or language in ("sh", "python")):
            yield Block(language, token.content, start + 1, named and named[1])


def anchors(page):
    """As GitHub makes them from headings, and any given in HTML."""
    tokens, seen = _tokens(page), Counter()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children if part.type in ("text", "code_inline"))
            kept = (c for c in text.lower() if c.isalpha() or c.isdecimal() or c in " -_")
            slug = "".join(kept).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
    yield from _attributes(tokens, "id|name")


def swallowed_subscripts(page):
    """The paragraphs in which Markdown takes two underscores, as in w′_i and Σ_{S}, for emphasis."""
    return [
        token.content
        for token in _tokens(page)
        if any(part.type == "em_open" and part.markup == "_" for part in token.children or ())
    ]


def links(page):
    tokens = _tokens(page)
    for token in tokens:
        for part in token.children or ():
            if part.type in ("link_open", "image"):
                yield part.attrs.get("href", part.attrs.get("src"))
    yield from _attributes(tokens, "href|src")


def _attributes(tokens, names):
    for token in tokens:
        for part in [token, *(token.children or ())]:
            if part.type in ("html_block", "html_inline"):
                yield from re.findall(rf'\s(?:{names})="([^"]*)"', part.content)


def broken_links(page):
    """The relative links that lead to no file, heading or line."""
    for link in links(page):
        url = urlsplit(link)
        if url.scheme or url.netloc:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists() or (url.fragment and not _has_anchor(target, unquote(url.fragment))):
            yield link


def _has_anchor(target, anchor):
    if target.is_dir():
        target = target / "README.md"
    if target.suffix == ".md":
        return target.is_file() and anchor in anchors(target)
    lines = re.fullmatch(r"L(\d+)(?:-L(\d+))?", anchor)
    return bool(lines) and int(lines[2] or lines[1]) <= len(target.read_bytes().splitlines())
