"""A layer of dated points, read for clustering."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from qgis.core import Qgis

from ...core.points import Points
from ...core.types import Bools, Floats, InputError, Ints
from ..job import Job
from .clock import Clock
from .numbers import read_numbers
from .space import Frame, frame_for
from .table import Table, Values, open_source, read_table
from .times import read_times


@dataclass(frozen=True)
class PointLayer:
    """`points` are the `usable` rows of the table, and `faults` marks the others by their role.

    `numbers` has a value for each point, by the parameter that named its field.
    """

    table: Table
    usable: Ints
    faults: dict[str, Bools]
    points: Points
    frame: Frame
    clock: Clock
    # The field that holds the whole time as a date, if there is one.
    time_field: str | None
    groups: list[Values]
    numbers: dict[str, Floats]


def read_points(job: Job, *, numbers: Sequence[str] = ()) -> PointLayer:
    """Read the parameters of `parameters.dated_points`, and the number fields that `numbers` name."""
    source = open_source(job, "INPUT")
    if source.wkbType() == Qgis.WkbType.NoGeometry:
        raise InputError(
            "The input is a table with no geometry. Make points of it first, with 'Create points layer from table' "
            "(native:createpointslayerfromtable), or load it as delimited text with its X and Y fields. "
            f"Its fields are {', '.join(source.fields().names()[:12])}: if that looks wrong, skip any lines above "
            "the header, and check the separator."
        )
    named = {key: name for key in ("DATETIME_FIELD", "TIME_OF_DAY_FIELD", *numbers) if (name := job.text(key))}
    group_names = list(dict.fromkeys(job.texts("GROUP_FIELDS")))
    table = read_table(source, [*named.values(), *group_names], job.progress(0, 0.15))
    columns = {key: table.columns[name] for key, name in named.items()}
    groups = [table.columns[name] for name in group_names]

    frame = frame_for(job, source.sourceCrs(), table.xy)
    placed = np.all(np.abs(table.xy) < 1e15, axis=1)
    coords = frame.to_ground(table.xy[placed])
    placed[placed] = on_ground = np.isfinite(coords).all(axis=1)
    _check(job, table, ~placed, "no geometry", "place", lambda row: _spell_place(table.xy[row]), _PLACE_CURE)

    time, clock = read_times(job, columns["DATETIME_FIELD"], columns.get("TIME_OF_DAY_FIELD"), job.progress(0.15, 0.2))
    faults = {"no geometry": ~placed, "no time": placed & np.isnan(time)}
    timing = [columns[key] for key in ("DATETIME_FIELD", "TIME_OF_DAY_FIELD") if key in columns]
    _check(job, table, faults["no time"], "no time", "time", lambda row: _spell(timing, row), _TIME_CURE, placed.sum())

    usable = np.flatnonzero(placed & ~np.isnan(time))
    points = Points(coords[on_ground][~np.isnan(time[placed])], time[usable], _group_codes(groups, len(table))[usable])
    if len(points):
        first, last = (str(end).replace("T", " ")[:19] for end in clock.stamps(np.sort(points.time)[[0, -1]]))
        job.log(f"Read {len(points):,} points, from {first} to {last}.")
    values = {key: _numbers(job, key, columns[key], usable) for key in numbers if key in columns}
    time_field = timing[0].field.name() if len(timing) == 1 and timing[0].field.isDateOrTime() else None
    # Only the group values are needed from here on.
    table.columns.clear()
    return PointLayer(table, usable, faults, points, frame, clock, time_field, groups, values)


_PLACE_CURE = "Check that the layer has the right CRS, and that x and y are not swapped."
_TIME_CURE = (
    "Choose a field of dates, numbers, or text such as 2021-03-04 05:06:07, and check DATE_ORDER and TIME_UNIT."
)


def _check(
    job: Job, table: Table, bad: Bools, role: str, what: str, spell: Callable[[int], str], cure: str, among: int = 0
) -> None:
    """Warn of the bad rows, or stop if they are all that is left."""
    if not bad.any():
        return
    row = int(bad.argmax())
    example = f"feature {table.ids[row]} has {spell(row)}"
    if bad.sum() == (among or len(table)):
        raise InputError(f"No row has a usable {what}: {example}. {cure}")
    job.warn(f"{bad.sum():,} of {len(table):,} rows have no usable {what}, and are marked '{role}': {example}.")


def _spell_place(xy: Floats) -> str:
    return "none" if np.isnan(xy).any() else f"({xy[0]:g}, {xy[1]:g})"


def _spell(columns: list[Values], row: int) -> str:
    return " and ".join(
        f"{'nothing' if column.values[row] is None else repr(str(column.values[row])[:60])} in '{column.field.name()}'"
        for column in columns
    )


def _numbers(job: Job, parameter: str, column: Values, usable: Ints) -> Floats:
    numbers = read_numbers(column)[usable]
    missing = usable[np.isnan(numbers)]
    if len(missing) == len(usable) > 0:
        raise InputError(f"{parameter} needs numbers, but the rows have {_spell([column], missing[0])} and the like.")
    if len(missing):
        job.warn(f"{len(missing):,} rows have no number for {parameter}, such as {_spell([column], missing[0])}.")
    return numbers


def _group_codes(groups: list[Values], size: int) -> Ints:
    """Numbered in the order of their values, so that the order of the rows plays no part."""
    codes = np.zeros(size, int)
    for group in groups:
        keys = list(map(_group_key, group.values))
        number = {key: at for at, key in enumerate(sorted(set(keys)))}
        codes = np.unique(codes * len(number) + np.array([number[key] for key in keys], int), return_inverse=True)[1]
    return codes


def _group_key(value: Any) -> str:
    return "" if value is None else str(value).strip()
