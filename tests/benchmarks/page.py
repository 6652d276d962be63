"""Pages of the manual that a benchmark writes."""

import re
import sys
import textwrap

from spacetime_clustering.tests.support.datasets import ROOT


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    text = "\n".join(
        f"| {' | '.join(f'{cell:.3f}' if isinstance(cell, float) else str(cell) for cell in line)} |" for line in lines
    )

    return re.sub(r"\bnan\b", "none", text)


def write_page(name, title, introduction, sections):
    """A section is a function that yields paragraphs and tables. Name some on the command line to keep the rest."""
    path = ROOT / "docs" / name
    names = [section.__name__ for section in sections.values()]
    if not set(sys.argv[1:]) <= set(names):
        sys.exit(f"The sections are {', '.join(names)}.")
    written = dict(part.split("\n\n", 1) for part in path.read_text("utf-8").split("\n## ")[1:])
    for heading, section in sections.items():
        if not sys.argv[1:] or section.__name__ in sys.argv[1:]:
            written[heading] = "\n\n".join(map(_shown, section())) + "\n"
            parts = [f"{each}\n\n{written[each]}" for each in sections if each in written]
            path.write_text("\n## ".join([f"# {title}\n\n{_wrapped(introduction)}\n", *parts]), "utf-8")


def _wrapped(block):
    return block if block.startswith("|") else textwrap.fill(" ".join(block.split()), 120, break_on_hyphens=False)


def _shown(block):
    print(block := _wrapped(block), end="\n\n", flush=True)
    return block
