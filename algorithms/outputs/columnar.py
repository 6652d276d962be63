"""The fast route for writing: a plain file's rows, with more columns, into a GeoPackage."""

from contextlib import closing
from pathlib import Path

import numpy as np
import pyarrow as pa
from osgeo import gdal, ogr

from ...core.types import InputError, Progress
from ..inputs.columnar import PlainFile
from ..inputs.table import CHANGED, Table
from .columns import Column


def fill_geopackage(
    path: Path, source: PlainFile, table: Table, columns: list[Column], names: list[str], progress: Progress
) -> None:
    """Add the rows to the file's one table, which is empty and has no index. `names` are those of all its fields."""
    done = 0
    with (
        gdal.ExceptionMgr(),
        gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_UPDATE) as file,
        closing(source.batches(table.source.fields().names())) as batches,
    ):
        layer = file.GetLayer(0)
        geometry = layer.GetGeometryColumn()
        options = [f"FID={layer.GetFIDColumn()}", f"GEOMETRY_NAME={geometry}"]
        # As QGIS writes a row with no geometry.
        nowhere = bytes(ogr.Geometry(layer.GetGeomType()).ExportToIsoWkb(ogr.wkbNDR))
        file.StartTransaction()
        for ids, fields, shapes in batches:
            progress(0.8 * done / len(table))
            rows = slice(done, done := done + len(ids))
            if not np.array_equal(ids, table.ids[rows]):
                raise InputError(CHANGED)
            arrays = [*fields, *(_arrow(column.values[rows]) for column in columns)]
            layer.WritePyArrow(pa.record_batch([*arrays, shapes.fill_null(nowhere)], [*names, geometry]), options)
        file.CommitTransaction()
        progress(0.8)
        file.ReleaseResultSet(
            file.ExecuteSQL(f"SELECT CreateSpatialIndex({_text(layer.GetName())}, {_text(geometry)})")
        )


def _arrow(values: np.ndarray) -> pa.Array:
    data, is_null = np.ma.getdata(values), np.ma.getmaskarray(values)
    if data.dtype.kind in "fM":
        is_null = is_null | ~np.isfinite(data)
    return pa.array(data, {"M": pa.timestamp("ms", "UTC"), "O": pa.string()}.get(data.dtype.kind), mask=is_null)


def _text(name: str) -> str:
    return "'" + name.replace("'", "''") + "'"
