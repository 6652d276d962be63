"""Sheets of workbooks."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from osgeo import gdal, ogr
from qgis.core import QgsProviderRegistry, QgsVectorLayer
from qgis.PyQt.QtCore import QXmlStreamReader

from ...core.types import InputError
from ..job import Job
from .cells import Row
from .headers import HEAD_ROWS, holds_any, named_fields, table_of
from .sources import Source

_EXCEL = (".xlsx", ".xlsm")
_AS_TEXT = {
    f"OGR_{kind}_{key}": value
    for kind in ("XLSX", "ODS", "XLS")
    for key, value in (("HEADERS", "DISABLE"), ("FIELD_TYPES", "STRING"))
}


def table_in(job: Job, path: Path, sheet: str | None, layer: QgsVectorLayer | None) -> Source | None:
    """None if GDAL has found the header by itself. With no sheet given, it is the first that has a named field."""
    if layer is None or path.suffix.lower() not in (*_EXCEL, ".ods", ".xls"):
        return None
    check_dates(layer)
    named = named_fields(job)
    if holds_any(layer.fields().names(), named):
        return None
    with gdal.config_options(_AS_TEXT), gdal.OpenEx(str(path), gdal.OF_VECTOR) as book:
        sheets = [book.GetLayer(sheet)] if sheet else [book.GetLayer(at) for at in range(book.GetLayerCount())]
        has_named = (each for each in sheets if any(holds_any(row, named) for row in islice(_rows(each), HEAD_ROWS)))
        found = next(has_named, sheets[0])
        return table_of(job, f"{path.name}, sheet '{found.GetName()}'", _rows(found))


def check_dates(layer: QgsVectorLayer) -> None:
    """GDAL reads every workbook as if it counted days from 1900."""
    path = Path(QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()).get("path") or "")
    if path.suffix.lower() in _EXCEL and {"1", "true"} & set(_attributes(path, "workbookPr", "date1904")):
        raise InputError(
            f"{path.name} uses the 1904 date system, so its dates would be read four years early. Save the sheet "
            "as CSV, and give that."
        )


def sheet_names(path: Path) -> list[str]:
    """Of an Excel workbook."""
    return _attributes(path, "sheet", "name")


def _attributes(path: Path, element: str, name: str) -> list[str]:
    try:
        with ZipFile(path) as book:
            reader = QXmlStreamReader(book.read("xl/workbook.xml"))
    except (BadZipFile, KeyError) as error:
        raise InputError(f"{path} cannot be read as a workbook, so it is left as it is.") from error
    values = []
    while not reader.atEnd():
        if reader.readNext() == QXmlStreamReader.TokenType.StartElement and reader.name() == element:
            values.append(reader.attributes().value(name))
    return values


def _rows(sheet: ogr.Layer) -> Iterator[Row]:
    sheet.ResetReading()
    columns = range(sheet.GetLayerDefn().GetFieldCount())
    while (feature := sheet.GetNextFeature()) is not None:
        yield [feature.GetFieldAsString(at).strip() for at in columns]
