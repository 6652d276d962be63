"""Files that hold several layers: what else is in one, and how a table joins it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from osgeo import gdal

from ...core.types import InputError
from ..inputs.workbooks import sheet_names
from .formats import DATABASES, driver_of

STYLE_NAME = "clusters"
_STYLES = "layer_styles"
# What GDAL puts in any new file.
_BOOKKEEPING = re.compile(
    r"gpkg_(spatial_ref_sys|(ogr_)?contents|geometry_columns|tile_matrix(_set)?|extensions)"
    r"|geometry_columns|spatial_ref_sys|sqlite_sequence|rtree_.+"
)


def is_database(path: Path) -> bool:
    return driver_of(path) in DATABASES and path.is_file() and gdal.IdentifyDriver(str(path)) is not None


def other_content(path: Path, tables: Sequence[str]) -> list[str]:
    """The names of all that would be lost, besides these tables, if the file were replaced."""
    names = _database_content(path) if driver_of(path) in DATABASES else _layer_names(path)
    own = {_as_stored(path, table) for table in tables}
    return [name for name in names if _as_stored(path, name) not in own]


def check_is_unlocked(path: Path, tables: Sequence[str]) -> None:
    """Also that no raster or view has one of the tables' names."""
    with _opened(path) as database:
        database.ExecuteSQL("BEGIN EXCLUSIVE")
        database.ExecuteSQL("END")
        layers = {layer.GetName().lower() for layer in _layers(database)}
        replaceable = layers & {name.lower() for name in _names(database, "type = 'table'")}
        taken = {name.lower() for name in _names(database, "type IN ('table', 'view')")} - replaceable
    for table in tables:
        if table.lower() in taken:
            raise InputError(
                f"'{table}' in {path} is a raster or a view, and would be lost. "
                f"Name another table, as in {path.name}|layername=clusters."
            )


def layer_count(path: Path) -> int:
    with _opened(path) as database:
        return sum(layer.GetName() != _STYLES for layer in _layers(database))


@contextmanager
def tables_added(path: Path, staged: dict[str, Path]) -> Iterator[None]:
    """Add or replace the tables, each from a file of its own. They are committed as the block ends without error."""
    with _opened(path) as database:
        database.StartTransaction()
        try:
            for table, file in staged.items():
                copy_table(file, database, table)
            yield
            database.CommitTransaction()
        except BaseException:
            _roll_back(database)
            raise


def copy_table(staged: Path, container: gdal.Dataset, table: str) -> None:
    with gdal.OpenEx(str(staged), gdal.OF_VECTOR) as source:
        # With no transactions of its own.
        options = ["-overwrite", "-nln", table, "-preserve_fid", "-gt", "0"]
        if container.GetDriver().ShortName == "SQLite":
            options += ["-lco", "LAUNDER=NO"]
        gdal.VectorTranslate(container, source, options=options)
    # GDAL would put off the index until the file is closed, outside the transaction.
    container.GetLayerByName(table).SyncToDisk()


def merge(staged: Path, table: str, into: Path) -> None:
    """Join two files of ours."""
    with _opened(into) as container:
        copy_table(staged, container, table)


def _roll_back(database: gdal.Dataset) -> None:
    with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():
        # What GDAL still held about the new tables would be written over what the file says of the old ones.
        database.FlushCache()
        database.RollbackTransaction()


@contextmanager
def _opened(path: Path) -> Iterator[gdal.Dataset]:
    try:
        with gdal.ExceptionMgr(), gdal.OpenEx(str(path), gdal.OF_VECTOR | gdal.OF_UPDATE) as file:
            yield file
    except RuntimeError as error:
        raise InputError(
            f"{path} could not be changed. Check that it is not locked by another program, that the disk has room, "
            f"and that the file is sound. The cause given: {str(error)[:300]}"
        ) from error


def _layers(file: gdal.Dataset) -> list:
    return [file.GetLayer(at) for at in range(file.GetLayerCount())]


def _first_column(database: gdal.Dataset, query: str) -> list[str]:
    with database.ExecuteSQL(query) as rows:
        return [row.GetFieldAsString(0) for row in rows]


def _names(database: gdal.Dataset, condition: str) -> list[str]:
    return _first_column(database, f"SELECT name FROM sqlite_master WHERE {condition}")  # noqa: S608 # nosec


def _database_content(path: Path) -> list[str]:
    with _opened(path) as database:
        names = [name for name in _names(database, "type IN ('table', 'view')") if not _BOOKKEEPING.fullmatch(name)]
        if _STYLES in names and set(_first_column(database, "SELECT styleName FROM layer_styles")) <= {STYLE_NAME}:
            names.remove(_STYLES)
    return names


def _layer_names(path: Path) -> list[str]:
    if path.suffix.lower() == ".xlsx":
        # GDAL passes over sheets with no cells, such as charts.
        return sheet_names(path)
    with gdal.ExceptionMgr(useExceptions=False), gdal.quiet_errors():
        file = gdal.OpenEx(str(path), gdal.OF_VECTOR, open_options=["WRITE_GFS=NO"])
        if file is None:
            raise InputError(f"{path} cannot be read, so replacing it could lose other layers. Remove it first.")
        with file:
            return [layer.GetName() for layer in _layers(file)]


def _as_stored(path: Path, name: str) -> str:
    """GML keeps only the letters and digits of a layer's name."""
    return (re.sub(r"[\W_]", "", name) if driver_of(path) == "GML" else name).lower()
