"""Rows of text, as from a text file or a sheet, made into a layer with a header and typed fields.

GDAL's and QGIS's own guesses lose leading zeros, parts of times, and rows under a title. So the rows are saved in
memory as a plain CSV with stated types, and GDAL reads that.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from secrets import token_hex
from statistics import median_low

from osgeo import gdal
from qgis.core import Qgis, QgsVectorLayer

from ...core.types import InputError
from ..field_names import free_name
from ..job import Job
from .coordinates import coordinate_fields
from .sources import Source

Row = list[str]

# The header is looked for among this many rows.
HEAD_ROWS = 200
_ROWS_IN_A_BATCH = 10_000
_NUMBERED = re.compile(r"field_\d+", re.IGNORECASE)
_OPEN_OPTIONS = "|option:SEPARATOR=SEMICOLON|option:HEADERS=YES|option:EMPTY_STRING_AS_NULL=YES"
_MOST_FIELDS_SETTING, _MOST_FIELDS = "OGR_CSV_MAX_FIELD_COUNT", 100_000

# With no leading zero, which a code needs, and no more digits than the type holds.
_WHOLE = r"[-+]?(?:0|[1-9]\d{0,17})"
_DECIMAL = r"[-+]?(?:(?:0|[1-9]\d{{0,14}})(?:{mark}\d+)?|{mark}\d+)(?:[eE][-+]?\d{{1,2}})?"
_DATE, _CLOCK = r"\d{4}-\d\d-\d\d", r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,3})?"
_SPELLINGS = {
    "Integer64": _WHOLE,
    "Real": _DECIMAL.format(mark=r"\."),
    "Real,": _DECIMAL.format(mark=","),
    # Not 1,200, whose comma may stand between thousands.
    "Real,?": r"(?![-+]?[1-9]\d{0,2},\d{3}\b)" + _DECIMAL.format(mark=","),
    "Date": _DATE,
    "Time": _CLOCK,
    "DateTime": rf"{_DATE}[T ]{_CLOCK}(?:Z|[-+]\d\d:\d\d)?",
}
# A batch of a column is matched as one text, which is several times as fast.
_END = "\x1f"
_COLUMN_OF = {kind: re.compile(rf"(?:(?:{cell})? *{_END})*", re.ASCII) for kind, cell in _SPELLINGS.items()}


@dataclass(frozen=True)
class Layout:
    """How a table's rows are to be taken. `types` are those of a layer that QGIS has loaded, as a .csvt names them."""

    names: list[str]
    types: list[str] = field(default_factory=list)
    has_decimal_commas: bool = False
    # The names of the x and y fields, if they are to give points.
    coordinates: tuple[str, str] | None = None


def named_fields(job: Job) -> set[str]:
    """All that the user has named, in lower case."""
    parameters = (each.name() for each in job.tool.parameterDefinitions() if each.type() == "field")
    return {name.strip().lower() for parameter in parameters for name in job.texts(parameter)}


def holds_any(row: Row, names: set[str]) -> bool:
    return len(_filled(row)) > 1 and any(_as_name(cell).lower() in names for cell in row)


def table_of(job: Job, title: str, rows: Iterable[Row], *, has_decimal_commas: bool = False) -> Source:
    """Finds the header, under any title. A table with none has fields named field_1 and so on."""
    rows = filter(any, rows)
    head, named = list(islice(rows, HEAD_ROWS)), named_fields(job)
    if not head:
        raise InputError(f"{title} is empty.")
    usual_width = median_low(len(_filled(row)) for row in head)
    first_full = next(at for at, row in enumerate(head) if len(_filled(row)) >= usual_width)
    first = next((at for at, row in enumerate(head) if holds_any(row, named)), first_full)
    header = _filled(head[first])
    is_data = all(map(_COLUMN_OF["Real"].fullmatch, (cell.replace(",", ".").lstrip("0") + _END for cell in header)))
    if is_data or (any(map(_NUMBERED.fullmatch, named)) and not holds_any(header, named)):
        header, body = [""] * max(map(len, head[first:])), head[first:]
    else:
        body = head[first + 1 :]
    if first:
        job.log(f"In {title}, the table starts below '{' '.join(head[first - 1])[:60].strip()}'.")
    names = _field_names(header)
    coordinates = coordinate_fields(job, names) if job.tool.parameterDefinition("X_FIELD") else None
    source = Source.of_own(layer_of(job, title, chain(body, rows), Layout(names, [], has_decimal_commas, coordinates)))
    source.axes = coordinates if source.features.wkbType() == Qgis.WkbType.Point else None
    return source


