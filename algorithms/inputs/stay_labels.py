"""Which stay each fix is in, from a field of labels or from a diary."""

import numpy as np

from ...core.evaluate.stays import diary_labels
from ...core.types import NOISE, InputError, Ints
from ..job import Job
from .numbers import as_number
from .points import PointLayer
from .table import read_table
from .times import read_time_column
from .values import Values, as_text

_TRAVEL = {"", "false", "no", "n", "f", "na", "nan", "null", "none", "noise", "travel", "trip", "move", "moving"}


def field_labels(job: Job, layer: PointLayer, parameter: str) -> Ints:
    """Any value is a stay's label, except those that say travel. In a field of only 0 and 1, 0 says so."""
    column = layer.others[parameter]
    written, which = column.keys()
    keys = [key.lower() for key in written]
    distinct = sorted(set(keys))
    is_flag = {as_number(key) for key in distinct if key} <= {0, 1} and "" not in distinct
    named = (job.text("TRAVEL_LABEL") or "").strip().lower()
    travel = [key for key in distinct if key in _TRAVEL or key == named or as_number(key) < is_flag]
    job.log(f"In '{column.field.name()}', travel is: {', '.join(key or 'NULL' for key in travel[:9]) or 'no value'}.")
    number = {key: at for at, key in enumerate(distinct)} | dict.fromkeys(travel, NOISE)
    return np.array([number[key] for key in keys], int)[which[layer.usable]]


def true_labels(job: Job, layer: PointLayer) -> Ints:
    if bool(job.text("TRUE_FIELD")) == (job.raw("DIARY") is not None):
        raise InputError("Give the true stays in one way: as TRUE_FIELD, or as a DIARY.")
    if job.text("TRUE_FIELD"):
        return field_labels(job, layer, "TRUE_FIELD")
    ends = [job.text(name) or "" for name in ("START_FIELD", "END_FIELD")]
    if not all(ends):
        raise InputError("A DIARY needs its START_FIELD and its END_FIELD.")
    tracks = [group.field.name() for group in layer.groups]
    diary = read_table(job, "DIARY", [*ends, *tracks])
    start, end = (read_time_column(job, diary.columns[name], beside=layer.clock) for name in ends)
    if len(diary) and start.clock.dated != layer.clock.dated:
        raise InputError("Of the fixes and the diary, one has dates and the other plain numbers. Convert one of them.")
    firsts = np.unique(layer.points.group, return_index=True)[1]
    track_of = {_track(layer.groups, layer.usable[row]): layer.points.group[row] for row in firsts}
    in_diary = [diary.columns[name] for name in tracks]
    track = np.array([track_of.get(_track(in_diary, row), -1) for row in range(len(diary))], int)
    labels = diary_labels(layer.points, track, start.instants, end.instants)
    if unused := len(diary) - len(np.unique(labels[labels != NOISE])):
        job.warn(f"{unused:,} of the diary's {len(diary):,} stays hold no fix, or cannot be read, and are left out.")
    return labels


def _track(fields: list[Values], row: int) -> tuple[str, ...]:
    return tuple(as_text(field.at([row])[0]).strip() for field in fields)
