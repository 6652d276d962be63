"""Writing one layer's rows to a file or a sink, and checking that all arrived."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ...core.types import InputError, Progress
from ..job import Job
from .columns import Column, free_name, with_columns
from .targets import Target

if TYPE_CHECKING:
    from ..inputs.table import Table

# Styles a layer. The names of the added columns map to the names that they were written under.
Style = Callable[[QgsVectorLayer, dict[str, str]], None]

_ROWS_IN_A_BATCH = 5000


@dataclass(frozen=True)
class Rows:
    """Features with the fields `base`, each with its row in the columns that are to be added."""

    base: QgsFields
    columns: list[Column]
    geometry_type: Qgis.WkbType
    crs: QgsCoordinateReferenceSystem
    features: Iterable[tuple[int, QgsFeature]]
    style: Style
    copy_of: "Table | None" = None

    @property
    def size(self) -> int:
        return len(self.columns[0].values)

    @property
    def fields(self) -> QgsFields:
        return with_columns(self.base, self.columns)


def features_of(geometries: Iterable[QgsGeometry]) -> Iterator[tuple[int, QgsFeature]]:
    for row, geometry in enumerate(geometries):
        feature = QgsFeature()
        feature.setGeometry(geometry)
        yield row, feature


def write_file(job: Job, staged: Path, target: Target, layer: Rows, progress: Progress) -> None:
    driver, fields = QgsVectorFileWriter.driverForExtension(staged.suffix), layer.fields
    table = layer.copy_of if layer.copy_of and layer.copy_of.file and driver == "GPKG" else None
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName, options.fileEncoding = driver, target.table or staged.stem, "UTF-8"
    options.datasourceOptions = QgsVectorFileWriter.defaultDatasetOptions(driver)
    chosen = dict(option.split("=", 1) for option in QgsVectorFileWriter.defaultLayerOptions(driver))
    if driver == "GPKG":
        chosen["FID"] = "fid" if layer.copy_of and layer.copy_of.fid_rises else free_name("fid", fields.names())
        chosen["GEOMETRY_NAME"] = free_name("geom", fields.names())
    elif driver == "FlatGeobuf":
        # Its index sorts the rows, and has no room for those without a geometry.
        chosen["SPATIAL_INDEX"] = "NO"
    options.layerOptions = [f"{key}={value}" for key, value in chosen.items()]
    transforms = job.context.transformContext()
    sink = QgsVectorFileWriter.create(str(staged), fields, layer.geometry_type, layer.crs, transforms, options)
    try:
        if sink.hasError() != QgsVectorFileWriter.WriterError.NoError:
            raise _unwritten(target.uri, sink.errorMessage())
        if not table:
            fill(sink, layer, target.uri, progress)
    finally:
        # This closes the file.
        del sink
    if table and table.file:
        from .columnar import fill_geopackage

        try:
            fill_geopackage(staged, table.file, table.ids, layer.columns, fields.names(), progress)
        except RuntimeError as error:
            raise _unwritten(target.uri, str(error)) from error
    # Closing reports no error, so look at what arrived.
    for path in staged.parent.iterdir():
        _check_can_grow(path)
    if layer.size and driver != "GPX" and QgsVectorLayer(str(staged), "", "ogr").featureCount() != layer.size:
        raise _unwritten(target.uri, "not every row arrived")


def _check_can_grow(path: Path) -> None:
    """Some formats, such as a Shapefile's table, are cut short in silence when the disk fills."""
    if path.is_file():
        size = path.stat().st_size
        with path.open("ab") as file:
            file.write(bytes(65_536))
        os.truncate(path, size)


def _unwritten(where: str, cause: str) -> InputError:
    cure = "Check that the disk has room and the folder is writable, or try a GeoPackage."
    return InputError(f"{where} could not be written. {cure} The cause given: {cause[:300]}")


def fill(sink: QgsFeatureSink, layer: Rows, where: str, progress: Progress) -> None:
    features, done = iter(layer.features), 0
    first, width = layer.base.count(), layer.base.count() + len(layer.columns)
    while batch := list(islice(features, _ROWS_IN_A_BATCH)):
        progress(done / layer.size)
        rows, chunk = np.array([row for row, _ in batch]), [feature for _, feature in batch]
        for feature in chunk:
            feature.resizeAttributes(width)
        for index, column in enumerate(layer.columns, start=first):
            for feature, value in zip(chunk, column.python_values(rows), strict=True):
                if value is not None:
                    feature.setAttribute(index, value)
        if not sink.addFeatures(chunk, QgsFeatureSink.Flag.FastInsert):
            raise _unwritten(where, sink.lastError())
        done += len(batch)
    if not sink.flushBuffer():
        raise _unwritten(where, sink.lastError())


def names_as_written(layer: QgsVectorLayer, written: Rows) -> dict[str, str]:
    """Shapefiles shorten names, but the added columns are still the last ones. Empty if they are missing."""
    count, found = len(written.columns), layer.fields().names()
    names = written.fields.names()[-count:]
    if not set(names) <= set(found):
        names = found[-count:] if len(found) >= written.fields.count() else []
    return dict(zip((column.name for column in written.columns), names, strict=False))
