"""Arrays as the fields and values of a QGIS layer."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import QgsField, QgsFields, QgsGeometry, QgsPointXY
from qgis.PyQt.QtCore import QDateTime, QMetaType, Qt

from ..field_names import free_name

_TYPES = {
    "i": QMetaType.Type.Int,
    "f": QMetaType.Type.Double,
    "M": QMetaType.Type.QDateTime,
    "O": QMetaType.Type.QString,
}


@dataclass(frozen=True)
class Column:
    """Masked values, NaN and infinity become NULL. The type is that of `like`, or else of the array."""

    name: str
    values: np.ndarray
    like: QgsField | None = None

    @property
    def is_label(self) -> bool:
        """Whether it holds whole numbers or words of our own, which repeat from row to row."""
        return self.like is None and self.values.dtype.kind in "iO"

    def field(self) -> QgsField:
        if self.like is None:
            return QgsField(self.name, _TYPES[self.values.dtype.kind])
        return QgsField(self.name, self.like.type(), "", self.like.length(), self.like.precision())

    def python_values(self, rows: np.ndarray) -> list[Any]:
        """QGIS refuses numpy's scalars."""
        values = self.values[rows]
        if values.dtype.kind == "M":
            ticks = np.ma.masked_where(np.isnat(values), values.astype(np.int64)).tolist()
            after_1970 = QDateTime.fromMSecsSinceEpoch(0, Qt.TimeSpec.UTC).addMSecs
            return [None if tick is None else after_1970(tick) for tick in ticks]
        return (np.ma.masked_invalid(values) if values.dtype.kind == "f" else values).tolist()


def with_columns(fields: QgsFields, columns: list[Column]) -> QgsFields:
    extended = QgsFields(fields)
    for column in columns:
        field = column.field()
        field.setName(free_name(column.name, extended.names()))
        extended.append(field)
    return extended


def cluster_ids(labels: np.ndarray) -> np.ndarray:
    """From 1, and NULL for noise."""
    return np.ma.masked_less(labels + 1, 1)


def wkb_geometries(shapes: Iterable[bytes]) -> Iterator[QgsGeometry]:
    for shape in shapes:
        geometry = QgsGeometry()
        geometry.fromWkb(shape)
        yield geometry


def point_geometries(xy: np.ndarray) -> Iterator[QgsGeometry]:
    return (QgsGeometry.fromPointXY(QgsPointXY(x, y)) for x, y in zip(*xy.T.tolist(), strict=True))
