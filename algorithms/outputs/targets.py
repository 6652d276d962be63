"""Where an output goes, and where an input is stored."""

import re
from dataclasses import dataclass
from pathlib import Path

from qgis.core import QgsDataSourceUri, QgsProcessingOutputLayerDefinition, QgsProviderRegistry

from ...core.types import InputError
from ..job import Job
from .formats import COLLECTIONS, DATABASES, GEOTIFF_SUFFIXES, driver_of


@dataclass(frozen=True)
class Target:
    """A file, a table in a file, or, with no `path`, whatever else QGIS makes of `text`."""

    text: str
    path: Path | None = None
    # Only if one was named.
    table: str | None = None

    @property
    def in_memory(self) -> bool:
        return self.text == "TEMPORARY_OUTPUT" or self.text.startswith("memory:")

    @property
    def driver(self) -> str:
        return driver_of(self.path) if self.path else ""

    @property
    def layer_name(self) -> str:
        return self.table or (self.path.stem if self.path else "")

    def overlaps(self, other: "Target") -> bool:
        if self.in_memory or bool(self.path) != bool(other.path):
            return False
        if not (self.path and other.path):
            one, two = (QgsDataSourceUri(re.sub(r"^\w+:", "", target.text)) for target in (self, other))
            return bool(one.table()) and _table_key(one) == _table_key(two)
        has_layers = self.driver in (*DATABASES, *COLLECTIONS) and other.driver == self.driver
        is_same_layer = not has_layers or self.layer_name.lower() == other.layer_name.lower()
        return is_same_layer and is_same_file(self.path, other.path)


def is_same_file(one: Path, other: Path) -> bool:
    """Windows and macOS take names that differ only in letter case for one."""
    if one.exists() and other.exists():
        return one.samefile(other)
    return str(one.resolve()).lower() == str(other.resolve()).lower()


def _table_key(uri: QgsDataSourceUri) -> tuple[str, ...]:
    return uri.database(), uri.schema() or "public", uri.table()


def target_of(job: Job, parameter: str) -> Target | None:
    """None if the output is not wanted."""
    value = job.raw(parameter)
    appends = isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping()
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink.valueAsString(job.context.expressionContext())[0]
    if not value:
        return None
    text = str(value)
    if job.tool.parameterDefinition(parameter).type() == "rasterDestination":
        path = _followed(job.tool.parameterAsFileOutput({parameter: text}, parameter, job.context))
        if path.suffix.lower() not in GEOTIFF_SUFFIXES:
            raise InputError(f"{parameter} is written as a GeoTIFF. Give a name that ends in .tif.")
        return Target(str(path), path)
    if job.tool.parameterDefinition(parameter).type() != "sink":
        return Target(text, _followed(job.tool.parameterAsFileOutput({parameter: text}, parameter, job.context)))
    if text.startswith("ogr:") and not appends:
        uri = QgsDataSourceUri(text.removeprefix("ogr:"))
        name, table = (uri.database(), uri.table()) if uri.database() else (text.removeprefix("ogr:"), "")
    elif appends or re.match(r"\w{3,}:|/vsi|TEMPORARY_OUTPUT$", text):
        return Target(text)
    else:
        name, _, table = text.partition("|layername=")
    return Target(text, _followed(name if driver_of(Path(name)) else f"{name}.gpkg"), table or None)


def _followed(name: str) -> Path:
    """A move would replace a link, and not the file that it stands for."""
    path = Path(name)
    return path.resolve() if path.is_symlink() else path


def source_of(job: Job, parameter: str) -> Target | None:
    """Where an input is stored."""
    if job.tool.parameterDefinition(parameter).type() == "raster":
        raster = job.tool.parameterAsRasterLayer(job.parameters, parameter, job.context)
        path = raster and QgsProviderRegistry.instance().decodeUri(raster.providerType(), raster.source()).get("path")
        return Target(path, Path(path)) if path else None
    if (layer := job.layer(parameter)) is None:
        return Target(str(file), file) if (file := job.file(parameter)) else None
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    if not parts.get("path"):
        return Target(layer.source())
    path, table = Path(parts["path"]), parts.get("layerName")
    if not table and driver_of(path) in (*DATABASES, *COLLECTIONS):
        # A bare path opens the first table.
        tables = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(str(path))
        table = next((each.name() for each in tables if each.layerNumber() == (parts.get("layerId") or 0)), None)
    return Target(layer.source(), path, table or None)
