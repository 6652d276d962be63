"""The only code that reads features: columns and places as arrays, and the rows again for copying."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsGeometry,
    QgsPoint,
    QgsProcessingFeatureSource,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QMetaType

from ...core.types import Floats, InputError, Ints, Progress
from ..job import Job, is_null

_ROWS_IN_A_STEP = 5000
_AS_THEY_ARE = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks


@dataclass(frozen=True)
class Values:
    """A field, and its value in each row. NULL is None."""

    field: QgsField
    values: list[Any]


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
            raise InputError("The input layer changed while the tool ran. Run it again.")


def open_source(job: Job, parameter: str) -> QgsProcessingFeatureSource:
    parameters, path = job.parameters, job.raw(parameter)
    if isinstance(path, str) and path.lower().endswith(".gpx"):
        # A bare path would open the waypoints, even of a file that is all tracks.
        tracks = f"{path}|layername=track_points"
        parameters = parameters | ({parameter: tracks} if any(QgsVectorLayer(tracks).getFeatures()) else {})
    source = job.tool.parameterAsSource(parameters, parameter, job.context)
    if source is None:
        raise InputError(job.tool.invalidSourceError(job.parameters, parameter))
    return source


def read_table(
    source: QgsProcessingFeatureSource, names: list[str], progress: Progress, *, shapes: bool = False
) -> Table:
    fields = source.fields()
    indices = {name: fields.lookupField(name) for name in names}
    for name, index in indices.items():
        if index < 0:
            raise InputError(f"The layer has no field '{name}'. Its fields are: {', '.join(fields.names())}.")
    has_fid = fields.lookupField("fid") == 0 and fields.at(0).type() in (QMetaType.Type.Int, QMetaType.Type.LongLong)
    if has_fid:
        indices["fid"] = 0
    request = QgsFeatureRequest().setSubsetOfAttributes(list(indices.values()))
    only_points = QgsWkbTypes.flatType(source.wkbType()) == Qgis.WkbType.Point
    expected = max(source.featureCount(), 1)
    ids, places = array("q"), array("d")
    wkb: list[bytes | None] = []
    columns: list[tuple[int, list[Any]]] = [(index, []) for index in indices.values()]
    for row, feature in enumerate(source.getFeatures(request, _AS_THEY_ARE)):
        if row % _ROWS_IN_A_STEP == 0:
            progress(min(row / expected, 1))
        point = feature.geometry().vertexAt(0) if only_points else _point_on(feature.geometry())
        ids.append(feature.id())
        if shapes:
            wkb.append(_flat_wkb(feature.geometry()))
        places.extend((point.x(), point.y(), point.z()))
        for index, values in columns:
            value = feature.attribute(index)
            values.append(None if is_null(value) else value)
    named = {name: Values(fields.at(index), values) for name, (index, values) in zip(indices, columns, strict=True)}
    fid_rises = has_fid and bool(np.all(np.diff(np.array(named["fid"].values, float), prepend=-1) > 0))
    xyz = np.array(places).reshape(-1, 3)
    return Table(source, np.array(ids), xyz[:, :2], xyz[:, 2], named, fid_rises, wkb)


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
