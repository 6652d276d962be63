"""Regions of a raster's cells: a styled GeoTIFF, their areas, their profiles and the report."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import shapely
from osgeo import gdal, ogr
from qgis.core import Qgis, QgsPalettedRasterRenderer, QgsRasterLayer
from qgis.PyQt.QtGui import QColor

from ...core.clustering import Clustering
from ...core.points import Points
from ...core.summary import summarise
from ...core.types import InputError, Ints
from ..inputs.rasters import Raster
from ..job import Job, Results
from .charts.figure import Chart, axis
from .charts.series import fdca_charts
from .colours import colour_clusters
from .columns import Column, wkb_geometries
from .profiles import RegionProfiles
from .report import Subject, render_report
from .settings import state_outcome
from .styles import Legend, Words, style_clusters
from .writer import Writer

_MOST_REGIONS, _CELLS_ACROSS_A_CHART = 2**16 - 1, 300


def write_raster_regions(job: Job, writer: Writer, raster: Raster, found: Clustering) -> Results:
    if found.count > _MOST_REGIONS:
        raise InputError(f"There are {found.count:,} regions, and a raster with colours holds {_MOST_REGIONS:,}.")
    settings = state_outcome(job, "cells", found, raster.clock)
    summary = summarise(Points.of(raster.cells), found.labels)
    legend = Legend("CLUSTER_ID", colour_clusters(summary), summary.size, Words("region", "cells", None, "size"))
    ids = np.zeros(raster.is_site.shape, np.uint16)
    ids[raster.is_site] = found.labels + 1
    by_region = [Column("CLUSTER_ID", np.arange(1, found.count + 1)), Column("CLUSTER_SIZE", summary.size)]
    by_region += [Column(name.upper(), values) for name, values in found.table.items()]
    with gdal.ExceptionMgr(useExceptions=True):
        painted = _painted(raster, ids, legend.colours)
        writer.raster("OUTPUT", partial(_save, painted), partial(_style, legend))
        if writer.wants("AREAS"):
            areas, style = wkb_geometries(_outlines(painted)), partial(style_clusters, legend=legend, dated=False)
            writer.create(
                "AREAS", areas, Qgis.WkbType.MultiPolygon, raster.crs, by_region, style, job.progress(0.7, 0.8)
            )
    profiles = RegionProfiles(raster.variables, found.labels, raster.clock, found.settings.period)
    profiles.write(writer, legend.column)
    if writer.wants("REPORT"):
        subject = Subject(raster.name, raster.clock, "cells", 0, 0, profiles.sentences())
        charts = [_plan(raster, ids, legend.colours), *fdca_charts(found, profiles, legend.colours)]
        writer.text("REPORT", render_report(job, subject, legend, by_region, settings, charts))
    return {"NUM_CLUSTERS": found.count, "NUM_NOISE": 0} | {setting.name: setting.value for setting in settings}


def _painted(raster: Raster, ids: Ints, colours: list[str]) -> gdal.Dataset:
    """In memory. Its colours are in a table of its own, so any program shows them."""
    kind = gdal.GDT_Byte if len(colours) < 2**8 else gdal.GDT_UInt16
    dataset, table = gdal.GetDriverByName("MEM").Create("", *ids.shape[::-1], 1, kind), gdal.ColorTable()
    dataset.SetGeoTransform(raster.transform)
    dataset.SetProjection(raster.crs.toWkt(Qgis.CrsWktVariant.PreferredGdal))
    for region, colour in enumerate(colours, start=1):
        table.SetColorEntry(region, QColor(colour).getRgb())
    band = dataset.GetRasterBand(1)
    band.SetNoDataValue(0)
    band.SetColorTable(table)
    band.WriteArray(ids)
    return dataset


def _save(dataset: gdal.Dataset, path: Path) -> None:
    try:
        gdal.GetDriverByName("GTiff").CreateCopy(str(path), dataset, options=["COMPRESS=DEFLATE"]).Close()
    except RuntimeError as error:
        raise OSError(error) from error


def _style(legend: Legend, layer: QgsRasterLayer) -> None:
    """The legend lists only the regions, where the file's own table has 256 entries."""
    classes = [
        QgsPalettedRasterRenderer.Class(region, QColor(colour), f"{region} ({size:,})")
        for region, (colour, size) in enumerate(zip(legend.colours, legend.sizes.tolist(), strict=True), start=1)
    ]
    layer.setRenderer(QgsPalettedRasterRenderer(layer.dataProvider(), 1, classes))


def _outlines(painted: gdal.Dataset) -> list[bytes]:
    """A multipolygon for each region, as WKB."""
    band, store = painted.GetRasterBand(1), ogr.GetDriverByName("SQLite").CreateDataSource(":memory:")
    layer, parts = store.CreateLayer("parts"), defaultdict(list)
    layer.CreateField(ogr.FieldDefn("region", ogr.OFTInteger))
    gdal.Polygonize(band, band.GetMaskBand(), layer, 0)
    for feature in layer:
        parts[feature[0]].append(bytes(feature.GetGeometryRef().ExportToWkb()))
    return [shapely.to_wkb(shapely.multipolygons(shapely.from_wkb(parts[region]))) for region in sorted(parts)]


def _plan(raster: Raster, ids: Ints, colours: list[str]) -> Chart:
    step = max(ids.shape) // _CELLS_ACROSS_A_CHART + 1
    scale = [[(at + end) / len(colours), colour] for at, colour in enumerate(colours) for end in (0, 1)]
    trace = {"type": "heatmap", "z": np.ma.masked_equal(ids[::step, ::step], 0).tolist(), "hoverinfo": "z"}
    trace |= {"colorscale": scale, "zmin": 0.5, "zmax": len(colours) + 0.5, "showscale": False}
    downwards = "reversed" if raster.transform[5] < 0 else True
    layout = {"xaxis": axis("", visible=False), "yaxis": axis("", visible=False, scaleanchor="x", autorange=downwards)}
    return Chart("Plan", "The regions, cell by cell.", [trace], layout | {"height": 600}, True)
