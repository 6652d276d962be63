"""Points for a table with no geometry, and a CRS for a layer with none."""

import re

import numpy as np
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsGeometry, QgsPointXY, QgsVectorLayer

from ...core.types import InputError, Progress
from ..job import Job
from .memory import read_field
from .numbers import read_numbers
from .sources import Source, copied_without_shapes

WGS84 = "EPSG:4326"

_LONGITUDE = "lon|long|lng|longitud[eo]?|longitudine|längengrad|laengengrad|lengtegraad|долгота|经度|經度|経度|경도"
_LATITUDE = "lat|latitud[eo]?|latitudine|breitengrad|breedtegraad|широта|纬度|緯度|위도"
_DEGREES = (_LONGITUDE, _LATITUDE)
_PLANAR = ("x|easting|rechtswert", "y|northing|hochwert")
_DESTINATIONS = ("to", "end", "end station", "dest", "destination", "dropoff", "drop off")
# These leave a name as plain as it was.
_ASIDES = re.compile(r"\b(deg|degrees?|dd|decimal|wgs|coord|coordinate|north|east|[nem])\b")


def coordinate_fields(job: Job, names: list[str]) -> tuple[str, str] | None:
    """The x and y fields that were given or, if the names leave no doubt, those that are named as such."""
    given = job.text("X_FIELD"), job.text("Y_FIELD")
    if any(given):
        spelt = {name.lower(): name for name in names}
        x, y = (spelt.get((name or "").strip().lower()) for name in given)
        return (x, y) if x and y else None
    is_projected = (crs := _given_crs(job)).isValid() and not crs.isGeographic()
    for axes in (_PLANAR, _DEGREES) if is_projected else (_DEGREES, _PLANAR):
        xs, ys = ({_beside(axis, name): name for name in reversed(names)} for axis in axes)
        pairs = {rest: (xs[rest], ys[rest]) for rest in xs.keys() & ys.keys() - {None}}
        if pairs:
            return pairs.get("") or (next(iter(pairs.values())) if len(pairs) == 1 else None)
    return None


def located(job: Job, source: Source) -> Source:
    """The source as points, or as it is if it has geometries, in the CRS that is given or that its fields imply."""
    features, crs = source.features, _given_crs(job)
    is_table = features.wkbType() == Qgis.WkbType.NoGeometry
    if not (source.axes or is_table or job.text("X_FIELD") or job.text("Y_FIELD")):
        return _in_crs(job, source, crs)
    names = features.fields().names()
    x, y = coordinate_fields(job, names) or _ask_for_fields(job, names)
    if _beside(_LATITUDE, x) is not None and _beside(_LONGITUDE, y) is not None:
        raise InputError(f"X_FIELD is '{x}' and Y_FIELD is '{y}'. Swap them: x is the longitude.")
    if not crs.isValid() and _beside(_LONGITUDE, x) is not None and _beside(_LATITUDE, y) is not None:
        crs = QgsCoordinateReferenceSystem(WGS84)
    in_crs = f", in {crs.userFriendlyIdentifier()}" if crs.isValid() else ""
    job.log(f"The places are read from '{x}' and '{y}'{in_crs}.")
    layer = features if source.axes else _points_from(source, x, y, job.progress(0, 0.05))
    return _placed(source, layer, crs)


def destination_fields(names: list[str]) -> tuple[str, str] | None:
    """The one pair that is named as where a row leads, such as to_lon and to_lat."""
    for axes in (_DEGREES, _PLANAR):
        x, y = ([name for name in names if _beside(axis, name) in _DESTINATIONS] for axis in axes)
        if len(x) == len(y) == 1:
            return x[0], y[0]
    return None


def is_longitude(name: str) -> bool:
    return _beside(_LONGITUDE, name) is not None


def _given_crs(job: Job) -> QgsCoordinateReferenceSystem:
    if job.raw("CRS") is None:
        return QgsCoordinateReferenceSystem()
    crs = job.tool.parameterAsCrs(job.parameters, "CRS", job.context)
    if not crs.isValid() and isinstance(job.raw("CRS"), str):
        raise InputError(f"CRS is '{job.raw('CRS')}', which QGIS does not know. Give one such as EPSG:27700.")
    return crs


def _beside(axis: str, name: str) -> str | None:
    """What else the name says, such as 'begin' in BEGIN_LON. None if it does not name the axis."""
    words = re.sub(r"[\W_\d]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).lower()
    rest, found = re.subn(rf"\b({axis})\b", "", words, count=1)
    return " ".join(_ASIDES.sub("", rest).split()) if found else None


def _ask_for_fields(job: Job, names: list[str]) -> tuple[str, str]:
    if job.text("X_FIELD") or job.text("Y_FIELD"):
        fault = "X_FIELD and Y_FIELD must both be fields of the input."
    else:
        fault = "The input has no geometry, and no one pair of fields named as coordinates. Give X_FIELD and Y_FIELD."
    raise InputError(f"{fault} Its fields are: {', '.join(names[:40])}.")


def _in_crs(job: Job, source: Source, crs: QgsCoordinateReferenceSystem) -> Source:
    own = source.features.sourceCrs()
    if not crs.isValid() or crs == own:
        return source
    if own.isValid():
        job.warn(f"CRS is not used, since the layer has its own: {own.userFriendlyIdentifier()}.")
        return source
    return _placed(source, source.copy(job.progress(0, 0.05)), crs)


def _placed(source: Source, layer: QgsVectorLayer, crs: QgsCoordinateReferenceSystem) -> Source:
    """The source's rows, which the run's own layer now holds."""
    layer.setCrs(crs)
    placed = Source.of_own(layer, time_field=source.time_field)
    placed.has_decimal_commas = source.has_decimal_commas
    placed.times_as_written = source.times_as_written
    return placed


def _points_from(source: Source, x: str, y: str, progress: Progress) -> QgsVectorLayer:
    rows = source.copy(progress)
    layer = copied_without_shapes(rows, rows.fields(), Qgis.WkbType.Point)
    columns = [read_field(layer, name) for name in (x, y)]
    xy = np.column_stack(list(map(read_numbers, columns)))
    placed = np.flatnonzero(np.isfinite(xy).all(axis=1))
    if len(xy) and not len(placed):
        example = " and ".join(f"'{column[:1].texts()[0][:40]}' in '{column.field.name()}'" for column in columns)
        raise InputError(f"No row has numbers for its place: the first has {example}. Give plain decimal numbers.")
    points = (QgsGeometry.fromPointXY(QgsPointXY(*place)) for place in xy[placed].tolist())
    layer.dataProvider().changeGeometryValues(dict(zip((placed + 1).tolist(), points, strict=True)))
    return layer
