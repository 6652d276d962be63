"""A run's outputs. No earlier output is touched until all new ones are whole."""

import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeatureSink,
    QgsFields,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ...core.types import InputError, Progress, silent
from ..job import Job
from .columns import Column
from .rows import Rows, Style, features_of, fill, names_as_written, write_file
from .targets import put_in_place, source_of, target_of

if TYPE_CHECKING:
    from ..inputs.table import Table


class Writer:
    """Checks every destination at once, stages the outputs beside them, and moves them in on `commit`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        wanted = {each.name(): target_of(job, each.name()) for each in job.tool.destinationParameterDefinitions()}
        self._targets = {name: target for name, target in wanted.items() if target}
        self._staged: dict[str, Path] = {}
        self._layers: dict[str, Rows] = {}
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
        fields, kind, crs = table.source.fields(), table.source.wkbType(), table.source.sourceCrs()
        self._write(name, Rows(fields, columns, kind, crs, table.features(), style, table), progress)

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
        self._write(name, Rows(QgsFields(), columns, geometry_type, crs, features_of(geometries), style), progress)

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
                if names := names_as_written(layer, written):
                    written.style(layer, names)
                    if (path := self._targets[name].path) and (problem := save_style(layer, path)):
                        self._job.warn(f"The style of {name} could not be saved: {problem}")

    def _stage(self, name: str) -> Path:
        path = self._targets[name].path or Path(name)
        # Beside the target, since a move is atomic only within one file system.
        self._staged[name] = Path(tempfile.mkdtemp(prefix=".spacetime-", dir=path.parent)) / path.name
        return self._staged[name]

    def _write(self, name: str, layer: Rows, progress: Progress) -> None:
        self._layers[name] = layer
        # A database cannot be staged, so it waits for the commit, which cannot be cancelled.
        if self._targets[name].path:
            write_file(self._job, self._stage(name), self._targets[name], layer, progress)
        elif self._targets[name].in_memory:
            self._write_to_sink(name, layer, progress)

    def _write_to_sink(self, name: str, layer: Rows, progress: Progress) -> None:
        job = self._job
        new_keys = QgsFeatureSink.SinkFlag.RegeneratePrimaryKey
        sink, self._results[name] = job.tool.parameterAsSink(
            job.parameters, name, job.context, layer.fields, layer.geometry_type, layer.crs, new_keys
        )
        fill(sink, layer, name, progress)

    def _load_on_completion(self, name: str) -> None:
        value = self._job.raw(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition) and value.destinationProject:
            title = value.destinationName or self._job.tool.parameterDefinition(name).description()
            details = QgsProcessingContext.LayerDetails(title, value.destinationProject, name)
            self._job.context.addLayerToLoadOnCompletion(self._results[name], details)
