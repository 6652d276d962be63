"""A run's outputs. No earlier output is touched until all new ones are whole."""

import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsGeometry,
    QgsMemoryProviderUtils,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsRasterLayer,
    QgsVectorLayer,
)

from ...core.types import Ints, Progress, part_of, silent
from ..inputs.memory import read_places
from ..inputs.opening import source_for
from ..inputs.sources import in_memory
from ..job import Job, as_feedback
from .columns import Column, with_columns
from .containers import is_database, layer_count
from .formats import COLLECTIONS, WITHOUT_GEOMETRY
from .landing import landed
from .moves import new_folder_beside
from .namesakes import shares_its_style
from .rows import add_columns, check_arrived, layer_of, repeated, unwritten, write_file, write_to_sink
from .safeguards import check_targets
from .targets import target_of

if TYPE_CHECKING:
    from ..inputs.table import Table

# Styles a layer. The names of the added columns map to the names that they were written under.
Style = Callable[[QgsVectorLayer, dict[str, str]], None]


@dataclass(frozen=True)
class _Styling:
    """A layer's style, the columns that were added to it, and all its fields, which end with those."""

    style: Style
    columns: list[str]
    fields: list[str]

    def names_in(self, layer: QgsVectorLayer) -> dict[str, str]:
        """Shapefiles shorten names, but the added columns are still the last ones. Empty if they are missing."""
        found, names = layer.fields().names(), self.fields[-len(self.columns) :]
        if not set(names) <= set(found):
            names = found[-len(names) :] if len(found) >= len(self.fields) else []
        return dict(zip(self.columns, names, strict=False))


