"""Other data sets with an output's name but another suffix. They may own a style or a sidecar of that name."""

import glob
from pathlib import Path

from osgeo import gdal

from .formats import sidecars_of

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def namesakes_of(path: Path, kinds: int = gdal.OF_VECTOR) -> list[Path]:
    """The files of these kinds of data, such as data.geojson beside data.shp."""
    own = [path, *sidecars_of(path)] if path.exists() else []
    alike = [file for file in path.parent.glob(f"{glob.escape(path.stem)}.*") if file.stem.lower() == path.stem.lower()]
    others = [file for file in alike if not any(each.exists() and each.samefile(file) for each in own)]
    return sorted(file for file in others if _is_data(file, kinds))


def shares_its_style(raster: Path) -> bool:
    return bool(namesakes_of(raster, gdal.OF_VECTOR | gdal.OF_RASTER))


def owner_of_style(path: Path) -> str | None:
    """What else QGIS would give the .qml beside this file to."""
    style = path.with_suffix(".qml")
    if style.is_file() and b"<rasterrenderer" in style.read_bytes():
        return "a raster"
    return next((file.name for file in namesakes_of(path)), None)


def _is_data(file: Path, kinds: int) -> bool:
    if file.suffix.lower() in _TABLE_SUFFIXES:
        return True
    with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():
        driver = gdal.IdentifyDriverEx(str(file), kinds)
    # A printed map is no layer, though GDAL reads it as one.
    return driver is not None and driver.ShortName not in ("PDF", "SVG")
