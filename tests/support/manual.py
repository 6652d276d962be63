"""Writes the manual's tables of settings from their declarations: `make manual`."""

import re
from pathlib import Path

from spacetime_clustering.algorithms.provider import TOOLS

DOCS = Path(__file__).resolve().parents[2] / "docs"
START, END = "<!-- Written by `make manual`. -->", "<!-- End of the settings. -->"


def row(name, setting):
    unit = ", in metres" if setting.kind == "length" else ""
    options = f" One of {', '.join(f'`{option}`' for option in setting.options)}." if setting.options else ""
    usual = {type(None): "None.", bool: "On." if setting.default else "Off."}.get(
        type(setting.default), f"`{setting.default}`"
    )
    return f"| `{name.upper()}` | {setting.label}{unit}. {setting.meaning}{options} | {setting.blank or usual} |"


def pages():
    """Each tool's page that has settings, with its text as it should be."""
    for tool in TOOLS:
        if rows := [row(*each) for each in tool.settings.declarations().items()]:
            table = "\n".join(["| Parameter | Meaning | Blank |", "| --- | --- | --- |", *rows])
            path = DOCS / f"{tool().name()}.md"
            before, _, after = re.split(f"{re.escape(START)}(.*){re.escape(END)}", path.read_text("utf-8"), flags=re.S)
            yield path, f"{before}{START}\n\n{table}\n\n{END}{after}"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