class Writer:
    """Checks every destination at once, stages the outputs beside them, and moves them in on `commit`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        wanted = {each.name(): target_of(job, each.name()) for each in job.tool.destinationParameterDefinitions()}
        self._targets = {name: target for name, target in wanted.items() if target}
        check_targets(job, self._targets)
        self._places = {name: self._stage(target.path) for name, target in self._targets.items() if target.path}
        # The outputs that are not files. Neither the project nor a server hears of them before the commit.
        self._waiting: dict[str, QgsVectorLayer] = {}
        job.closing.callback(self._waiting.clear)
        self._stylings: dict[str, _Styling] = {}
        self._raster_styles: dict[str, Callable[[QgsRasterLayer], None]] = {}
        self._results: dict[str, Any] = {}
        if job.tool.parameterDefinition("FIELD_NAME") and self.wants("OUTPUT"):
            source = source_for(job, "INPUT")
            source.is_streamed = self._targets["OUTPUT"].driver == "GPKG"
            if not source.is_streamed:
                source.start_copy()

    def wants(self, name: str) -> bool:
        return name in self._targets

    def extend(self, name: str, table: "Table", columns: list[Column], style: Style, progress: Progress) -> None:
        """Write a copy of an input's rows, with more columns."""
        if table.batches:
            self._stream(name, table, columns, style, progress)
        else:
            copy = table.opened.copy(part_of(progress, 0, 0.3))
            self._write(name, copy, columns, style, part_of(progress, 0.3, 1), keeps_fid=table.fid_rises)

    def extract(
        self, name: str, table: "Table", rows: Ints, columns: list[Column], style: Style, progress: Progress
    ) -> None:
        """As `extend`, for some of the rows. It must come first, since `extend` changes the rows that it copies."""
        whole = table.opened.copy(part_of(progress, 0, 0.2))
        with as_feedback(part_of(progress, 0.2, 0.4)) as feedback:
            copy = in_memory(whole, feedback)
        # A memory layer numbers its features from 1.
        left_out = (np.delete(np.arange(len(table)), rows) + 1).tolist()
        self._write(name, copy, columns, style, part_of(progress, 0.4, 1), keeps_fid=table.fid_rises, without=left_out)

    def repeat(
        self, name: str, table: "Table", rows: Ints, columns: list[Column], style: Style, progress: Progress
    ) -> None:
        """As `extend`, for these rows in order, each as often as it is listed."""
        layer = repeated(table.opened.copy(part_of(progress, 0, 0.1)), rows, part_of(progress, 0.1, 0.3))
        self._write(name, layer, columns, style, part_of(progress, 0.3, 1))

    def raster(self, name: str, save: Callable[[Path], None], style: Callable[[QgsRasterLayer], None]) -> None:
        """Have a raster saved to the path that stands for it until the commit."""
        save(self._places[name])
        self._raster_styles[name] = style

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
        self._write(name, layer_of(geometries, geometry_type, crs), columns, style, progress)

    def table(self, name: str, columns: list[Column]) -> None:
        """Write a table with no geometry, if it is wanted."""
        if self.wants(name):
            nothing, crs = repeat(QgsGeometry(), len(columns[0].values)), QgsCoordinateReferenceSystem()
            self.create(name, nothing, Qgis.WkbType.NoGeometry, crs, columns, lambda _layer, _names: None, silent)

    def text(self, name: str, content: str) -> None:
        self._places[name].write_text(content, encoding="utf-8")

    def commit(self) -> dict[str, Any]:
        """Put every output in its place, and return where each is."""
        self._job.progress(0, 1)(1)
        staged = {name: file for name, file in self._places.items() if file.exists()}
        with landed({self._targets[name]: file for name, file in staged.items()}):
            for name, layer in self._waiting.items():
                if not self._targets[name].in_memory:
                    self._results[name] = write_to_sink(self._job, name, layer)
        for name, layer in self._waiting.items():
            if self._targets[name].in_memory:
                self._hand_over(name, layer)
        for name in staged:
            self._results[name] = self._address_of(name)
            self._load_on_completion(name)
        return self._results

    def apply_styles(self, context: QgsProcessingContext) -> None:
        """Style the finished layers, and save the style with those that are files.

        It runs in the main thread. After a run from a dialog, the layers are in that thread's context, not the job's.
        """
        from .styles import save_style

        for name, styling in self._stylings.items():
            layer, path = self._finished_layer(name, context), self._targets[name].path
            if isinstance(layer, QgsVectorLayer) and layer.isSpatial() and (names := styling.names_in(layer)):
                styling.style(layer, names)
                if path and (problem := save_style(layer, path)):
                    self._job.warn(f"The style of {name} is not saved: {problem}")
        for name, style in self._raster_styles.items():
            self._style_raster(name, style, context)

    def _style_raster(self, name: str, style: Callable[[QgsRasterLayer], None], context: QgsProcessingContext) -> None:
        path = self._results[name]
        may_load = context.willLoadLayerOnCompletion(path)
        layer = QgsProcessingUtils.mapLayerFromString(path, context, may_load, QgsProcessingUtils.LayerHint.Raster)
        layer = layer or QgsRasterLayer(path)
        # It may be open from an earlier run.
        layer.reload()
        style(layer)
        # The file has its colours too, so it can do without a style whose name another layer has.
        if not shares_its_style(Path(path)):
            layer.saveNamedStyle(str(Path(path).with_suffix(".qml")))

    def _stage(self, path: Path) -> Path:
        folder = new_folder_beside(path)
        self._job.closing.callback(shutil.rmtree, folder, ignore_errors=True)
        return folder / path.name

    def _write(
        self,
        name: str,
        layer: QgsVectorLayer,
        columns: list[Column],
        style: Style,
        progress: Progress,
        *,
        keeps_fid: bool = False,
        without: list[int] | None = None,
    ) -> None:
        target = self._targets[name]
        if target.driver in WITHOUT_GEOMETRY and layer.geometryType() == Qgis.GeometryType.Point:
            x, y, _ = read_places(layer).T
            columns = [*columns, Column("X", x), Column("Y", y)]
        add_columns(layer, columns, part_of(progress, 0, 0.4))
        if without:
            layer.dataProvider().deleteFeatures(without)
        self._stylings[name] = _Styling(style, [column.name for column in columns], layer.fields().names())
        if target.path:
            write_file(self._job, layer, target, self._places[name], part_of(progress, 0.4, 1), keeps_fid=keeps_fid)
            check_arrived(target, self._places[name], layer.featureCount())
        else:
            self._waiting[name] = layer

    def _stream(self, name: str, table: "Table", columns: list[Column], style: Style, progress: Progress) -> None:
        """From a plain file to a GeoPackage, with no copy in memory. QGIS still lays the table out."""
        from .columnar import fill_geopackage

        target, staged, source = self._targets[name], self._places[name], table.source
        fields = with_columns(source.fields(), columns)
        empty = QgsMemoryProviderUtils.createMemoryLayer("", fields, source.wkbType(), source.sourceCrs(), False)
        write_file(self._job, empty, target, staged, silent, keeps_fid=table.fid_rises)
        try:
            fill_geopackage(staged, table.batches or [], columns, fields.names(), progress)
        except RuntimeError as error:
            raise unwritten(target, str(error)) from error
        check_arrived(target, staged, len(table))
        self._stylings[name] = _Styling(style, [column.name for column in columns], fields.names())

    def _hand_over(self, name: str, layer: QgsVectorLayer) -> None:
        """As QGIS does with a temporary layer of its own making."""
        text = self._targets[name].text
        label = self._job.tool.parameterDefinition(name).description()
        layer.setName(label if text == "TEMPORARY_OUTPUT" else text.removeprefix("memory:") or "output")
        layer.setCustomProperty("OnConvertFormatRegeneratePrimaryKey", True)
        self._job.context.temporaryLayerStore().addMapLayer(layer)
        self._results[name] = layer.id()
        self._load_on_completion(name)

    def _address_of(self, name: str) -> str:
        """The bare path, where that opens the right layer."""
        target = self._targets[name]
        shares_file = target.path and is_database(target.path) and layer_count(target.path) > 1
        if shares_file:
            self._job.log(f"{name} is the table '{target.layer_name}' in {target.path}. The rest is unchanged.")
        is_named = target.table and (target.driver in COLLECTIONS or is_database(target.path or Path()))
        return f"{target.path}|layername={target.layer_name}" if shares_file or is_named else str(target.path)

    def _load_on_completion(self, name: str) -> None:
        value = self._job.raw(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition) and value.destinationProject:
            title = value.destinationName or self._job.tool.parameterDefinition(name).description()
            details = QgsProcessingContext.LayerDetails(title, value.destinationProject, name)
            self._job.context.addLayerToLoadOnCompletion(self._results[name], details)

    def _finished_layer(self, name: str, context: QgsProcessingContext) -> QgsVectorLayer | None:
        """The context keeps open what it loads, so it loads no file that is not bound for the project."""
        result, is_file = self._results[name], name in self._places
        may_load = not is_file or context.willLoadLayerOnCompletion(result)
        layer = QgsProcessingUtils.mapLayerFromString(result, context, may_load)
        if is_file and isinstance(layer, QgsVectorLayer):
            # It may be open from an earlier run.
            layer.dataProvider().reloadData()
            layer.updateFields()
        return QgsVectorLayer(result, name, "ogr") if layer is None and is_file else layer
