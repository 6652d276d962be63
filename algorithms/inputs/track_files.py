"""Tracks that are not stored as a table of fixes."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureSource,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsMemoryProviderUtils,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType, QXmlStreamReader

from ...core.types import InputError
from ..field_names import free_name
from ..job import Job
from .cells import Layout, Row, layer_of
from .coordinates import WGS84
from .delimited import lines_of
from .sources import Source

_PLT_HEADER_LINES = 6
_FIELDS = {"longitude": "Real", "latitude": "Real", "altitude": "Real", "time": "String", "track": "String"}


def fixes_in(job: Job, path: Path, *, wants_fixes: bool) -> Source | None:
    """None if the file is to be read as any other."""
    suffix = path.suffix.lower()
    if suffix == ".plt":
        rows = list(_plt_rows(path))
    elif suffix in (".kml", ".kmz") and wants_fixes:
        rows = list(_kml_rows(path))
    else:
        return None
    if not rows:
        return None
    layout = Layout(list(_FIELDS), list(_FIELDS.values()), coordinates=("longitude", "latitude"))
    layer = layer_of(job, path.name, iter(rows), layout)
    layer.setCrs(QgsCoordinateReferenceSystem(WGS84))
    return Source.of_own(layer, time_field="time")


def vertices_of(lines: QgsFeatureSource) -> Source:
    """A fix for each vertex, with its line's fields, its line's number, and its M as the time."""
    if not QgsWkbTypes.hasM(lines.wkbType()):
        raise InputError(
            "These lines have no times. Tracks need a point for each fix, or lines whose M values are times, or "
            "a KML file with gx:Track. From a GPX file, load the track_points."
        )
    fields = QgsFields(lines.fields())
    fields.append(QgsField(free_name("line", fields.names()), QMetaType.Type.Int))
    fields.append(QgsField(time_field := free_name("time", fields.names()), QMetaType.Type.Double))
    kind = Qgis.WkbType.PointZM if QgsWkbTypes.hasZ(lines.wkbType()) else Qgis.WkbType.PointM
    layer = QgsMemoryProviderUtils.createMemoryLayer(lines.sourceName(), fields, kind, lines.sourceCrs(), False)
    for number, line in enumerate(lines.getFeatures(), start=1):
        fixes, values = [], [*line.attributes(), number]
        for vertex in line.geometry().vertices():
            fixes.append(fix := QgsFeature())
            fix.setAttributes([*values, vertex.m()])
            fix.setGeometry(QgsGeometry(vertex))
        if not layer.dataProvider().addFeatures(fixes)[0]:
            raise InputError(f"Line {number:,} does not fit its layer's fields: {layer.dataProvider().lastError()}")
    return Source.of_own(layer, time_field=time_field)


def _plt_rows(path: Path) -> Iterator[Row]:
    """GeoLife's format. Its times are in UTC, and its altitudes in feet."""
    with lines_of(path, "latin-1") as lines:
        for row in filter(None, csv.reader(islice(lines, _PLT_HEADER_LINES, None), skipinitialspace=True)):
            latitude, longitude, _, altitude, _, date, clock, *_ = [*row, *[""] * 7]
            yield [longitude, latitude, altitude, f"{date} {clock}Z", path.stem]


def _kml_rows(path: Path) -> Iterator[Row]:
    """GDAL reads a gx:Track as a line, without its times."""
    reader = QXmlStreamReader(_kml_text(path))
    placemarks, name = 0, ""
    texts: dict[str, list[str]] = {"when": [], "coord": []}
    while not reader.atEnd():
        token, element = reader.readNext(), reader.name()
        if token == QXmlStreamReader.TokenType.StartElement:
            if element == "Placemark":
                placemarks += 1
                name = str(placemarks)
            elif element == "name":
                name = reader.readElementText()
            elif element == "Track":
                texts = {"when": [], "coord": []}
            elif element in texts:
                texts[element].append(reader.readElementText().strip())
        elif token == QXmlStreamReader.TokenType.EndElement and element == "Track":
            if len(texts["when"]) != len(texts["coord"]):
                raise InputError(f"In {path.name}, the track '{name}' has unequal numbers of times and places.")
            for time, place in zip(texts["when"], texts["coord"], strict=True):
                yield [*[*place.replace(",", " ").split(), "", "", ""][:3], time, name]
    if reader.hasError():
        raise InputError(f"{path.name} cannot be read: at line {reader.lineNumber():,}, {reader.errorString()}")


def _kml_text(path: Path) -> bytes:
    if path.suffix.lower() == ".kml":
        return path.read_bytes()
    try:
        with ZipFile(path) as archive:
            return archive.read(next(name for name in archive.namelist() if name.lower().endswith(".kml")))
    except (BadZipFile, StopIteration) as error:
        raise InputError(f"{path} exists but cannot be read as a KMZ file.") from error
