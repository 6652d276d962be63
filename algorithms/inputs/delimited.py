"""Delimited text, by its path or as a layer that QGIS has loaded."""

import csv
import gzip
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO
from urllib.parse import parse_qsl, quote

from qgis.core import Qgis, QgsFeatureRequest, QgsFeatureSource, QgsField, QgsVectorLayer
from qgis.PyQt.QtCore import QMetaType

from ...core.types import InputError
from ..job import Job
from .cells import Layout, layer_of
from .headers import HEAD_ROWS, holds_any, named_fields, table_of
from .sources import Source
from .values import Values, as_text

_SUFFIXES = (".csv", ".tsv", ".psv", ".txt", ".dat", "")
# The earlier wins a tie.
_SEPARATORS = "\t;|, "
_TYPES = {
    QMetaType.Type.Bool: "Integer(Boolean)",
    QMetaType.Type.Int: "Integer",
    QMetaType.Type.LongLong: "Integer64",
    QMetaType.Type.Double: "Real",
    QMetaType.Type.QDate: "Date",
    QMetaType.Type.QTime: "Time",
    QMetaType.Type.QDateTime: "DateTime",
}
# The options of a loaded layer that leave its rows as Python's csv module reads them.
_PLAIN_OPTIONS = {"type", "delimiter", "encoding", "xField", "yField", "crs", "geomType", "field"}
_PLAIN_OPTIONS |= {"maxFields", "detectTypes", "spatialIndex", "subsetIndex", "watchFile"}


def table_in(job: Job, path: Path, layer: QgsVectorLayer | None) -> Source | None:
    """None if the file is no delimited text, or is best read as QGIS has loaded it."""
    if layer is not None and layer.providerType() == "delimitedtext":
        return _read_again(job, path, layer)
    is_text = Path(path.name.lower().removesuffix(".gz")).suffix in _SUFFIXES
    is_described = layer is not None and (layer.isSpatial() or "|option:" in layer.source())
    if not is_text or is_described or path.with_suffix(".csvt").exists():
        return None
    with lines_of(path, job.text("ENCODING")) as lines:
        head = list(islice(lines, HEAD_ROWS))
        separator = max(_SEPARATORS, key=partial(_fit, head, named_fields(job)))
        rows = csv.reader(chain(head, lines), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            return table_of(job, path.name, rows, by_semicolons=separator == ";")
        except csv.Error as error:
            raise InputError(
                f"{path.name} cannot be read as a table: at line {rows.line_num:,}, {error}. Look for a quotation "
                "mark that is not closed, there or above."
            ) from error


def as_written(layer: QgsVectorLayer, features: QgsFeatureSource, name: str) -> Values | None:
    """The text of a field, for these features of the layer. None for a virtual or a joined field.

    Where one time in a column is spelt otherwise, QGIS keeps only the dates. It also drops any AM or PM.
    """
    twin = QgsVectorLayer(f"{layer.source()}&field={quote(name, safe='')}:text", "", "delimitedtext")
    if name not in twin.fields().names():
        return None
    request = QgsFeatureRequest().setFlags(Qgis.FeatureRequestFlag.NoGeometry)
    written = {feature.id(): as_text(feature[name]) for feature in twin.getFeatures(request)}
    texts = [written.get(feature.id(), "") for feature in features.getFeatures(request.setNoAttributes())]
    return Values(QgsField(name, QMetaType.Type.QString), texts)


@contextmanager
def lines_of(path: Path, encoding: str | None) -> Iterator[IO[str]]:
    """With no encoding given, the file is in UTF-8, or what its byte order mark says."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rb") as file:
            marked = json.detect_encoding(file.read(4))
        encoding = marked if marked != "utf-8" else encoding or marked
        with opener(path, "rt", encoding=encoding, newline="") as lines:
            yield lines
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{path.name} cannot be read as text in the encoding {encoding}. Give its ENCODING, such as windows-1252 "
            "for Western Europe and the Americas, GBK or Shift_JIS, or save it as UTF-8."
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} exists but cannot be read: {error}.") from error


def _fit(lines: list[str], named: set[str], separator: str) -> tuple[bool, int]:
    """Whether the separator brings out a field that the user named, and how many rows it makes equally wide."""
    try:
        rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return False, 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return any(holds_any(row, named) for row in rows), max(widths.values(), default=0)


def _read_again(job: Job, path: Path, layer: QgsVectorLayer) -> Source | None:
    """With the layer's own fields. That takes a third of the time that QGIS needs, and loses no part of a time."""
    options = dict(parse_qsl(layer.source().partition("?")[2]))
    separator = options.get("delimiter", ",").replace("\\t", "\t")
    names, axes = layer.fields().names(), (options.get("xField", ""), options.get("yField", ""))
    is_plain = options.keys() <= _PLAIN_OPTIONS and options.get("type", "csv") == "csv" and len(separator) == 1
    if not is_plain or (layer.isSpatial() and not set(axes) <= set(names)):
        return None
    types = [_TYPES.get(field.type(), "String") for field in layer.fields()]
    layout = Layout(names, types, coordinates=axes if layer.isSpatial() else None)
    try:
        with lines_of(path, options.get("encoding")) as lines:
            rows = filter(None, csv.reader(lines, delimiter=separator, strict=True))
            if [name.strip() for name in next(rows, [])] != names:
                return None
            table = layer_of(job, layer.name(), rows, layout)
    except (InputError, csv.Error):
        return None
    table.setCrs(layer.crs())
    is_alike = (table.featureCount(), table.wkbType()) == (layer.featureCount(), layer.wkbType())
    return Source.of_own(table) if is_alike else None
