"""The fast route for reading: a plain file's columns, through GDAL's Arrow stream."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from osgeo import gdal, ogr
from qgis.core import Qgis, QgsField, QgsProviderRegistry, QgsVectorLayer, QgsWkbTypes
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, Qt

from ...core.types import Floats, Ints, Progress
from .sources import is_as_stored
from .values import Values

_FORMATS = ("GPKG", "FlatGeobuf", "ESRI Shapefile", "CSV")
_ADDRESS = {"vsiPrefix", "path", "vsiSuffix", "layerName", "layerId", "openOptions"}
_TYPES = tuple(
    getattr(QMetaType.Type, name)
    for name in ("Bool", "Int", "LongLong", "Double", "QString", "QDate", "QDateTime", "QByteArray")
)
# Before this, the stream loses the zones of times.
_FIRST_GDAL = 3_11_00_00
_ROWS_IN_A_BATCH = 32_768
_OPTIONS = ["INCLUDE_FID=YES", "DATETIME_AS_STRING=YES", f"MAX_FEATURES_IN_BATCH={_ROWS_IN_A_BATCH}"]


class ArrowValues(Values):
    _values: pa.ChunkedArray

    def at(self, rows: Ints | list[int]) -> np.ndarray:
        values, kind = self._values.take(np.asarray(rows, int)).to_pylist(), self.field.type()
        if kind == QMetaType.Type.QDate:
            values = [value and QDate(value) for value in values]
        elif kind == QMetaType.Type.QDateTime:
            values = [value and QDateTime.fromString(value, Qt.DateFormat.ISODateWithMs) for value in values]
        return np.fromiter(values, object, len(values))

    def numbers(self) -> Floats:
        return np.array(self._values.cast(pa.float64(), safe=False))

    def texts(self) -> list[str]:
        if pa.types.is_string(self._values.type) or pa.types.is_date(self._values.type):
            return self._values.cast(pa.large_string()).fill_null("").to_numpy().tolist()
        return Values(self.field, self._values.to_pylist()).texts()

    def zoned(self) -> None:
        """The stream gives times as text."""

    def _distinct(self) -> tuple[list[str], Ints]:
        encoded = self._values.dictionary_encode("encode").combine_chunks()
        distinct = ArrowValues(self.field, encoded.dictionary).at(np.arange(len(encoded.dictionary)))
        return Values(self.field, distinct.tolist()).texts(), encoded.indices.to_numpy()


@dataclass(frozen=True)
class Batch:
    """Some rows: their ids, their fields by name, and any geometries as WKB."""

    ids: Ints
    fields: dict[str, pa.Array]
    shapes: pa.Array


@dataclass(frozen=True)
class PlainFile:
    """A layer of points, or a table, that QGIS shows just as it is stored."""

    path: str
    table: str | int
    options: list[str]

    @classmethod
    def of(cls, layer: QgsVectorLayer) -> "PlainFile | None":
        fields, parts = layer.fields(), QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        is_plain = (
            int(gdal.VersionInfo()) >= _FIRST_GDAL
            and layer.providerType() == "ogr"
            and layer.storageType() in _FORMATS
            and is_as_stored(layer)
            and {key for key, part in parts.items() if part} <= _ADDRESS
            and QgsWkbTypes.flatType(layer.wkbType()) in (Qgis.WkbType.Point, Qgis.WkbType.NoGeometry)
            and all(field.type() in _TYPES and not field.constraints().domainName() for field in fields)
        )
        encoding, options = layer.dataProvider().encoding(), parts.get("openOptions") or []
        if layer.storageType() == "ESRI Shapefile":
            options = [*options, f"ENCODING={encoding}"]
        elif encoding != "UTF-8":
            return None
        path = "".join(parts.get(key) or "" for key in ("vsiPrefix", "path", "vsiSuffix"))
        return cls(path, parts.get("layerName") or parts.get("layerId") or 0, options) if is_plain else None

    def read(self, names: list[str], expected: int, progress: Progress) -> list[Batch] | None:
        """None if QGIS might see the rows otherwise."""
        batches: list[Batch] = []
        # FlatGeobuf's own stream garbles a batch that has a row with no geometry.
        generic = gdal.config_option("OGR_FLATGEOBUF_STREAM_BASE_IMPL", "YES")
        with gdal.ExceptionMgr(), generic, self._open() as file:
            layer = file.GetLayer(self.table)
            layer.SetIgnoredFields([field.name for field in layer.schema if field.name not in names])
            has_shapes = layer.GetLayerDefn().GetGeomFieldCount() > 0
            for batch in layer.GetArrowStreamAsPyArrow(_OPTIONS):
                shapes = batch.field(batch.type.num_fields - 1) if has_shapes else pa.nulls(len(batch))
                fields = {name: batch.field(name) for name in names}
                batches.append(Batch(batch.field(0).to_numpy(), fields, getattr(shapes, "storage", shapes)))
                progress(min(len(batches) * _ROWS_IN_A_BATCH / max(expected, 1), 1))
        if not (batches and all(_is_valid(column) for each in batches for column in each.fields.values())):
            return None
        # With ids that rise, the rows are in the order of any other reading of the file.
        ids_rise = np.all(np.diff(np.concatenate([each.ids for each in batches])) > 0)
        return batches if ids_rise and self._is_exact() else None

    def _open(self) -> gdal.Dataset:
        return gdal.OpenEx(self.path, gdal.OF_VECTOR, open_options=self.options)

    def _is_exact(self) -> bool:
        """The stream rounds single-precision fields, and makes a date of text in a GeoPackage that is none."""
        with gdal.ExceptionMgr(), self._open() as file:
            layer = file.GetLayer(self.table)
            if any(field.GetSubType() == ogr.OFSTFloat32 for field in layer.schema):
                return False
            dates = [_quoted(field.name) for field in layer.schema if field.type in (ogr.OFTDate, ogr.OFTDateTime)]
            if not dates or file.GetDriver().ShortName != "GPKG":
                return True
            faults = " OR ".join(
                f"{name} NOT LIKE '____-__-__%' OR ({name} NOTNULL AND julianday({name}) ISNULL)" for name in dates
            )
            with file.ExecuteSQL(f"SELECT 1 FROM {_quoted(layer.GetName())} WHERE {faults} LIMIT 1") as found:  # noqa: S608 # nosec
                return found.GetNextFeature() is None


def values_in(batches: list[Batch], field: QgsField) -> Values:
    return ArrowValues(field, pa.chunked_array([batch.fields[field.name()] for batch in batches]))


def places_in(batches: list[Batch]) -> Floats | None:
    """The x, y and z of each row. None if any has a geometry that is no plain point."""
    parts = [xyz for batch in batches if (xyz := _points(batch.shapes, len(batch.ids))) is not None]
    return np.concatenate(parts) if len(parts) == len(batches) else None


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _is_valid(column: pa.Array) -> bool:
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _points(shapes: pa.Array, count: int) -> Floats | None:
    """From little-endian WKB points, or None if there is anything else. shapely takes 40 times as long."""
    xyz = np.full((count, 3), np.nan)
    if shapes.null_count == count:
        return xyz
    _, offsets, data = shapes.buffers()
    ends = np.frombuffer(offsets, np.int32)[shapes.offset : shapes.offset + count + 1]
    present, sizes = shapes.is_valid().to_numpy(zero_copy_only=False), np.diff(ends)
    if np.any(sizes != (size := sizes.max()) * present) or size not in (21, 29, 37):
        return None
    layout = np.dtype([("order", "u1"), ("kind", "<u4"), ("axes", "<f8", (size // 8,))])
    points = np.frombuffer(data, layout, present.sum(), ends[0])
    if np.any(points["order"] != 1) or np.any(points["kind"] != points["kind"][0]) or points["kind"][0] % 1000 != 1:
        return None
    axes = 3 if points["kind"][0] in (1001, 3001) else 2
    xyz[present, :axes] = points["axes"][:, :axes]
    return xyz
