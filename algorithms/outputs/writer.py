"""The only code that writes features. No earlier output is touched until all new ones are whole."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from ...core.types import InputError, Progress, silent
from ..job import Job
from .columns import Column, free_name, with_columns
from .targets import Target, put_in_place, source_of, target_of

if TYPE_CHECKING:
    from ..inputs.table import Table

# Styles a layer. The names of the added columns map to the names that they were written under.
Style = Callable[[QgsVectorLayer, dict[str, str]], None]

_ROWS_IN_A_BATCH = 5000


@dataclass(frozen=True)
class _Layer:
    """Features with the fields `base`, each with its row in the columns that are to be added."""

    base: QgsFields
    columns: list[Column]
    geometry_type: Qgis.WkbType
    crs: QgsCoordinateReferenceSystem
    size: int
    features: Iterable[tuple[int, QgsFeature]]
    style: Style
    # Whether a field named fid can stay the primary key, without losing or reordering rows.
    keeps_fid: bool = False
    copy_of: "Table | None" = None

    @property
    def fields(self) -> QgsFields:
        return with_columns(self.base, self.columns)


class Writer:
    """Checks every destination at once, stages the outputs beside them, and moves them in on `commit`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        wanted = {each.name(): target_of(job, each.name()) for each in job.tool.destinationParameterDefinitions()}
        self._targets = {name: target for name, target in wanted.items() if target}
        self._staged: dict[str, Path] = {}
        self._layers: dict[str, _Layer] = {}
        self._results: dict[str, Any] = {}

    def __enter__(self) -> "Writer":
        inputs = (each.name() for each in self._job.tool.parameterDefinitions() if each.type() == "source")
        taken = {name: source for name in inputs if (source := source_of(self._job, name))}
        for name, target in self._targets.items():
            if clash := next((other for other, place in taken.items() if target.overlaps(place)), None):
                raise InputError(f"{name} would overwrite {clash}. Choose another file, or another table in it.")
            if target.path and not target.path.parent.is_dir():
                raise InputError(f"The folder for {name}, {target.path.parent}, does not exist. Create it first.")
            if target.path and target.path.is_dir():
                raise InputError(f"{name}, {target.path}, is a folder. Give the name of a file.")
            taken[name] = target
        return self

    def __exit__(self, *_error: object) -> None:
        # An input that outlived the run would keep its file open, and crash QGIS as it exits.
        self._layers = {name: replace(layer, features=(), copy_of=None) for name, layer in self._layers.items()}
        for staged in self._staged.values():
            shutil.rmtree(staged.parent, ignore_errors=True)

    def wants(self, name: str) -> bool:
        return name in self._targets

    def extend(self, name: str, table: "Table", columns: list[Column], style: Style, progress: Progress) -> None:
        """Write a copy of an input's rows, with more columns."""
        source = table.source
        layer = _Layer(
            source.fields(), columns, source.wkbType(), source.sourceCrs(), len(table), table.features(), style,
            table.fid_rises, table,
        )  # fmt: skip
        self._write(name, layer, progress)

    def create(
        self,
        name: str,
        geometries: Iterable[QgsGeometry],
        geometry_type: Qgis.WkbType,
        crs: QgsCoordinateReferenceSystem,
        columns: list[Column],
        style: Style,
        progress: Progress,
    ) -> None:
        """Write a new layer."""
        size = len(columns[0].values)
        self._write(
            name, _Layer(QgsFields(), columns, geometry_type, crs, size, _features(geometries), style), progress
        )

    def table(self, name: str, columns: list[Column]) -> None:
        """Write a table with no geometry, if it is wanted."""
        if self.wants(name):
            nothing, crs = repeat(QgsGeometry(), len(columns[0].values)), QgsCoordinateReferenceSystem()
            self.create(name, nothing, Qgis.WkbType.NoGeometry, crs, columns, lambda _layer, _names: None, silent)

    def text(self, name: str, content: str) -> None:
        self._stage(name).write_text(content, encoding="utf-8")

    def commit(self) -> dict[str, Any]:
        """Put every output in its place, and return where each is."""
        self._job.progress(0, 1)(1)
        for name, layer in self._layers.items():
            if name not in self._staged and name not in self._results:
                self._write_to_sink(name, layer, silent)
        for name, staged in self._staged.items():
            put_in_place(staged, self._targets[name])
            self._results[name] = self._targets[name].uri
            self._load_on_completion(name)
        return self._results

    def apply_styles(self, context: QgsProcessingContext) -> None:
        """Style the finished layers, and save the style with those that are files.

        It runs in the main thread. After a run from a dialog, the layers are in that thread's context, not the job's.
        """
        from .styles import save_style

        for name, written in self._layers.items():
            layer = QgsProcessingUtils.mapLayerFromString(self._results[name], context)
            if isinstance(layer, QgsVectorLayer) and layer.isSpatial():
                if name in self._staged:
                    # It may be open from an earlier run.
                    layer.dataProvider().reloadData()
                    layer.updateFields()
                if names := _names_as_written(layer, written):
                    written.style(layer, names)
                    if (path := self._targets[name].path) and (problem := save_style(layer, path)):
                        self._job.warn(f"The style of {name} could not be saved: {problem}")

    def _stage(self, name: str) -> Path:
        path = self._targets[name].path or Path(name)
        # Beside the target, since a move is atomic only within one file system.
        self._staged[name] = Path(tempfile.mkdtemp(prefix=".spacetime-", dir=path.parent)) / path.name
        return self._staged[name]

    def _write(self, name: str, layer: _Layer, progress: Progress) -> None:
        self._layers[name] = layer
        # A database cannot be staged, so it waits for the commit, which cannot be cancelled.
        if self._targets[name].path:
            _write_file(self._job, self._stage(name), self._targets[name], layer, progress)
        elif self._targets[name].in_memory:
            self._write_to_sink(name, layer, progress)

    def _write_to_sink(self, name: str, layer: _Layer, progress: Progress) -> None:
        job = self._job
        new_keys = QgsFeatureSink.SinkFlag.RegeneratePrimaryKey
        sink, self._results[name] = job.tool.parameterAsSink(
            job.parameters, name, job.context, layer.fields, layer.geometry_type, layer.crs, new_keys
        )
        _fill(sink, layer, name, progress)

    def _load_on_completion(self, name: str) -> None:
        value = self._job.raw(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition) and value.destinationProject:
            title = value.destinationName or self._job.tool.parameterDefinition(name).description()
            details = QgsProcessingContext.LayerDetails(title, value.destinationProject, name)
            self._job.context.addLayerToLoadOnCompletion(self._results[name], details)


