"""Time zones, from Qt's database. Python's own has no data on Windows."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

import numpy as np
from qgis.PyQt.QtCore import QDateTime, QTimeZone

from ...core.numerics.rounding import SECONDS_IN
from ...core.types import Bools, Floats, InputError, Ints

_HOUR, _DAY = SECONDS_IN["h"], SECONDS_IN["d"]
_JITTER = 60
_OFFSET = re.compile(r"(?:UTC|GMT)?([-+])(\d\d?)(?::?(\d\d))?", re.IGNORECASE)


@dataclass(frozen=True)
class Zone:
    """A zone by its name in the database, such as Europe/Berlin. Offsets are seconds ahead of UTC."""

    name: str

    @classmethod
    def find(cls, typed: str) -> "Zone | None":
        name = typed.strip().replace(" ", "_")
        if offset := _OFFSET.fullmatch(typed.replace(" ", "")):
            name = f"UTC{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
        zone = cls(_names().get(name.lower(), name))
        return zone if name.lower() in _names() or ((offset or "/" in name) and zone.in_qt().isValid()) else None

    @classmethod
    def named(cls, typed: str) -> "Zone":
        """From TIME_ZONE."""
        if zone := cls.find(typed):
            return zone
        nearest = get_close_matches(typed.lower(), _names(), n=1)
        example = _names()[nearest[0]] if nearest else "Europe/Berlin"
        raise InputError(f"TIME_ZONE is '{typed}'. Give a name such as {example}, or an offset such as UTC+08:00.")

    def in_qt(self) -> QTimeZone:
        return QTimeZone(self.name.encode())

    def offsets_at(self, instants: Floats) -> Floats:
        changes, offsets = self._changes(instants)
        return offsets[np.searchsorted(changes, instants, "right")]

    def offsets_on_wall(self, wall: Floats, tracks: Ints | None = None) -> Floats:
        """For wall-clock times. One that the clocks skip or repeat has the offset from before the change.

        In a track, the order of the rows tells which are of the repeated hour's second run.
        """
        changes, offsets = self._changes(wall)
        passed = np.searchsorted(changes + np.maximum(offsets[:-1], offsets[1:]), wall, "right")
        if tracks is not None:
            is_repeated = passed < np.searchsorted(changes + offsets[1:], wall, "right")
            passed += _in_second_run(wall, tracks, is_repeated)
        return offsets[passed]

    def _changes(self, times: Floats) -> tuple[Floats, Floats]:
        """When the clocks change in the span of these times, and the offsets before, between and after."""
        known = times[~np.isnan(times)]
        ends = (known.min() - _DAY, known.max() + _DAY) if len(known) else (0, 0)
        first, last = (QDateTime.fromSecsSinceEpoch(int(end), QTimeZone.utc()) for end in ends)
        zone = self.in_qt()
        changes = zone.transitions(first, last)
        offsets = [zone.offsetFromUtc(first), *(change.offsetFromUtc for change in changes)]
        return np.array([change.atUtc.toSecsSinceEpoch() for change in changes], float), np.array(offsets, float)


def repeats_an_hour(wall: Floats, tracks: Ints) -> bool:
    """Whether a track that is otherwise in order steps back by most of an hour, at night."""
    rows = _as_recorded(wall, tracks)
    steps = np.where(np.diff(tracks[rows]) == 0, np.diff(wall[rows]), 0)
    back = np.flatnonzero(steps < 0)
    # Every zone changes its clocks between 23:00 and 04:00.
    at_night = (wall[rows[back]] + _HOUR) % _DAY <= 5 * _HOUR
    by_an_hour = (steps[back] >= -_HOUR) & (steps[back] <= -_HOUR / 2)
    return bool(2 * np.count_nonzero(at_night & by_an_hour) > len(back))


@cache
def _names() -> dict[str, str]:
    return {bytes(name).decode().lower(): bytes(name).decode() for name in QTimeZone.availableTimeZoneIds()}


def _in_second_run(wall: Floats, tracks: Ints, is_repeated: Bools) -> Bools:
    """The rows of a repeated hour that come after its longest step back."""
    second = np.zeros(len(wall), bool)
    if is_repeated.any():
        rows = _as_recorded(wall, tracks)
        rows = rows[is_repeated[rows]]
        is_another = (np.diff(tracks[rows]) != 0) | (np.abs(np.diff(wall[rows])) > _DAY)
        for hour in np.split(rows, np.flatnonzero(is_another) + 1):
            back = np.diff(wall[hour], prepend=wall[hour[:1]]).clip(max=0)
            # A logger may swap fixes that are seconds apart.
            if back.min(initial=0) < -_JITTER:
                second[hour[back.argmin() :]] = True
    return second


def _as_recorded(wall: Floats, tracks: Ints) -> Ints:
    """The rows that have times, track by track. A file may have the newest first. A shuffled one tells nothing."""
    rows = np.flatnonzero(~np.isnan(wall))
    rows = rows[np.argsort(tracks[rows], kind="stable")]
    steps = np.diff(wall[rows])[np.diff(tracks[rows]) == 0]
    forward, back = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return rows if forward >= 3 * back else rows[::-1] if back >= 3 * forward else rows[:0]