def layer_of(job: Job, title: str, rows: Iterator[Row], layout: Layout) -> QgsVectorLayer:
    """A field has the first of its possible types that every value fits, and is otherwise text."""
    guesses = ["Integer64", "Real", "Real," if layout.has_decimal_commas else "Real,?"]
    possible = [[kind] for kind in layout.types] or [guesses for _ in layout.names]
    body, count, overlong, width = [], 0, 0, len(layout.names)
    while batch := list(islice(rows, _ROWS_IN_A_BATCH)):
        job.progress(0, 0.01)(0)
        columns = list(zip_longest(*batch, fillvalue=""))
        for at, cells in enumerate(columns[: len(possible)]):
            possible[at] = _fitting(cells, possible[at])
        if any(map(any, columns[len(possible) :])):
            overlong += sum(any(row[len(possible) :]) for row in batch)
            width = max(width, *(len(_filled(row)) for row in batch))
        count += len(batch)
        body.append(_as_csv(batch))
    _check_widths(job, title, overlong, count)
    names = _field_names([*layout.names, *[""] * (width - len(layout.names))])
    types = [kinds[0].rstrip(",?") if kinds else "String" for kinds in possible] + ["String"] * (width - len(possible))
    axes = [names.index(name) for name in layout.coordinates or ()]
    if axes and all(types[at].startswith(("Integer", "Real")) for at in axes):
        types[axes[0]], types[axes[1]] = "CoordX", "CoordY"
    return _opened(job, title, b"".join([_as_csv([names]), *body]), types)


def _fitting(cells: tuple[str, ...], kinds: list[str]) -> list[str]:
    text = _END.join(cells) + _END if kinds else ""
    if kinds[:1] == ["Integer64"] and _COLUMN_OF["Integer64"].fullmatch(text) and max(map(len, cells)) <= 15:
        return kinds
    # A decimal point rules out a decimal comma.
    kinds = [kind for kind in kinds if "," not in kind or "." not in text]
    return [kind for kind in kinds if kind not in _COLUMN_OF or _COLUMN_OF[kind].fullmatch(text)]


def _check_widths(job: Job, title: str, overlong: int, count: int) -> None:
    fault = f"In {title}, {overlong:,} of {count:,} rows have more values than the header has names."
    if 2 * overlong > count:
        raise InputError(f"{fault} Name every column, and put in quotes any value that holds the separator.")
    if overlong:
        job.warn(f"{fault} A value that holds the separator needs quotes, or those after it move to the wrong fields.")


def _opened(job: Job, title: str, content: bytes, types: list[str]) -> QgsVectorLayer:
    if len(types) > _MOST_FIELDS:
        raise InputError(f"{title} has {len(types):,} columns, and at most {_MOST_FIELDS:,} are read.")
    job.closing.callback(gdal.SetConfigOption, _MOST_FIELDS_SETTING, gdal.GetConfigOption(_MOST_FIELDS_SETTING))
    gdal.SetConfigOption(_MOST_FIELDS_SETTING, str(_MOST_FIELDS))
    path = f"/vsimem/spacetime-{token_hex(8)}.csv"
    for name, data in ((path, content), (f"{path}t", ",".join(types).encode())):
        gdal.FileFromMemBuffer(name, data)
        job.closing.callback(gdal.Unlink, name)
    layer = QgsVectorLayer(path + _OPEN_OPTIONS, title, "ogr", QgsVectorLayer.LayerOptions(False))
    layer.setProviderEncoding("UTF-8")
    return layer


def _as_csv(rows: list[Row]) -> bytes:
    """With semicolons, beside which GDAL takes either decimal mark."""
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows(rows)
    return text.getvalue().encode()


def _filled(row: Row) -> Row:
    """Without the empty cells at its end."""
    return row[: max((at + 1 for at, cell in enumerate(row) if cell), default=0)]


def _as_name(cell: str) -> str:
    """Many programs write the header as a comment."""
    return " ".join(cell.lstrip("#").split()) or cell.strip()


def _field_names(header: Row) -> list[str]:
    names: list[str] = []
    taken: set[str] = set()
    for at, cell in enumerate(header, start=1):
        name = _as_name(cell) or f"field_{at}"
        names.append(free_name(name, taken) if name.lower() in taken else name)
        taken.add(names[-1].lower())
    return names
