"""What each file format can hold, and which files make up a layer in it."""

from functools import cache
from pathlib import Path

from qgis.core import QgsFields, QgsProviderRegistry, QgsVectorFileWriter

from ..field_names import free_name

# GDAL can change one table of these and leave the rest as it is.
DATABASES = ("GPKG", "SQLite")
# These hold several layers too, but GDAL can only write them afresh.
COLLECTIONS = ("XLSX", "ODS", "LIBKML", "KML", "GML")
WITHOUT_GEOMETRY = ("CSV", "XLSX", "ODS")
GEOTIFF_SUFFIXES = (".tif", ".tiff")
# In bytes.
LONGEST_TEXT = {"ESRI Shapefile": 254, "MapInfo File": 254}
# They have no room for our fields, QGIS cannot write them and read them back, or they spread over files of other names.
UNFIT_SUFFIXES = ("000", "dbf", "dgn", "dxf", "gpx", "mif", "shz", "sql", "xml", "itf", "xtf")
_TESTED_SUFFIXES = (
    *("gpkg", "sqlite", "gdb", "shp", "tab", "fgb", "csv", "xlsx", "ods", "gml", "kml"),
    *("geojson", "json", "geojsonl", "geojsons", "parquet", "arrow", "arrows", "feather", "ipc"),
)


def offered_suffixes() -> list[str]:
    return [suffix for suffix in QgsVectorFileWriter.supportedFormatExtensions() if suffix in _TESTED_SUFFIXES]


def driver_of(path: Path) -> str:
    """Empty if QGIS writes no layers with that suffix."""
    return _driver_for(path.suffix.lower())


# QGIS asks every driver each time.
_driver_for = cache(QgsVectorFileWriter.driverForExtension)


def sidecars_of(path: Path) -> list[Path]:
    """The files that would be taken for part of this one, such as a Shapefile's index or a database's journal."""
    if path.suffix.lower() in GEOTIFF_SUFFIXES:
        return [Path(f"{path}.{kind}") for kind in ("aux.xml", "ovr", "msk")]
    names = QgsProviderRegistry.instance().providerMetadata("ogr").sidecarFilesForUri(str(path))
    journals = [f"{path}-{kind}" for kind in ("wal", "shm", "journal") if driver_of(path) in DATABASES]
    return [Path(name) for name in (*names, *journals)]


def layer_options(path: Path, fields: QgsFields, *, is_points: bool, keeps_fid: bool) -> list[str]:
    driver = driver_of(path)
    options = dict(option.split("=", 1) for option in QgsVectorFileWriter.defaultLayerOptions(driver))
    if driver == "GPKG":
        options["FID"] = "fid" if keeps_fid else free_name("fid", fields.names())
        options["GEOMETRY_NAME"] = free_name("geom", fields.names())
    elif driver == "SQLite":
        # A name that GDAL changed could be that of another table.
        options["LAUNDER"] = "NO"
    elif driver == "FlatGeobuf":
        # Its index sorts the rows, and has no room for those without a geometry.
        options["SPATIAL_INDEX"] = "NO"
    elif driver == "CSV":
        options["SEPARATOR"] = "TAB" if path.suffix.lower() == ".tsv" else "COMMA"
        if not is_points:
            options["GEOMETRY"] = "AS_WKT"
    return [f"{key}={value}" for key, value in options.items()]
