"""Rows in a memory layer, from which QGIS's own code writes any format."""

import os
from collections.abc import Iterable
from functools import cache
from itertools import islice, repeat
from operator import or_
from pathlib import Path

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsMemoryProviderUtils,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMetaType, QVariant

from ...core.types import InputError, Progress, counted
from ..bulk import collector_paused
from ..inputs.memory import read_field
from ..job import Job, as_feedback
from .columns import Column, with_columns
from .formats import LONGEST_TEXT, layer_options
from .targets import Target

_ROWS_IN_A_BATCH = 10_000


def layer_of(
    geometries: Iterable[QgsGeometry], kind: Qgis.WkbType, crs: QgsCoordinateReferenceSystem
) -> QgsVectorLayer:
    layer = QgsMemoryProviderUtils.createMemoryLayer("", QgsFields(), kind, crs, False)
    features = map(_feature_at, geometries)
    while batch := list(islice(features, _ROWS_IN_A_BATCH)):
        if not layer.dataProvider().addFeatures(batch)[0]:
            raise RuntimeError(layer.dataProvider().lastError())
    return layer


@collector_paused()
def repeated(copy: QgsVectorLayer, rows: np.ndarray, progress: Progress) -> QgsVectorLayer:
    """These rows of a memory layer, which come in order, as a new one."""
    layer = QgsMemoryProviderUtils.createMemoryLayer("", copy.fields(), copy.wkbType(), copy.crs(), False)
    repeats = np.bincount(rows, minlength=copy.featureCount()).tolist()
    for feature, count in zip(copy.getFeatures(), counted(repeats, progress), strict=True):
        if count and not layer.dataProvider().addFeatures([feature] * count)[0]:
            raise InputError(f"A row does not fit its layer's fields: {layer.dataProvider().lastError()[:200]}")
    return layer


def _feature_at(geometry: QgsGeometry) -> QgsFeature:
    feature = QgsFeature()
    feature.setGeometry(geometry)
    return feature


@collector_paused()
def add_columns(layer: QgsVectorLayer, columns: list[Column], progress: Progress) -> None:
    provider, first = layer.dataProvider(), layer.fields().count()
    provider.addAttributes(with_columns(layer.fields(), columns).toList()[first:])
    layer.updateFields()
    count, by_index = layer.featureCount(), dict(enumerate(columns, start=first))
    for start in range(0, count, _ROWS_IN_A_BATCH):
        progress(start / count)
        changes = _changes(by_index, np.arange(start, min(start + _ROWS_IN_A_BATCH, count)))
        # A memory layer numbers its features from 1.
        if not provider.changeAttributeValues(dict(enumerate(changes, start=start + 1))):
            raise RuntimeError(provider.errors())


def _changes(columns: dict[int, Column], rows: np.ndarray) -> Iterable[dict[int, object]]:
    """Each row's values by their field's index.

    A cluster's rows share their id, size and role. Converting those once nearly halves the time to add them.
    """
    values = {at: column.python_values(rows) for at, column in columns.items()}
    shared = {at: values.pop(at) for at, column in columns.items() if column.is_label}

    @cache
    def converted(*row: object) -> dict[int, object]:
        return {at: QVariant(value) for at, value in zip(shared, row, strict=True) if value is not None}

    labels = map(converted, *shared.values()) if shared else repeat({}, len(rows))
    others = map(dict, map(zip, repeat(values), zip(*values.values(), strict=True)))
    return map(or_, labels, others) if values else labels


def write_file(
    job: Job, layer: QgsVectorLayer, target: Target, staged: Path, progress: Progress, *, keeps_fid: bool = False
) -> None:
    _warn_of_long_text(job, layer, target)
    is_points = layer.geometryType() in (Qgis.GeometryType.Point, Qgis.GeometryType.Null)
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = target.driver
    options.layerName = target.layer_name
    options.fileEncoding = "UTF-8"
    options.datasourceOptions = QgsVectorFileWriter.defaultDatasetOptions(target.driver)
    options.layerOptions = layer_options(staged, layer.fields(), is_points=is_points, keeps_fid=keeps_fid)
    with as_feedback(progress) as feedback:
        options.feedback = feedback
        failure, cause, written, _ = QgsVectorFileWriter.writeAsVectorFormatV3(
            layer, str(staged), job.context.transformContext(), options
        )
    if failure != QgsVectorFileWriter.WriterError.NoError:
        raise unwritten(target, cause)
    if not staged.exists():
        # QGIS adds the suffix that it prefers, such as .geojson after .json.
        Path(written).rename(staged)


def check_arrived(target: Target, staged: Path, count: int) -> None:
    """Closing a file reports no error, so look at what is in it."""
    for path in staged.parent.iterdir():
        _check_can_grow(path)
    if count and QgsVectorLayer(str(staged), "", "ogr").featureCount() != count:
        raise unwritten(target, "not every row arrived")


def write_to_sink(job: Job, name: str, layer: QgsVectorLayer) -> str:
    """For a database server, or a layer that is appended to. Returns QGIS's name for the result."""
    new_keys = QgsFeatureSink.SinkFlag.RegeneratePrimaryKey
    sink, result = job.tool.parameterAsSink(
        job.parameters, name, job.context, layer.fields(), layer.wkbType(), layer.crs(), new_keys
    )
    if not (sink.addFeatures(layer.getFeatures(), QgsFeatureSink.Flag.FastInsert) and sink.flushBuffer()):
        raise InputError(f"{name} could not be written. The cause given: {sink.lastError()[:300]}")
    return result


def unwritten(target: Target, cause: str) -> InputError:
    cure = "Check that the disk has room and the folder is writable, or try a GeoPackage."
    return InputError(f"{target.path} could not be written. {cure} The cause given: {cause[:300]}")


def _check_can_grow(path: Path) -> None:
    """Some formats, such as a Shapefile's table, are cut short in silence when the disk fills."""
    if path.is_file():
        size = path.stat().st_size
        with path.open("ab") as file:
            file.write(bytes(65_536))
        os.truncate(path, size)


def _warn_of_long_text(job: Job, layer: QgsVectorLayer, target: Target) -> None:
    if not (most := LONGEST_TEXT.get(target.driver)):
        return
    for field in layer.fields():
        # A character takes up to four bytes.
        if field.type() == QMetaType.Type.QString and not 0 < 4 * field.length() <= most:
            longest = max(len(text.encode()) for text in {"", *read_field(layer, field.name()).texts()})
            if longest > most:
                job.warn(f"Text in '{field.name()}' is cut at {most} bytes in this format. Try a GeoPackage.")
