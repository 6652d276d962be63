"""The columns of a memory layer, fetched by QGIS's own code where it can."""

from array import array

import numpy as np
from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsGeometry,
    QgsPoint,
    QgsVectorLayer,
    QgsVectorLayerUtils,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QVariant

from ...core.types import Floats, Progress, silent
from ..bulk import collector_paused
from ..job import is_null
from .values import Values

_ROWS_IN_A_STEP = 5000
# $x and $y are twice as fast as x($geometry), but take an empty multipoint for (0, 0). $x_at gives NULL for it.
_AXES = ("$x_at(0)", "$y", "$z")


@collector_paused()
def read_field(layer: QgsVectorLayer, name: str) -> Values:
    values, _ = QgsVectorLayerUtils.getValues(layer, name)
    if QVariant in set(map(type, values)):
        values = [None if is_null(value) else value for value in values]
    return Values(layer.fields().field(name), values)


def read_places(layer: QgsVectorLayer, progress: Progress = silent) -> Floats:
    """The x, y and z of each row, or NaN. A line or a polygon stands by a point on it."""
    xyz = np.full((layer.featureCount(), 3), np.nan)
    if QgsWkbTypes.flatType(layer.wkbType()) == Qgis.WkbType.Point and _filled_in_bulk(layer, xyz):
        return xyz
    if not layer.isSpatial():
        return xyz
    places = array("d")
    for row, feature in enumerate(layer.getFeatures(QgsFeatureRequest().setNoAttributes())):
        if row % _ROWS_IN_A_STEP == 0:
            progress(row / len(xyz))
        point = _point_on(feature.geometry())
        places.extend((point.x(), point.y(), point.z()))
    return np.array(places).reshape(-1, 3)


def read_shapes(layer: QgsVectorLayer) -> list[bytes | None]:
    """As WKB without curves, Z or M, which shapely may not read."""
    return [_flat_wkb(feature.geometry()) for feature in layer.getFeatures(QgsFeatureRequest().setNoAttributes())]


def _filled_in_bulk(layer: QgsVectorLayer, xyz: Floats) -> bool:
    """QGIS passes over rows with no point, so this serves only where there are none."""
    for axis, expression in enumerate(_AXES[: 2 + QgsWkbTypes.hasZ(layer.wkbType())]):
        values, *_ = QgsVectorLayerUtils.getDoubleValues(layer, expression)
        if len(values) < len(xyz):
            return False
        xyz[:, axis] = values
    return True


def _flat_wkb(geometry: QgsGeometry) -> bytes | None:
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
