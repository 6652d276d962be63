"""The only way to read a layer: columns and places as arrays, and the rows again for copying."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsPoint,
    QgsProcessingFeatureSource,
    QgsProcessingFeatureSourceDefinition,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType

from ...core.types import Floats, InputError, Ints, Progress, silent
from ..job import Job, is_null
from .values import Values

if TYPE_CHECKING:
    from .columnar import PlainFile

CHANGED = "The input layer changed while the tool ran. Run it again."
# Under this many values, loading pyarrow takes longer than it saves.
_WORTH_COLUMNS = 10_000
_ROWS_IN_A_STEP, _BYTES_IN_A_VALUE = 5000, 80
_AS_THEY_ARE = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks


@dataclass(frozen=True)
class Table:
    """A layer's rows in their own order. `xy` is in the layer's CRS, and NaN where a row has no place."""

    source: QgsProcessingFeatureSource
    ids: Ints
    xy: Floats
    z: Floats
    columns: dict[str, Values]
    # Whether the first field is a fid that rises from row to row. Only then does QGIS keep it as a primary key.
    fid_rises: bool
    # Each row's geometry as WKB, if that was asked for.
    shapes: list[bytes | None]
    # Where the columnar route can read the rows again.
    file: "PlainFile | None" = None

    def __len__(self) -> int:
        return len(self.ids)

    def features(self) -> Iterator[tuple[int, QgsFeature]]:
        """Each row's number and its feature, read again so that the features need no memory meanwhile."""
        row_of: dict[int, int] = {}
        ids = self.ids.tolist()
        row = -1
        for row, feature in enumerate(self.source.getFeatures(QgsFeatureRequest(), _AS_THEY_ARE)):
            if row < len(ids) and feature.id() == ids[row]:
                yield row, feature
                continue
            # A database need not give the same order twice.
            row_of = row_of or {feature_id: at for at, feature_id in enumerate(ids)}
            if feature.id() not in row_of:
                row = len(ids)
                break
            yield row_of[feature.id()], feature
        if row + 1 != len(ids):
            raise InputError(CHANGED)


def open_source(job: Job, parameter: str) -> QgsProcessingFeatureSource:
    source = job.tool.parameterAsSource(_with_track_points(job, parameter), parameter, job.context)
    if source is None:
        raise InputError(job.tool.invalidSourceError(job.parameters, parameter))
    return source


def read_table(
    job: Job, parameter: str, names: list[str], progress: Progress = silent, *, shapes: bool = False
) -> Table:
    """The named fields of the layer that a parameter gives and, if asked for, its whole geometries."""
    source = open_source(job, parameter)
    fields, expected = source.fields(), max(source.featureCount(), 1)
    indices = {name: fields.lookupField(name) for name in names}
    for name, index in indices.items():
        if index < 0:
            raise InputError(
                f"The layer has no field '{name}'. Its fields are: {', '.join(fields.names()[:40])}. "
                "If that looks wrong, skip any lines above the header, and check the separator."
            )
    _check_memory(expected, job.tool.bytes_in_a_row + _BYTES_IN_A_VALUE * len(indices))
    has_fid = fields.lookupField("fid") == 0 and fields.at(0).type() in (QMetaType.Type.Int, QMetaType.Type.LongLong)
    if has_fid:
        indices["fid"] = 0
    file = _plain_file(job, parameter) if expected * max(len(names), 1) >= _WORTH_COLUMNS and not shapes else None
    wkb: list[bytes | None] = []
    if not (file and (read := file.read({name: fields.at(at) for name, at in indices.items()}, expected, progress))):
        file, read = None, _read_features(source, indices, wkb if shapes else None, progress)
    ids, xyz, columns = read
    if not len(ids) and source.featureCount() > 0:
        raise InputError(
            f"{parameter} says that it has {expected:,} rows, but gives none. Check its file or its database."
        )
    fid_rises = has_fid and bool(np.all(np.diff(columns["fid"].numbers(), prepend=-1) > 0))
    return Table(source, ids, xyz[:, :2], xyz[:, 2], columns, fid_rises, wkb, file)


def _with_track_points(job: Job, parameter: str) -> dict[str, Any]:
    """A bare path would open a GPX file's waypoints, even if it is all tracks."""
    path = job.raw(parameter)
    if isinstance(path, str) and path.lower().endswith(".gpx"):
        tracks = f"{path}|layername=track_points"
        return job.parameters | ({parameter: tracks} if any(QgsVectorLayer(tracks).getFeatures()) else {})
    return job.parameters


def _check_memory(rows: int, bytes_each: int) -> None:
    needed, present = rows * bytes_each / 2**30, QgsApplication.systemMemorySizeMb() / 2**10
    if needed > present > 0:
        raise InputError(
            f"{rows:,} rows would need about {needed:,.1f} GB of memory, and this machine has {present:,.1f} GB. "
            "Run the tool on one area, period or set of tracks at a time."
        )


def _plain_file(job: Job, parameter: str) -> "PlainFile | None":
    value = job.raw(parameter)
    if isinstance(value, QgsProcessingFeatureSourceDefinition) and (
        value.selectedFeaturesOnly or value.featureLimit != -1 or value.filterExpression
    ):
        return None
    layer = job.layer(parameter)
    if layer is None or layer.providerType() != "ogr" or not find_spec("pyarrow"):
        return None
    from .columnar import PlainFile

    return PlainFile.of(layer)


def _read_features(
    source: QgsProcessingFeatureSource, indices: dict[str, int], wkb: list[bytes | None] | None, progress: Progress
) -> tuple[Ints, Floats, dict[str, Values]]:
    request = QgsFeatureRequest().setSubsetOfAttributes(list(indices.values()))
    only_points = QgsWkbTypes.flatType(source.wkbType()) == Qgis.WkbType.Point
    expected, ids, places = max(source.featureCount(), 1), array("q"), array("d")
    columns: list[tuple[int, list[Any]]] = [(index, []) for index in indices.values()]
    for row, feature in enumerate(source.getFeatures(request, _AS_THEY_ARE)):
        if row % _ROWS_IN_A_STEP == 0:
            progress(min(row / expected, 1))
        point = feature.geometry().vertexAt(0) if only_points else _point_on(feature.geometry())
        ids.append(feature.id())
        places.extend((point.x(), point.y(), point.z()))
        if wkb is not None:
            wkb.append(_flat_wkb(feature.geometry()))
        for index, values in columns:
            value = feature.attribute(index)
            values.append(None if is_null(value) else value)
    fields = source.fields()
    named = {name: Values(fields.at(index), values) for name, (index, values) in zip(indices, columns, strict=True)}
    return np.array(ids), np.array(places).reshape(-1, 3), named


def _flat_wkb(geometry: QgsGeometry) -> bytes | None:
    """Without curves, Z or M, which shapely may not read."""
    if geometry.isEmpty():
        return None
    flat = geometry.constGet().segmentize()
    flat.dropZValue()
    flat.dropMValue()
    return flat.asWkb().data()


def _point_on(geometry: QgsGeometry) -> QgsPoint:
    if geometry.isEmpty() or geometry.constGet().nCoordinates() == 1:
        return geometry.vertexAt(0)
    is_line = geometry.type() == Qgis.GeometryType.Line
    inner = geometry.interpolate(geometry.length() / 2) if is_line else geometry.pointOnSurface()
    return (geometry if inner.isEmpty() else inner).vertexAt(0)
