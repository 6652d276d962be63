"""The sites' readings, from a table in any of its usual layouts."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ...core.series.readings import Readings
from ...core.series.variables import Variables
from ...core.types import Floats, InputError, Ints
from ..job import Job
from ..networks.parameters import LONG, SITE_COLUMNS, TIME_FIELDS
from .clock import Clock
from .families import PLAIN, Family, given_families, recognised_families, stepped, times_named
from .measurements import read_measurements
from .sheet import Sheet
from .sites import Sites, read_sites
from .table import Table, open_source
from .times import Times, read_times, time_fields


@dataclass(frozen=True)
class SiteSeries:
    """The `variables` number the sites that have any reading from 0, and `known` says which sites those are."""

    sites: Sites
    known: Ints
    variables: Variables
    clock: Clock


@dataclass(frozen=True)
class _Cells:
    """Each variable's values: one for each site and time, or a row for each site and a column for each time."""

    site: Ints
    times: Times
    values: dict[str, Floats]


def read_series(job: Job, *, by_wall_clock: bool = False) -> SiteSeries:
    """Times that are to be folded into a PERIOD are always those of the wall clock."""
    is_own = job.raw("READINGS") is None or job.raw("READINGS") == job.raw("INPUT")
    may_be_long = bool(job.texts("VALUE_FIELDS") and time_fields(job))
    is_long = job.text("VALUE_FIELD") or (may_be_long and is_own)
    layout = job.text("LAYOUT") or (LONG if is_long else TIME_FIELDS if is_own else None)
    sites = read_sites(job, by_place=is_own and layout == LONG)
    if not len(sites):
        return SiteSeries(sites, np.zeros(0, int), Variables.of(Readings.of([], [], [])), PLAIN)
    parameter = "INPUT" if is_own else "READINGS"
    fields = open_source(job, parameter).fields().names()
    sheet = Sheet(job, parameter, has_header=not is_own and job.text("VALUE_FIELD") not in fields)
    if layout is None:
        has_ids = job.text("READING_ID_FIELD") or sheet.has(job.text("ID_FIELD"))
        names_sites = not has_ids and _sites_named(sites, sheet.names).max(initial=-1) >= 0
        layout = SITE_COLUMNS if names_sites else LONG if may_be_long else TIME_FIELDS
        job.log(f"The readings are read as a {'long table' if layout == LONG else f'table with a {layout}'}.")
    if layout == SITE_COLUMNS:
        cells = _site_columns(job, sheet, sites)
    else:
        cells = (_long_rows if layout == LONG else _time_fields)(job, sheet, sites, is_own)
    times = cells.times
    has_value = np.any([np.isfinite(np.atleast_2d(each)).any(axis=0) for each in cells.values.values()], axis=0)
    if untimed := np.count_nonzero(times.unreadable & has_value):
        job.warn(f"{untimed:,} rows of the readings have no usable time, and are left out.")
    time = times.local() if by_wall_clock or job.text("PERIOD") else times.instants
    known, variables = _joined(job, sites, cells, time)
    count, period = sum(len(each.time) for each in variables.each), times.clock.spell_period(times.instants[has_value])
    of_what = f" of {', '.join(variables.named)}" * (len(variables.named) > 1)
    job.log(f"Read {count:,} readings{of_what} at {len(known):,} sites{period}.")
    # Folded times are those of the wall clock already.
    return SiteSeries(sites, known, variables, replace(times.clock, zone=None) if job.text("PERIOD") else times.clock)


def _joined(job: Job, sites: Sites, cells: _Cells, time: Floats) -> tuple[Ints, Variables]:
    """The sites that have any reading, and their variables."""
    gathered = {name: _gathered(len(sites), cells.site, time, values) for name, values in cells.values.items()}
    known = np.unique(np.concatenate([own for own, _ in gathered.values()]))
    if not len(known):
        raise InputError("No site has a reading with a time and a number. Check LAYOUT, and the time and value fields.")
    if len(known) < len(sites):
        example = sites.ids[np.setdiff1d(np.arange(len(sites)), known)[0]]
        such_as = f", such as '{example}'," if example else ""
        job.warn(
            f"{len(sites) - len(known):,} of {len(sites):,} sites{such_as} have nothing, and are marked 'no readings'."
        )
    named = {}
    for name, (own, readings) in gathered.items():
        if len(own):
            named[name] = readings.among(np.searchsorted(known, own), len(known))
        else:
            job.warn(f"'{name}' has no reading with a time and a number, and is left out.")
    return known, Variables(named)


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


