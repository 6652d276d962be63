"""A layer of cases or counts, with those at risk, read for the scan statistic."""

import numpy as np

from ...core.points import Points
from ...core.scan.population import check_rows
from ...core.types import Floats, InputError
from ..job import Job
from .numbers import read_numbers
from .points import PointLayer, read_points
from .values import Values

_FIELDS = {"count": "COUNT_FIELD", "population": "POPULATION_FIELD", "controls": "CONTROL_FIELD"}


def read_cases(job: Job, *, shapes: bool) -> tuple[PointLayer, Points]:
    """The layer, and the rows to scan, with times as on the wall clock. The layer's own points come first."""
    layer = read_points(job, numbers=["PEAK_FIELD"], others=list(_FIELDS.values()), shapes=shapes)
    numbers = {name: _numbers(job, key, layer.others[key]) for name, key in _FIELDS.items() if key in layer.others}
    _check_model(job, layer, set(numbers))
    counted = [np.nan_to_num(numbers[name], copy=False) for name in ("count", "controls") if name in numbers]
    check_rows(numbers.get("count"), numbers.get("population"), numbers.get("controls"), numbered=True)

    # A place with no case has no date either, once cases are joined to places. It is still a centre, and at risk.
    is_caseless = layer.faults.get("no time", False) & ~np.any(counted, axis=0) & ("count" in numbers)
    caseless = np.flatnonzero(is_caseless)
    rows, time = np.append(layer.usable, caseless), layer.times.local()[layer.usable]
    coords = layer.points.coords
    if len(caseless):
        job.log(f"{len(caseless):,} of the rows with no time have no case either. They count as places all the same.")
        coords = np.vstack([coords, layer.frame.to_ground(layer.table.xy[caseless])])
        time = np.append(time, np.full(len(caseless), time.min()))
    return layer, Points(coords, time, layer.group[rows], **{name: values[rows] for name, values in numbers.items()})


def _check_model(job: Job, layer: PointLayer, given: set[str]) -> None:
    if layer.clock.known:
        return
    if not given - {"count"}:
        raise InputError(
            "With no times, the cases need something to be compared with. Give DATETIME_FIELD, or else "
            "POPULATION_FIELD or CONTROL_FIELD."
        )
    if job.text("MODE") == "ongoing":
        raise InputError("Ongoing clusters need times. Give DATETIME_FIELD, or set MODE to past.")


def _numbers(job: Job, parameter: str, column: Values) -> Floats:
    """NaN for a blank, and for words such as NA."""
    numbers = read_numbers(column)
    words = [text for text in map(str.strip, _texts_at(column, np.isnan(numbers))) if text]
    if words and np.isnan(numbers).all():
        raise InputError(f"{parameter} needs numbers, but '{column.field.name()}' has '{words[0][:60]}' and the like.")
    if words:
        job.warn(f"{len(words):,} rows have no number for {parameter}, such as '{words[0][:60]}'. They count as blank.")
    return numbers


def _texts_at(column: Values, marked: np.ndarray) -> list[str]:
    return [] if column.field.isNumeric() else np.array(column.texts(), object)[marked].tolist()
