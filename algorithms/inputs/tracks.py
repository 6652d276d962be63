"""A layer of fixes, read for the stay finders."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.points import Points
from ...core.stays.blanks import Given
from ...core.stays.mixing import check_is_one_track
from ...core.types import InputError
from ..job import Job
from .opening import source_for
from .points import PointLayer, read_points
from .times import CLOCKS_GO_BACK, Times, time_fields

# A spreadsheet's numbers for the days from 1970 to 2100, and for an hour.
_FIRST_SERIAL, _LAST_SERIAL, _SERIAL_HOUR = 25_569, 73_051, 1 / 24


def with_times_of_fixes(job: Job) -> Job:
    """Tracks that came as lines have times of their own. Others need a time field."""
    if own := source_for(job, "INPUT").time_field:
        job.log(f"Each vertex of the tracks is a fix, and its time is in the field '{own}'.")
        times = {"DATETIME_FIELD": own, "DATE_FIELDS": None, "TIME_OF_DAY_FIELD": None}
        return replace(job, parameters=job.parameters | times)
    if not time_fields(job):
        raise InputError("Finding the stays in tracks needs their times. Give DATETIME_FIELD.")
    return job


def read_tracks(job: Job, *, others: Sequence[str] = ()) -> PointLayer:
    layer = read_points(with_times_of_fixes(job), others=others, as_tracks=True)
    if not layer.groups:
        check_is_unmixed(layer.points, layer.times, "GROUP_FIELDS")
    return layer


def check_is_unmixed(fixes: Points, times: Times, parameter: str) -> None:
    """An hour that the clocks repeat looks like a second track."""
    try:
        check_is_one_track(fixes, parameter)
    except InputError as mixed:
        if times.clocks_go_back:
            raise InputError(CLOCKS_GO_BACK) from mixed
        raise


def stay_settings(job: Job, settings: type[Given], layer: PointLayer) -> Given:
    given = job.given(settings, layer.clock.duration)
    if layer.clock.unit is None and not (given.min_duration and given.max_gap):
        _check_are_not_serial_dates(layer.points)
        job.log("Blank durations are chosen as if the times were seconds. If they are not, set TIME_UNIT.")
    return given


def _check_are_not_serial_dates(fixes: Points) -> None:
    if not (len(fixes) and _FIRST_SERIAL < np.median(fixes.time) < _LAST_SERIAL):
        return
    steps = np.diff(fixes.time[fixes.content_order()])
    if np.any(steps > 0) and np.median(steps[steps > 0]) < _SERIAL_HOUR:
        raise InputError(
            f"The times, such as {fixes.time[0]:.5f}, look like a spreadsheet's dates, which count days. "
            "Set TIME_UNIT to 'spreadsheet days', or to the unit that they have."
        )
