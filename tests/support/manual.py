"""The README and the pages under docs/, as things to check."""

import re

from markdown_it import MarkdownIt

from tests.support.bots import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, *languages):
    tokens = MarkdownIt().parse(page.read_text("utf-8"))
    return [token.content for token in tokens if token.type == "fence" and token.info in languages]


def commands(page):
    """Every line of a `sh` block, and those after a `$` in a `console` block."""
    lines = "".join(blocks(page, "sh", "bash", "shell")).replace("\\\n", " ").splitlines()
    lines += re.findall(r"(?m)^\$ (.*)", "".join(blocks(page, "console")))
    return [line.strip() for line in lines if line.strip() and not line.startswith("#")]


def table_rows(page):
    """The second cell of each row, by the name in backticks that fills its first."""
    return dict(re.findall(r"(?m)^\| `([^`]+)` \| ?(.*?) ?\|", page.read_text("utf-8")))
