"""Finding the header among rows of text."""

import re
from collections.abc import Iterable
from itertools import chain, islice
from statistics import median_low

from qgis.core import Qgis

from ...core.types import InputError
from ..job import Job
from .cells import Layout, Row, field_names, filled, layer_of, uses_decimal_commas
from .coordinates import coordinate_fields
from .sources import Source

# The header is looked for among this many rows.
HEAD_ROWS = 200
_NUMBERED = re.compile(r"field_\d+", re.IGNORECASE)
_NUMBER_OR_BLANK = re.compile(r"([-+]?[\d.,]+(e[-+]?\d+)?)? *", re.IGNORECASE)


def named_fields(job: Job) -> set[str]:
    """All that the user has named, in lower case."""
    parameters = (each.name() for each in job.tool.parameterDefinitions() if each.type() == "field")
    return {name.strip().lower() for parameter in parameters for name in job.texts(parameter)}


def holds_any(row: Row, names: set[str]) -> bool:
    return len(filled(row)) > 1 and any(_as_name(cell).lower() in names for cell in row)


def table_of(job: Job, title: str, rows: Iterable[Row], *, by_semicolons: bool = False) -> Source:
    """Finds the header, under any title. A table with none has fields named field_1 and so on."""
    rows = filter(any, rows)
    head, named = list(islice(rows, HEAD_ROWS)), named_fields(job)
    if not head:
        raise InputError(f"{title} is empty.")
    usual_width = median_low(len(filled(row)) for row in head)
    # Lines such as "Date, 5 March" may name a field too, but are narrower than the table.
    first = max(range(len(head)), key=lambda at: (holds_any(head[at], named), len(filled(head[at])) >= usual_width))
    header = filled(head[first])
    is_data = all(map(_NUMBER_OR_BLANK.fullmatch, header))
    if is_data or (any(map(_NUMBERED.fullmatch, named)) and not holds_any(header, named)):
        header, body = [""] * max(map(len, head[first:])), head[first:]
    else:
        body = head[first + 1 :]
    if first:
        job.log(f"In {title}, the table starts below '{' '.join(head[first - 1])[:60].strip()}'.")
    names = field_names(list(map(_as_name, header)))
    coordinates = coordinate_fields(job, names) if job.tool.parameterDefinition("X_FIELD") else None
    has_decimal_commas = uses_decimal_commas(head[first:], by_semicolons)
    source = Source.of_own(layer_of(job, title, chain(body, rows), Layout(names, [], has_decimal_commas, coordinates)))
    source.axes = coordinates if source.features.wkbType() == Qgis.WkbType.Point else None
    source.has_decimal_commas = has_decimal_commas
    return source


def _as_name(cell: str) -> str:
    """Many programs write the header as a comment."""
    return " ".join(cell.lstrip("#").split()) or cell.strip()
