"""A raster with a band for each time, read as sites and their readings."""

import re
from dataclasses import dataclass, replace

import numpy as np
from osgeo import gdal
from qgis.core import QgsCoordinateReferenceSystem, QgsRasterLayer

from ...core import adjacency
from ...core.numerics.graphs import Links
from ...core.series.readings import Readings
from ...core.series.variables import Variables
from ...core.types import Bools, Floats, InputError, counted
from ..job import Job
from .clock import DAY, UNITS, Clock
from .families import given_families, stepped, times_named
from .links import with_islands_linked
from .measurements import without_codes
from .times import Times

MOST_CELLS, MOST_READINGS = 1_000_000, 100_000_000
_SINCE = re.compile(r"(\w+) since (\d+)-(\d+)-(\d+)(?:[ T](\d+):(\d+))?.*")


@dataclass(frozen=True)
class Raster:
    """The cells that `is_site` marks are the sites, row by row. `transform` is GDAL's, from cells to the map."""

    name: str
    crs: QgsCoordinateReferenceSystem
    transform: tuple[float, ...]
    is_site: Bools
    variables: Variables
    clock: Clock

    @property
    def cells(self) -> Floats:
        """Each site's column and row."""
        return np.argwhere(self.is_site)[:, ::-1].astype(float)


def read_raster(job: Job) -> Raster:
    layer = job.tool.parameterAsRasterLayer(job.parameters, "INPUT", job.context)
    if layer is None or layer.providerType() != "gdal":
        raise InputError("INPUT must be a raster file. Export any other raster as a GeoTIFF first.")
    _check_size(layer)
    try:
        with gdal.ExceptionMgr(useExceptions=True):
            dataset = gdal.Open(layer.source())
            bands = [dataset.GetRasterBand(at + 1) for at in range(dataset.RasterCount)]
            values = np.array([_values_of(layer, band) for band in counted(bands, job.progress(0, 0.15))])
            names, times = _names_and_times(job, dataset, bands)
            transform = dataset.GetGeoTransform()
    except RuntimeError as error:
        raise InputError(f"{layer.name()} could not be read. The cause given: {error}") from error
    tables = {name: without_codes(job, values[names == name]) for name in dict.fromkeys(names.tolist())}
    is_site = np.any([np.isfinite(table).any(axis=0) for table in tables.values()], axis=0)
    if not is_site.any():
        raise InputError(f"No cell of {layer.name()} has data. Check its no-data value, and NO_DATA.")
    named = {}
    for name, table in tables.items():
        has_any = np.isfinite(table).any(axis=0)
        if has_any.any():
            readings = Readings.of_series(table[:, has_any].T, times.instants[names == name])
            named[name] = readings.among(np.flatnonzero(has_any[is_site]), int(is_site.sum()))
    of_what = f" of {', '.join(named)}" * (len(named) > 1)
    job.log(f"Read {len(bands):,} bands{of_what} in {is_site.sum():,} cells{times.clock.spell_period(times.instants)}.")
    return Raster(layer.name(), layer.crs(), transform, is_site, Variables(named), times.clock)


def cell_links(job: Job, raster: Raster, *, joined: bool) -> Links:
    """Between cells that share a side and, if they are to be `joined`, from each island to the nearest cell."""
    links = adjacency.of_cells(raster.is_site)
    return with_islands_linked(job, raster.cells, links, 1) if joined else links


def _check_size(layer: QgsRasterLayer) -> None:
    cells, bands = layer.width() * layer.height(), layer.bandCount()
    if bands < 2:
        raise InputError(
            f"{layer.name()} needs a band for each time, but has {bands}. Stack separate files with 'Build virtual "
            "raster', each in a band of its own. From a file of several variables, add one as a layer and choose that."
        )
    if cells > MOST_CELLS or cells * bands > MOST_READINGS:
        raise InputError(
            f"{layer.name()} has {cells:,} cells in {bands:,} bands. The limits are {MOST_CELLS:,} cells, and "
            f"{MOST_READINGS:,} values in all. Clip it, or resample it with 'Warp'."
        )


def _values_of(layer: QgsRasterLayer, band: gdal.Band) -> Floats:
    """In their real units, with NaN where the file or the layer's properties say that there is no data."""
    values = band.ReadAsArray().astype(float) * (band.GetScale() or 1) + (band.GetOffset() or 0)
    values[(band.GetMaskBand().ReadAsArray() == 0) | np.isinf(values)] = np.nan
    for gap in layer.dataProvider().userNoDataValues(band.GetBand()):
        values[(values >= gap.min()) & (values <= gap.max())] = np.nan
    return values


def _names_and_times(job: Job, dataset: gdal.Dataset, bands: list[gdal.Band]) -> tuple[np.ndarray, Times]:
    """Each band's variable and time: from GRIB's or NetCDF's own, or else from the bands' names or their order."""
    notes, names = [band.GetMetadata() for band in bands], np.full(len(bands), "")
    seconds = _netcdf_seconds(dataset.GetMetadata(), notes)
    if all("GRIB_VALID_TIME" in each for each in notes):
        names = np.array([f"{each.get('GRIB_ELEMENT')} {each.get('GRIB_SHORT_NAME')}" for each in notes])
        seconds = np.array([float(each["GRIB_VALID_TIME"].split()[0]) for each in notes])
    if seconds is not None and job.text("TIME_STEP"):
        order = np.unique(seconds, return_inverse=True)[1]
        return names, replace(times := stepped(job, len(bands)), instants=times.instants[order])
    if seconds is not None:
        return names, Times(seconds, Clock(dates_only=not np.any(seconds % DAY)))
    titles = [band.GetDescription() for band in bands]
    families = given_families(titles) if len(set(titles)) == len(titles) else {"": {}}
    written = {title: (word, time) for word, family in families.items() for title, time in family.items()}
    words, texts = zip(*(written.get(title, ("", "")) for title in titles), strict=True)
    if len(families) == 1:
        return names, times_named(job, list(texts))
    distinct = list(dict.fromkeys(texts))
    times = times_named(job, distinct)
    return np.array(words), replace(times, instants=times.instants[list(map(distinct.index, texts))])


def _netcdf_seconds(about: dict[str, str], notes: list[dict[str, str]]) -> Floats | None:
    """From a dimension whose unit is such as "hours since 1900-01-01", in the usual calendar."""
    for key in notes[0]:
        dimension = key.removeprefix("NETCDF_DIM_")
        since = _SINCE.fullmatch(about.get(f"{dimension}#units", ""))
        is_usual = about.get(f"{dimension}#calendar", "standard") in ("standard", "gregorian", "proleptic_gregorian")
        if since and is_usual and since[1].lower() in UNITS and all(key in each for each in notes):
            year, month, day, hour, minute = (int(part or 0) for part in since.groups()[1:])
            start = np.datetime64(f"{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}", "s").astype(float)
            return start + UNITS[since[1].lower()] * np.array([float(each[key]) for each in notes])
    return None
