"""The fast route for writing: a plain file's rows, with more columns, into a GeoPackage."""

import shutil
from concurrent.futures import CancelledError
from pathlib import Path

import numpy as np
import pyarrow as pa
from osgeo import gdal, ogr

from ...core.numerics.threads import attended
from ...core.types import Progress, counted, part_of
from ..inputs.columnar import Batch
from .columns import Column


def fill_geopackage(
    path: Path, batches: list[Batch], columns: list[Column], names: list[str], progress: Progress
) -> None:
    """Add the rows to the file's one table, which is empty. `names` are those of all its fields."""

    def work(report: Progress) -> None:
        try:
            _fill(path, batches, columns, names, part_of(report, 0, 0.7))
            report(1)
        except CancelledError:
            # The run has ended by now, and on Windows it could not remove a file that was open.
            shutil.rmtree(path.parent, ignore_errors=True)

    # Closing the file finishes its index, which takes seconds.
    attended(work, progress)


def _fill(path: Path, batches: list[Batch], columns: list[Column], names: list[str], progress: Progress) -> None:
    # GDAL builds the index beside the writing, on another core, but only in a file that it has just made.
    empty, done = path.rename(path.with_name(f"empty-{path.name}")), 0
    with (
        gdal.ExceptionMgr(),
        ogr.GetDriverByName("GPKG").CreateDataSource(str(path)) as file,
    ):
        layer = _table_like(empty, file)
        geometry, options = layer.GetGeometryColumn(), _key_columns(layer)
        # As QGIS writes a row with no geometry.
        nowhere = bytes(ogr.Geometry(layer.GetGeomType()).ExportToIsoWkb(ogr.wkbNDR))
        file.StartTransaction()
        for batch in counted(batches, progress):
            rows = slice(done, done + len(batch.ids))
            arrays = [*batch.fields.values(), *(_arrow(column.values[rows]) for column in columns)]
            layer.WritePyArrow(pa.record_batch([*arrays, batch.shapes.fill_null(nowhere)], [*names, geometry]), options)
            done = rows.stop
        file.CommitTransaction()
    empty.unlink()


def _table_like(path: Path, file: gdal.Dataset) -> ogr.Layer:
    with gdal.OpenEx(str(path), gdal.OF_VECTOR) as other:
        model = other.GetLayer(0)
        layer = file.CreateLayer(model.GetName(), model.GetSpatialRef(), model.GetGeomType(), _key_columns(model))
        layer.CreateFields(model.schema)
    return layer


def _key_columns(layer: ogr.Layer) -> list[str]:
    return [f"FID={layer.GetFIDColumn()}", f"GEOMETRY_NAME={layer.GetGeometryColumn()}"]


def _arrow(values: np.ndarray) -> pa.Array:
    data, is_null = np.ma.getdata(values), np.ma.getmaskarray(values)
    if data.dtype.kind in "fM":
        is_null = is_null | ~np.isfinite(data)
    return pa.array(data, {"M": pa.timestamp("ms", "UTC"), "O": pa.string()}.get(data.dtype.kind), mask=is_null)
