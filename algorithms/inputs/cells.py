"""Rows of text, as from a text file or a sheet, made into a layer with typed fields.

GDAL's and QGIS's own guesses lose leading zeros, parts of times, and rows under a title. So the rows are saved in
memory as a plain CSV with stated types, and GDAL reads that.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from secrets import token_hex

from osgeo import gdal
from qgis.core import QgsVectorLayer

from ...core.types import InputError
from ..bulk import collector_paused
from ..field_names import free_name
from ..job import Job

Row = list[str]

_ROWS_IN_A_BATCH = 10_000
_OPEN_OPTIONS = "|option:SEPARATOR=SEMICOLON|option:HEADERS=YES|option:EMPTY_STRING_AS_NULL=YES"
_MOST_FIELDS_SETTING, _MOST_FIELDS = "OGR_CSV_MAX_FIELD_COUNT", 100_000

# With no leading zero, which a code needs, and no more digits than a double holds: GDAL reads through one.
_WHOLE = r"[-+]?(?:0|[1-9]\d{0,14})"
_DECIMAL = r"[-+]?(?:(?:0|[1-9]\d{{0,14}})(?:{mark}\d+)?|{mark}\d+)(?:[eE][-+]?\d{{1,2}})?"
_DATE, _CLOCK = r"\d{4}-\d\d-\d\d", r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,3})?"
_WITH_A_MARK = re.compile(r"[-+]?\d+([.,])\d+")
_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}\b")
_SPELLINGS = {
    "Integer64": _WHOLE,
    "Real": _DECIMAL.format(mark=r"\."),
    "Real,": _DECIMAL.format(mark=","),
    # Not 1,200, whose comma may stand between thousands.
    "Real,?": f"(?!{_MAY_BE_THOUSANDS.pattern})" + _DECIMAL.format(mark=","),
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


def uses_decimal_commas(rows: list[Row], by_semicolons: bool) -> bool:
    """Semicolons are what spreadsheets use where the comma is the decimal mark."""
    matches = filter(None, map(_WITH_A_MARK.fullmatch, chain(*rows)))
    marks = {
        match[1]
        for match in matches
        if not _MAY_BE_THOUSANDS.fullmatch(match[0]) or (by_semicolons and match[1] == ",")
    }
    return marks == {","}


@collector_paused()
def layer_of(job: Job, title: str, rows: Iterator[Row], layout: Layout) -> QgsVectorLayer:
    """A field has the first of its possible types that every value fits, and is otherwise text."""
    guesses = ["Integer64", "Real,"] if layout.has_decimal_commas else ["Integer64", "Real", "Real,?"]
    possible = [[kind] for kind in layout.types] or [guesses for _ in layout.names]
    body, count, overlong, width = [], 0, 0, len(layout.names)
    while batch := list(islice(rows, _ROWS_IN_A_BATCH)):
        job.progress(0, 0.01)(0)
        columns = list(zip_longest(*batch, fillvalue=""))
        for at, cells in enumerate(columns[: len(possible)]):
            possible[at] = _fitting(cells, possible[at])
        if any(map(any, columns[len(possible) :])):
            overlong += sum(any(row[len(possible) :]) for row in batch)
            width = max(width, *(len(filled(row)) for row in batch))
        count += len(batch)
        body.append(_as_csv(batch))
    _check_widths(job, title, overlong, count)
    names = field_names([*layout.names, *[""] * (width - len(layout.names))])
    types = [kinds[0].rstrip(",?") if kinds and (count or layout.types) else "String" for kinds in possible] + [
        "String"
    ] * (width - len(possible))
    axes = [names.index(name) for name in layout.coordinates or ()]
    if axes and all(types[at].startswith(("Integer", "Real")) for at in axes):
        types[axes[0]], types[axes[1]] = "CoordX", "CoordY"
    return _opened(job, title, b"".join([_as_csv([names]), *body]), types)


def _fitting(cells: tuple[str, ...], kinds: list[str]) -> list[str]:
    text = _END.join(cells) + _END if kinds else ""
    if kinds[:1] == ["Integer64"] and _COLUMN_OF["Integer64"].fullmatch(text):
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


def filled(row: Row) -> Row:
    """Without the empty cells at its end."""
    return row[: max((at + 1 for at, cell in enumerate(row) if cell), default=0)]


def field_names(header: Row) -> list[str]:
    names: list[str] = []
    taken: set[str] = set()
    for at, cell in enumerate(header, start=1):
        name = cell or f"field_{at}"
        names.append(free_name(name, taken) if name.lower() in taken else name)
        taken.add(names[-1].lower())
    return names