def _features(geometries: Iterable[QgsGeometry]) -> Iterator[tuple[int, QgsFeature]]:
    for row, geometry in enumerate(geometries):
        feature = QgsFeature()
        feature.setGeometry(geometry)
        yield row, feature


def _write_file(job: Job, staged: Path, target: Target, layer: _Layer, progress: Progress) -> None:
    driver, fields = QgsVectorFileWriter.driverForExtension(staged.suffix), layer.fields
    table = layer.copy_of if layer.copy_of and layer.copy_of.file and driver == "GPKG" else None
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName, options.fileEncoding = driver, target.table or staged.stem, "UTF-8"
    options.datasourceOptions = QgsVectorFileWriter.defaultDatasetOptions(driver)
    chosen = dict(option.split("=", 1) for option in QgsVectorFileWriter.defaultLayerOptions(driver))
    if driver == "GPKG":
        chosen["FID"] = "fid" if layer.keeps_fid else free_name("fid", fields.names())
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
            _fill(sink, layer, target.uri, progress)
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


def _fill(sink: QgsFeatureSink, layer: _Layer, where: str, progress: Progress) -> None:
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


def _names_as_written(layer: QgsVectorLayer, written: _Layer) -> dict[str, str]:
    """Shapefiles shorten names, but the added columns are still the last ones. Empty if they are missing."""
    count, found = len(written.columns), layer.fields().names()
    names = written.fields.names()[-count:]
    if not set(names) <= set(found):
        names = found[-count:] if len(found) >= written.fields.count() else []
    return dict(zip((column.name for column in written.columns), names, strict=False))
