"""Where an output goes, and how a finished file takes its place."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from qgis.core import (
    QgsDataSourceUri,
    QgsFileUtils,
    QgsProcessingOutputLayerDefinition,
    QgsProviderRegistry,
    QgsVectorFileWriter,
)

from ...core.types import InputError
from ..job import Job


@dataclass(frozen=True)
class Target:
    """A file, a table in a file, or, with no `path`, whatever else QGIS makes of `text`."""

    text: str
    path: Path | None = None
    table: str | None = None

    @property
    def in_memory(self) -> bool:
        return self.text == "TEMPORARY_OUTPUT" or self.text.startswith("memory:")

    @property
    def uri(self) -> str:
        return f"{self.path}|layername={self.table}" if self.table else str(self.path)

    def overlaps(self, other: "Target") -> bool:
        if self.in_memory or bool(self.path) != bool(other.path):
            return False
        if not (self.path and other.path):
            one, two = (QgsDataSourceUri(re.sub(r"^\w+:", "", target.text)) for target in (self, other))
            return bool(one.table()) and _table_key(one) == _table_key(two)
        exists = self.path.exists() and other.path.exists()
        same_file = self.path.samefile(other.path) if exists else self.path.resolve() == other.path.resolve()
        return same_file and (not self.table or not other.table or self.table.lower() == other.table.lower())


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
    if job.tool.parameterDefinition(parameter).type() != "sink":
        return Target(text, Path(job.tool.parameterAsFileOutput({parameter: text}, parameter, job.context)))
    if text.startswith("ogr:") and not appends:
        uri = QgsDataSourceUri(text.removeprefix("ogr:"))
        name, table = (uri.database(), uri.table()) if uri.database() else (text.removeprefix("ogr:"), "")
    elif appends or re.match(r"\w{3,}:|/vsi|TEMPORARY_OUTPUT$", text):
        return Target(text)
    else:
        name, _, table = text.partition("|layername=")
    known = QgsVectorFileWriter.driverForExtension(Path(name).suffix)
    return Target(text, Path(name if known else f"{name}.gpkg"), table or None)


def source_of(job: Job, parameter: str) -> Target | None:
    """Where an input layer is stored."""
    if (layer := job.layer(parameter)) is None:
        return None
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    if not parts.get("path"):
        return Target(layer.source())
    path, table = Path(parts["path"]), parts.get("layerName")
    if not table and path.suffix.lower() == ".gpkg":
        # A bare path opens the first table.
        tables = QgsProviderRegistry.instance().querySublayers(str(path))
        table = next((each.name() for each in tables if each.layerNumber() == (parts.get("layerId") or 0)), None)
    return Target(layer.source(), path, table or None)


def put_in_place(staged: Path, target: Target) -> None:
    """Move a finished file, and those that go with it, out of its staging folder."""
    if target.path is None:
        return
    if target.table and target.path.exists():
        _copy_table(staged, target.path, target.table)
        return
    # An index or a journal of the old file would be taken for the new one's.
    stale = QgsFileUtils.sidecarFilesForPath(str(target.path)) if target.path.exists() else set()
    stale |= {f"{target.path}-wal", f"{target.path}-shm"}
    os.replace(staged, target.path)
    for name in stale:
        Path(name).unlink(missing_ok=True)
    for companion in staged.parent.iterdir():
        os.replace(companion, target.path.with_name(companion.name))


def _copy_table(staged: Path, path: Path, table: str) -> None:
    """In one transaction, so that a failure leaves the file as it was."""
    from osgeo import gdal

    try:
        database = gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_UPDATE)
        options = ["-overwrite", "-nln", table, "-preserve_fid", "-ds_transaction", "-gt", "unlimited"]
        if database and gdal.VectorTranslate(database, str(staged), options=options):
            return
        cause = gdal.GetLastErrorMsg()
    except RuntimeError as error:
        cause = str(error)
    raise InputError(f"The table '{table}' could not be written to {path}. Check that it is not locked: {cause}")