def _long_rows(job: Job, sheet: Sheet, sites: Sites, is_own: bool) -> _Cells:
    names = list(dict.fromkeys(filter(None, [job.text("VALUE_FIELD"), *job.texts("VALUE_FIELDS")])))
    if not (names and time_fields(job)):
        raise InputError("A long table, with a row for each reading, needs its VALUE_FIELD and its DATETIME_FIELD.")
    site, table = _rows_of_sites(job, sheet, sites, is_own, [*names, *time_fields(job)])
    values = {name: _numbers(job, table, [name])[0] for name in names}
    return _Cells(site, _row_times(job, table), values)


def _time_fields(job: Job, sheet: Sheet, sites: Sites, is_own: bool) -> _Cells:
    families = _families(job, sheet)
    site, table = _rows_of_sites(job, sheet, sites, is_own, [name for family in families.values() for name in family])
    written = [time for family in families.values() for time in family.values()]
    if not any(written) and np.count_nonzero(site >= 0) > len(written) * len(np.unique(site)):
        raise InputError(
            "Each site has many rows, so VALUE_FIELDS seem to be the variables of a long table. Give its "
            "DATETIME_FIELD too. If each of those fields is a time, put a number in its name."
        )
    values = {word: _numbers(job, table, list(family)).T for word, family in families.items()}
    if len(families) == 1:
        return _Cells(site, times_named(job, written), values)
    column = {time: at for at, time in enumerate(dict.fromkeys(written))}
    for word, family in families.items():
        aligned = np.full((len(site), len(column)), np.nan)
        aligned[:, [column[time] for time in family.values()]] = values[word]
        values[word] = aligned
    return _Cells(site, times_named(job, list(column)), values)


def _families(job: Job, sheet: Sheet) -> dict[str, Family]:
    if given := job.texts("VALUE_FIELDS"):
        return given_families(given)
    others = {job.text(name) for name in ("READING_ID_FIELD", "ID_FIELD", "WEIGHT_FIELD")}
    if not (families := recognised_families([name for name in sheet.names if name not in others])):
        raise InputError(
            "The readings have no fields that are named for sites or for times. For a row for each reading, give "
            "VALUE_FIELD and DATETIME_FIELD. Otherwise give VALUE_FIELDS, or check ID_FIELD. The fields are "
            f"{', '.join(sheet.names[:9])}: if that looks wrong, check the separator and the header."
        )
    return families


def _rows_of_sites(job: Job, sheet: Sheet, sites: Sites, is_own: bool, names: list[str]) -> tuple[Ints, Table]:
    """Each row's site or -1, and these fields."""
    if is_own:
        table = sheet.read(names, job.progress(0.1, 0.2))
        site = np.full(len(table), -1)
        site[sites.layer.usable] = sites.of_point
        return site, table
    if not (id_name := job.text("READING_ID_FIELD") or job.text("ID_FIELD")):
        raise InputError("Give ID_FIELD, so that the readings can be joined to the sites.")
    table = sheet.read([*names, id_name], job.progress(0.1, 0.2))
    ids, which = table.columns[id_name].keys()
    return sites.join(job, ids, "the readings")[which], table


def _site_columns(job: Job, sheet: Sheet, sites: Sites) -> _Cells:
    others = {"fid", *map(sheet.field_of, time_fields(job))}
    names = job.texts("VALUE_FIELDS") or [name for name in sheet.names if sheet.field_of(name) not in others]
    table = sheet.read([*names, *time_fields(job)], job.progress(0.1, 0.2))
    site = _sites_named(sites, names)
    ids = [sites.ids[at] if at >= 0 else name for name, at in zip(names, site, strict=True)]
    # For its warning of those that match nothing.
    sites.join(job, ids, "the readings' header")
    times = _row_times(job, table) if time_fields(job) else stepped(job, len(table))
    values = _numbers(job, table, [name for name, at in zip(names, site, strict=True) if at >= 0])
    return _Cells(site[site >= 0], times, {"": values})


def _sites_named(sites: Sites, names: list[str]) -> Ints:
    """Programs put a prefix before a name that is a number."""
    site, bare = sites.find(names), sites.find([re.sub(r"^(field_|[Xx_])(?=\d)", "", name) for name in names])
    return np.where(site >= 0, site, bare)


def _row_times(job: Job, table: Table) -> Times:
    return read_times(job, [table.columns[name] for name in time_fields(job)], job.progress(0.2, 0.22))


def _numbers(job: Job, table: Table, names: list[str]) -> Floats:
    """A row for each field."""
    return read_measurements(job, [table.columns[name] for name in names]).reshape(len(names), -1)
