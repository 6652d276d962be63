"""Time cut into periods that start on the hour, the day or the month."""

from dataclasses import dataclass

import numpy as np

from ..numerics.rounding import MONTH, SECONDS_IN
from ..types import Floats, Ints
from .variables import Variables

_MINUTE, _HOUR, _DAY = (SECONDS_IN[unit] for unit in ("min", "h", "d"))
_USUAL_LENGTHS = np.array(
    [
        *np.outer([0.001, 0.01, 0.1], [1, 2, 5]).ravel(),
        *np.outer([1, _MINUTE], [1, 2, 5, 10, 15, 30]).ravel(),
        *_HOUR * np.array([1, 2, 3, 6, 12, 24, 48, 168]),
        *MONTH * np.array([1, 3, 12, 24, 60, 120, 600, 1200]),
    ]
)
# About as many frames as one can follow in an animation.
_MOST_BY_DEFAULT = 50


@dataclass(frozen=True)
class Periods:
    """Those that hold any reading. Each runs from its start to just before its end."""

    start: Floats
    end: Floats

    @classmethod
    def of(cls, variables: Variables, length: float) -> "Periods":
        times = np.unique(np.concatenate([each.time for each in variables.each]))
        if (months := round(length / MONTH)) and abs(length / MONTH - months) < 1e-9:
            month = np.floor(times).astype(np.int64).astype("datetime64[s]").astype("datetime64[M]").astype(np.int64)
            first = np.unique(month // months) * months
            return cls(*np.array([first, first + months]).astype("datetime64[M]").astype("datetime64[s]").astype(float))
        # Lengths that do not go into a day count from the first day or, for plain numbers, the first time.
        origin = times[0] // _DAY * _DAY if _DAY % length == 0 or length % _DAY == 0 else times[0]
        first = np.unique(np.floor((times - origin) / length + 1e-9))
        return cls(origin + first * length, origin + (first + 1) * length)

    def __len__(self) -> int:
        return len(self.start)

    def holding(self, time: Floats) -> Ints:
        return np.searchsorted(self.start - 1e-9 * (self.end - self.start), time, side="right") - 1


def usual_length(variables: Variables) -> float:
    """The shortest round length that holds a reading of each variable, and gives few enough periods."""
    # A month of 31 days is a little over the mean one.
    least = max(max(0.98 * each.interval, each.span / _MOST_BY_DEFAULT) for each in variables.each)
    return float(_USUAL_LENGTHS[np.searchsorted(_USUAL_LENGTHS[:-1], least)])
