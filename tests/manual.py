"""The README and the docs, taken apart into their code blocks, links and anchors."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

_STATEMENT = re.compile(r"^.*<<(\w+)\n(?:.*\n)*?\1$|^.+$", re.MULTILINE)


def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page, *languages):
    """Each as its language and its text."""
    return [(token.info, token.content) for token in _tokens(page) if token.type == "fence" and token.info in languages]


def statements(language, text):
    """Each command of an `sh` or a `console` block, with the output that is shown for it."""
    text = text.replace("\\\n", "")
    if language == "console":
        return re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE)
    return [(match[0], "") for match in _STATEMENT.finditer(text)]


def links(page):
    spans = (span for token in _tokens(page) for span in token.children or ())
    return [span.attrs.get("href", span.attrs.get("src")) for span in spans if span.type in ("link_open", "image")]


def anchors(page):
    """As GitHub makes them of the headings."""
    tokens = _tokens(page)
    headings = [tokens[number + 1].content for number, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
