"""The rows of an input, and a copy of them in memory."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsFeatureSource,
    QgsFeedback,
    QgsField,
    QgsFields,
    QgsMemoryProviderUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMetaType, QThread

from ...core.numerics.threads import awaited
from ...core.types import InputError, Progress
from ..job import as_feedback
from .values import Values

if TYPE_CHECKING:
    from .columnar import PlainFile

# Under this many values, loading pyarrow takes longer than it saves.
_WORTH_COLUMNS = 30_000


class Source:
    """`whole` is the layer behind the features, if they are all of it. Close the source when the run ends."""

    def __init__(self, features: QgsFeatureSource, whole: QgsVectorLayer | None = None) -> None:
        self.features, self.whole = features, whole
        # Of fixes that were unpacked from a track.
        self.time_field: str | None = None
        # The x and y fields of a table that has its points from them, but no CRS yet.
        self.axes: tuple[str, str] | None = None
        # Whether it is text whose other numbers show that 1.200 is twelve hundred.
        self.has_decimal_commas = False
        # Of a delimited text layer: reads a field's text, where QGIS gives dates or times.
        self.times_as_written: Callable[[str], Values | None] | None = None
        # Whether all its fields are to be written by columns, if they can be read so.
        self.is_streamed = False
        self._copy: QgsVectorLayer | None = None
        self._copying: Future[QgsVectorLayer] | None = None
        self._stop_copying = QgsFeedback()

    @classmethod
    def of_own(cls, layer: QgsVectorLayer, *, time_field: str | None = None) -> "Source":
        """A layer that this run made. If it is in memory, it serves as its own copy."""
        source = cls(layer, layer)
        source.time_field = time_field
        source._copy = layer if layer.providerType() == "memory" else None
        return source

    @cached_property
    def file(self) -> "PlainFile | None":
        """Where the columnar route can read the rows."""
        if self.whole is None or self.whole.providerType() != "ogr":
            return None
        if self.whole.featureCount() * self.whole.fields().count() < _WORTH_COLUMNS:
            return None
        try:
            from .columnar import PlainFile
        except ImportError:
            # pyarrow is missing, or was built for another numpy.
            return None
        return PlainFile.of(self.whole)

    def start_copy(self) -> None:
        """On another core, while the columns are read and clustered."""
        if self.file:
            pool = ThreadPoolExecutor(1)
            self._copying = pool.submit(self._copy_for, QThread.currentThread())
            pool.shutdown(wait=False)

    def copy(self, progress: Progress) -> QgsVectorLayer:
        """All rows in a memory layer, which is the run's to change."""
        if self._copy is None and self._copying:
            self._copy = awaited(progress, self._copying.result)
        elif self._copy is None:
            with as_feedback(progress) as feedback:
                self._copy = in_memory(self.features, feedback)
        return self._copy

    def close(self) -> None:
        self._stop_copying.cancel()
        if self._copying:
            self._copying.exception()
        vars(self).clear()

    def _copy_for(self, thread: QThread) -> QgsVectorLayer:
        layer = in_memory(self.features, self._stop_copying)
        layer.moveToThread(thread)
        return layer


def in_memory(features: QgsFeatureSource, feedback: QgsFeedback) -> QgsVectorLayer:
    layer = features.materialize(QgsFeatureRequest(), feedback)
    if layer.dataProvider().hasErrors():
        layer = _copied_by_force(features)
    return layer


def _copied_by_force(features: QgsFeatureSource) -> QgsVectorLayer:
    """A memory layer refuses to add text that is longer than its field, or a polygon among points. Files have both."""
    layer = copied_without_shapes(features, _without_widths(features.fields()), features.wkbType())
    shapes = (feature.geometry() for feature in features.getFeatures())
    layer.dataProvider().changeGeometryValues(dict(enumerate(shapes, start=1)))
    return layer


def copied_without_shapes(features: QgsFeatureSource, fields: QgsFields, kind: Qgis.WkbType) -> QgsVectorLayer:
    """Its features are numbered from 1, as in any memory layer."""
    layer = QgsMemoryProviderUtils.createMemoryLayer(features.sourceName(), fields, kind, features.sourceCrs(), False)
    for feature in features.getFeatures():
        feature.clearGeometry()
        if not layer.dataProvider().addFeature(feature):
            raise InputError(f"A row does not fit its layer's fields: {layer.dataProvider().lastError()[:200]}")
    return layer


def _without_widths(fields: QgsFields) -> QgsFields:
    widened = QgsFields()
    for field in map(QgsField, fields):
        if field.type() == QMetaType.Type.QString:
            field.setLength(0)
        widened.append(field)
    return widened


def is_as_stored(layer: QgsVectorLayer) -> bool:
    """With no filter, unsaved edit, virtual field or join."""
    fields = layer.fields()
    are_stored = all(fields.fieldOrigin(at) == Qgis.FieldOrigin.Provider for at in range(len(fields)))
    return are_stored and not (layer.isEditable() or layer.subsetString())
