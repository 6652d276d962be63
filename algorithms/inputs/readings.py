"""The sites' readings, from a table in any of its usual layouts."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from qgis.core import QgsField
from qgis.PyQt.QtCore import QMetaType

from ...core.series.readings import Readings
from ...core.types import Floats, InputError, Ints
from ..job import Job
from ..networks.parameters import LONG, SITE_COLUMNS, TIME_FIELDS
from .clock import Clock
from .measurements import read_measurements
from .sheet import Sheet
from .sites import Sites, read_sites
from .table import Table, open_source
from .times import Times, read_time_column, read_times, time_fields
from .values import Values

_PLAIN = Clock(dated=False, unit=None)
_NUMBERED = re.compile(r"(\D*)(\d.*?)(\D*)")


@dataclass(frozen=True)
class SiteSeries:
    """`readings` number the sites that have any from 0, and `known` says which sites those are."""

    sites: Sites
    known: Ints
    readings: Readings
    clock: Clock


def read_series(job: Job) -> SiteSeries:
    is_own = job.raw("READINGS") is None or job.raw("READINGS") == job.raw("INPUT")
    layout = job.text("LAYOUT") or (LONG if job.text("VALUE_FIELD") else TIME_FIELDS if is_own else None)
    sites = read_sites(job, by_place=is_own and layout == LONG)
    if not len(sites):
        return SiteSeries(sites, np.zeros(0, int), Readings.of([], [], []), _PLAIN)
    parameter = "INPUT" if is_own else "READINGS"
    fields = open_source(job, parameter).fields().names()
    sheet = Sheet(job, parameter, has_header=not is_own and job.text("VALUE_FIELD") not in fields)
    if layout is None:
        has_ids = job.text("READING_ID_FIELD") or sheet.has(job.text("ID_FIELD"))
        layout = SITE_COLUMNS if not has_ids and _sites_named(sites, sheet.names).max(initial=-1) >= 0 else TIME_FIELDS
        job.log(f"The readings are read as a table with a {layout}.")
    if layout == SITE_COLUMNS:
        site, times, values = _site_columns(job, sheet, sites)
    else:
        site, times, values = _rows_of_sites(job, sheet, sites, is_own, is_long=layout == LONG)
    time = times.local() if job.text("PERIOD") else times.instants
    has_value = np.isfinite(values) if layout == LONG else np.isfinite(values).any(axis=0)
    if untimed := np.count_nonzero(times.unreadable & has_value):
        job.warn(f"{untimed:,} rows of the readings have no usable time, and are left out.")
    known, readings = _gathered(len(sites), site, time, values)
    if not len(known):
        raise InputError("No site has a reading with a time and a number. Check LAYOUT, and the time and value fields.")
    period = times.clock.spell_period(times.instants[has_value])
    job.log(f"Read {len(readings.time):,} readings at {len(known):,} sites{period}.")
    if len(known) < len(sites):
        example = sites.ids[np.setdiff1d(np.arange(len(sites)), known)[0]]
        such_as = f", such as '{example}'," if example else ""
        job.warn(
            f"{len(sites) - len(known):,} of {len(sites):,} sites{such_as} have nothing, and are marked 'no readings'."
        )
    # Folded times are those of the wall clock already.
    return SiteSeries(sites, known, readings, replace(times.clock, zone=None) if job.text("PERIOD") else times.clock)


def _gathered(count: int, site: Ints, time: Floats, values: Floats) -> tuple[Ints, Readings]:
    """`values` are one for each site and time given, or a row for each site and a column for each time."""
    if values.ndim == 2:
        if not (is_timed := np.isfinite(time)).all():
            values, time = values[:, is_timed], time[is_timed]
        rows = np.flatnonzero((site >= 0) & np.isfinite(values).any(axis=1))
        if len(np.unique(site[rows])) == len(rows):
            rows = rows[np.argsort(site[rows])]
            return site[rows], Readings.of_series(values[rows], time)
        site, time, values = np.repeat(site, len(time)), np.tile(time, len(site)), values.ravel()
    rows = np.flatnonzero((site >= 0) & np.isfinite(time) & np.isfinite(values))
    has_any = np.bincount(site[rows], minlength=count) > 0
    return np.flatnonzero(has_any), Readings.of((np.cumsum(has_any) - 1)[site[rows]], time[rows], values[rows])


def _rows_of_sites(job: Job, sheet: Sheet, sites: Sites, is_own: bool, *, is_long: bool) -> tuple[Ints, Times, Floats]:
    if is_long and not (job.text("VALUE_FIELD") and time_fields(job)):
        raise InputError("A long table, with a row for each reading, needs its VALUE_FIELD and its DATETIME_FIELD.")
    id_name = job.text("READING_ID_FIELD") or job.text("ID_FIELD")
    if not (is_own or id_name):
        raise InputError("Give ID_FIELD, so that the readings can be joined to the sites.")
    names = [job.text("VALUE_FIELD") or ""] if is_long else job.texts("VALUE_FIELDS") or _timed_fields(sheet, id_name)
    table = sheet.read([*names, *time_fields(job), *([] if is_own else [id_name or ""])], job.progress(0.1, 0.2))
    if is_own:
        site = np.full(len(table), -1)
        site[sites.layer.usable] = sites.of_point
    else:
        ids, which = table.columns[id_name or ""].keys()
        site = sites.join(job, ids, "the readings")[which]
    values = _numbers(job, table, names)
    return (site, _row_times(job, table), values[0]) if is_long else (site, _field_times(job, names), values.T)


def _site_columns(job: Job, sheet: Sheet, sites: Sites) -> tuple[Ints, Times, Floats]:
    others = {"fid", *map(sheet.field_of, time_fields(job))}
    names = job.texts("VALUE_FIELDS") or [name for name in sheet.names if sheet.field_of(name) not in others]
    table = sheet.read([*names, *time_fields(job)], job.progress(0.1, 0.2))
    site = _sites_named(sites, names)
    ids = [sites.ids[at] if at >= 0 else name for name, at in zip(names, site, strict=True)]
    # For its warning of those that match nothing.
    sites.join(job, ids, "the readings' header")
    times = _row_times(job, table) if time_fields(job) else _stepped(job, len(table))
    return site[site >= 0], times, _numbers(job, table, [name for name, at in zip(names, site, strict=True) if at >= 0])


def _sites_named(sites: Sites, names: list[str]) -> Ints:
    """Programs put a prefix before a name that is a number."""
    site, bare = sites.find(names), sites.find([re.sub(r"^(field_|[Xx_])(?=\d)", "", name) for name in names])
    return np.where(site >= 0, site, bare)


def _timed_fields(sheet: Sheet, id_name: str | None) -> list[str]:
    """The largest family of fields whose names differ only by a number or a date."""
    families = defaultdict(list)
    for name in sheet.names:
        if (match := _NUMBERED.fullmatch(name)) and name != id_name:
            families[match[1].lower(), match[3].lower()].append(name)
    if len(names := max(families.values(), key=len, default=[])) < 2:
        raise InputError(
            "The readings have no fields that are named for sites or for times. For a row for each reading, give "
            "VALUE_FIELD and DATETIME_FIELD. Otherwise give VALUE_FIELDS, or check ID_FIELD. The fields are "
            f"{', '.join(sheet.names[:9])}: if that looks wrong, check the separator and the header."
        )
    return names


def _field_times(job: Job, names: list[str]) -> Times:
    """From the numbers or the dates in the fields' names, or else from their order."""
    written = [match[2] if (match := _NUMBERED.fullmatch(name)) else "" for name in names]
    stepped = _stepped(job, len(names))
    if not all(written) or len(set(written)) < len(names):
        return stepped
    field = QgsField("the names of the value fields", QMetaType.Type.QString)
    times = read_time_column(job, Values(field, [text.replace("_", "-") for text in written]))
    if np.isnan(times.instants).any():
        return stepped
    if job.text("TIME_STEP"):
        return replace(stepped, instants=stepped.instants[times.instants.argsort().argsort()])
    return times


def _row_times(job: Job, table: Table) -> Times:
    return read_times(job, [table.columns[name] for name in time_fields(job)], job.progress(0.2, 0.22))


def _stepped(job: Job, count: int) -> Times:
    step = Clock().duration(job, "TIME_STEP")
    return Times(np.arange(count) * (step or 1.0), Clock(dated=False) if step else _PLAIN)


def _numbers(job: Job, table: Table, names: list[str]) -> Floats:
    """A row for each field."""
    return read_measurements(job, [table.columns[name] for name in names]).reshape(len(names), -1)
