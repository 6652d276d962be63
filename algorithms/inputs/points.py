"""A layer of dated points, read for clustering."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from qgis.core import Qgis, QgsFeatureSource, QgsUnitTypes, QgsWkbTypes

from ...core.points import Points, check_counts
from ...core.types import Bools, Floats, InputError, Ints
from ..job import Job
from .clock import Clock
from .groups import group_codes
from .numbers import read_numbers
from .oddities import at_null_island, warn_of_crowded_place, warn_of_repeats
from .space import Frame, frame_for
from .table import Table, open_source, read_table
from .times import Times, read_times, time_fields
from .values import Values, as_text

_PLACE_CURE = "Check the layer's CRS, that x and y are not swapped, and that any decimal commas in them were read."
_TIME_CURE = (
    "Choose a field of dates, numbers, or text such as 2021-03-04 05:06:07. For other text, give its TIME_FORMAT."
)


@dataclass(frozen=True)
class PointLayer:
    """`points` are the `usable` rows of the table, and `faults` marks the others by their role.

    `numbers` has a value for each point, by the parameter that named its field. Heights are under USE_Z.
    """

    table: Table
    usable: Ints
    faults: dict[str, Bools]
    points: Points
    frame: Frame
    # For all rows.
    times: Times
    group: Ints
    # The field that holds the whole time as a date, if there is one.
    time_field: str | None
    groups: list[Values]
    numbers: dict[str, Floats]
    others: dict[str, Values]

    @property
    def clock(self) -> Clock:
        return self.times.clock

    def for_all_rows(self, values: np.ndarray) -> np.ndarray:
        """From a value for each point. The other rows are masked."""
        spread = np.ma.masked_all(len(self.table), values.dtype)
        spread[self.usable] = values
        return spread


def read_points(
    job: Job,
    *,
    numbers: Sequence[str] = (),
    needed: str | None = None,
    others: Sequence[str] = (),
    as_sites: bool = False,
    as_tracks: bool = False,
    shapes: bool = False,
) -> PointLayer:
    """Read the parameters of `parameters.dated_points`, and the number fields that `numbers` name.

    A row is of no use without a number for the one that is `needed`, if that is given. The fields that
    `others` name are kept as they are. `shapes` reads the whole geometry. Sites have that, and no times. In tracks,
    the order of the rows tells apart the two runs of an hour that the clocks repeat.
    """
    source = _point_source(job)
    is_points = QgsWkbTypes.geometryType(source.wkbType()) == Qgis.GeometryType.Point
    named = {key: name for key in (*numbers, *others) if (name := job.text(key))}
    time_names = [] if as_sites else time_fields(job)
    group_names = list(dict.fromkeys(job.texts("GROUP_FIELDS")))
    table = read_table(
        job,
        "INPUT",
        [*time_names, *named.values(), *group_names],
        job.progress(0, 0.05 if as_sites else 0.15),
        shapes=(as_sites or shapes) and not is_points,
    )
    columns = {key: table.columns[name] for key, name in named.items()}
    groups = [table.columns[name] for name in group_names]
    rows = _Sieve(job, table)

    frame = frame_for(job, source.sourceCrs(), table.xy)
    in_range = np.all(np.abs(table.xy) < 1e15, axis=1)
    on_ground = frame.to_ground(table.xy[in_range])
    coords = np.full((len(table), on_ground.shape[1]), np.nan)
    coords[in_range] = on_ground
    heights = table.z * _metres_in_z(job, source) if job.flag("USE_Z") else None
    placed = np.isfinite(coords).all(axis=1) & (heights is None or np.isfinite(heights))
    rows.keep(placed, "no geometry", "place", lambda row: _spell_place(table, row, heights is not None), _PLACE_CURE)
    is_unknown = at_null_island(table.xy, coords)
    rows.keep(~is_unknown, "no geometry", "place", lambda _row: "(0, 0), far from all others", _PLACE_CURE)

    group = group_codes(job, groups, len(table))
    timing = [table.columns[name] for name in time_names]
    if timing:
        tracks = _track_codes(group, columns.get("VISITOR_FIELD")) if as_tracks else None
        times = read_times(job, timing, job.progress(0.15, 0.2), tracks=tracks)
        rows.keep(~times.unreadable, "no time", "time", partial(_spell, timing), _TIME_CURE)
        rows.mark(np.isnan(times.instants), "no time")
    else:
        times = Times.none(len(table))

    values = {key: read_numbers(columns[key]) for key in numbers if key in columns}
    if needed and needed in values:
        cure = f"Choose a field of numbers as {needed}."
        rows.keep(~np.isnan(values[needed]), "no readings", "number", partial(_spell, [columns[needed]]), cure)
    if "COUNT_FIELD" in values:
        _keep_counts(rows, columns["COUNT_FIELD"], values["COUNT_FIELD"])
    usable = np.flatnonzero(rows.left)
    for key in values:
        _check_numbers(job, key, columns[key], usable[np.isnan(values[key][usable])], len(usable))
    values = {key: each[usable] for key, each in (values if heights is None else values | {"USE_Z": heights}).items()}

    points = Points(coords[usable], times.instants[usable], group[usable], count=values.get("COUNT_FIELD"))
    job.log(f"Read {len(points):,} {'rows of sites' if as_sites else 'points'}{times.clock.spell_period(points.time)}.")
    if timing:
        warn_of_repeats(job, points, values.values())
    if not (as_sites or as_tracks):
        warn_of_crowded_place(job, table.xy[usable])
    time_field = timing[0].field.name() if len(timing) == 1 and timing[0].field.isDateOrTime() else None
    # Only the group values are needed from here on.
    table.columns.clear()
    kept = {key: columns[key] for key in others if key in columns}
    return PointLayer(table, usable, rows.faults, points, frame, times, group, time_field, groups, values, kept)


class _Sieve:
    """Sets rows aside, each for the first fault that it has."""

    def __init__(self, job: Job, table: Table) -> None:
        self._job = job
        self.left = np.ones(len(table), bool)
        self.faults: dict[str, Bools] = {}

    def mark(self, bad: Bools, role: str) -> None:
        self.faults[role] = self.faults.get(role, False) | (self.left & bad)
        self.left &= ~bad

    def keep(self, good: Bools, role: str, what: str, spell: Callable[[int], str], cure: str) -> None:
        """Warn of the other rows, or stop if they are all that is left."""
        bad = self.left & ~good
        self.mark(bad, role)
        if not bad.any():
            return
        row = int(bad.argmax())
        example = f"row {row + 1:,} has {spell(row)}"
        if not self.left.any():
            raise InputError(f"No row has a usable {what}: {example}. {cure}")
        self._job.warn(f"{bad.sum():,} of {len(bad):,} rows have no usable {what}, and are marked '{role}': {example}.")


def _keep_counts(rows: _Sieve, column: Values, counts: Floats) -> None:
    """A count below zero is a correction or a code for no data."""
    rows.keep(
        counts >= 0, "no readings", "count", partial(_spell, [column]), "Choose a field of counts as COUNT_FIELD."
    )
    check_counts(counts[rows.left])


def _point_source(job: Job) -> QgsFeatureSource:
    source = open_source(job, "INPUT")
    if job.flag("USE_Z") and not QgsWkbTypes.hasZ(source.wkbType()):
        raise InputError(
            "USE_Z is on, but the layer has no Z. Add it with 'Set Z value' (native:setzvalue), in metres."
        )
    return source


def _metres_in_z(job: Job, source: QgsFeatureSource) -> float:
    """Z is in the unit of the vertical CRS, or else in that of x and y. Beside degrees it is in metres."""
    crs = source.sourceCrs()
    crs = crs.verticalCrs() if crs.verticalCrs().isValid() else crs
    if job.flag("PLANAR") or crs.isGeographic():
        return 1.0
    return QgsUnitTypes.fromUnitToUnitFactor(crs.mapUnits(), Qgis.DistanceUnit.Meters)


def _spell_place(table: Table, row: int, with_z: bool) -> str:
    place = [*table.xy[row], table.z[row]][: 2 + with_z]
    return "none" if np.isnan(place[:2]).any() else f"({', '.join(f'{value:g}' for value in place)})"


def _track_codes(group: Ints, visitors: Values | None) -> Ints:
    return group if visitors is None else group.astype(np.int64) * len(group) + visitors.keys()[1]


def _spell(columns: list[Values], row: int) -> str:
    texts = (as_text(column.at([row])[0])[:60] for column in columns)
    return " and ".join(
        f"{repr(text) if text else 'nothing'} in '{column.field.name()}'"
        for text, column in zip(texts, columns, strict=True)
    )


def _check_numbers(job: Job, parameter: str, column: Values, missing: Ints, among: int) -> None:
    if len(missing) == among > 0:
        raise InputError(f"{parameter} needs numbers, but the rows have {_spell([column], missing[0])} and the like.")
    if len(missing):
        job.warn(f"{len(missing):,} rows have no number for {parameter}, such as {_spell([column], missing[0])}.")
