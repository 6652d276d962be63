"""Time in whole steps."""

from dataclasses import dataclass

import numpy as np

from ..numerics.extent import main_range
from ..numerics.rounding import MONTH, SECONDS_IN
from ..types import Floats, InputError, Ints

DAY = SECONDS_IN["d"]
_CALENDAR = (1.0, 10.0, 60.0, 600.0, 3600.0, DAY, 7 * DAY, MONTH, 3 * MONTH, 12 * MONTH, 120 * MONTH)
_ROUND_NUMBERS = [float(f"{digit}e{power}") for power in range(-9, 19) for digit in (1, 2, 5)]
# A record of under a fortnight is cut finer than into days, and one of over two years coarser, to be searched sooner.
_FEWEST_STEPS, _MOST_STEPS = 14, 750
# February is this much shorter than the mean month, at most.
_SHORT_MONTH = 0.9
# In binary, 0.3 / 0.1 falls short of 3.
_ROUNDING = 1e-6


@dataclass(frozen=True)
class Steps:
    """The steps that hold a row. An empty step adds nothing to a span, so it is only counted in the span's length."""

    length: float
    # Each one's number, which counts the empty ones too, its start, and the first and last times in it.
    number: Ints
    start: Floats
    first: Floats
    last: Floats
    of_row: Ints

    @classmethod
    def of(cls, time: Floats, length: float, *, ongoing: bool, dated: bool) -> "Steps":
        """Steps start at multiples of their `length`, or else end with the last day. Months follow the calendar."""
        if np.abs(time).max() / length > 2**52:
            raise InputError("TIME_STEP is too short for these times. Give a longer one, or leave it blank.")
        in_months = dated and length % MONTH == 0
        scale, width = (_months(time), length / MONTH) if in_months else (time, length)
        origin = 0.0
        if ongoing and not (dated and length < DAY):
            grain = (1 if in_months else DAY) if dated else min(_grain(scale), width)
            scale = scale // grain * grain if dated else scale
            latest = float(scale.max())
            step, origin = -1 - np.floor((latest - scale) / width + _ROUNDING), latest + grain
        else:
            step = np.floor(scale / width + _ROUNDING)
        number, of_row = np.unique(step.astype(np.int64), return_inverse=True)
        start, sizes, in_order = origin + width * number, np.bincount(of_row), np.sort(time)
        first, last = in_order[np.cumsum(sizes) - sizes], in_order[np.cumsum(sizes) - 1]
        return cls(length, number, _start_of_month(start) if in_months else start, first, last, of_row)

    def __len__(self) -> int:
        return len(self.number)

    def half_the_record(self) -> float:
        return float(f"{max((np.ptp(self.number) + 1) // 2, 1) * self.length:.12g}")

    def within(self, window: float) -> int:
        """How many steps a span of that length may have."""
        return int(np.clip(window / self.length + _ROUNDING, 1, np.ptp(self.number) + 1))

    def weekdays(self) -> Ints:
        if DAY % self.length:
            raise InputError("WEEKDAYS needs dates in steps of a day, or of an even part of one. Set TIME_STEP to 1 d.")
        return (self.start // DAY % 7).astype(int)


def choose_step(time: Floats, *, most: int, longest: float, ongoing: bool, dated: bool) -> float:
    """A day, or 1 for whole numbers. Finer for a short record, and coarser where `most` steps would not hold it."""
    distinct = np.unique(time)
    first, last = main_range(distinct)
    gaps = np.diff(distinct)
    # A daily batch keeps its days, and whole numbers in even steps stay as they are.
    if not (ongoing if dated else _grain(distinct) and np.all(gaps == gaps[:1])):
        most = min(most, _MOST_STEPS)
    if dated:
        gap = float(gaps.min()) if len(gaps) else DAY
        usual = _largest(_CALENDAR, min(DAY, (last - first + gap) / _FEWEST_STEPS))
        finest = max(usual, _largest(_CALENDAR, gap / _SHORT_MONTH))
        lengths = [length for length in _CALENDAR if length >= finest]
    elif grain := _grain(distinct):
        if last - first < min(most, _MOST_STEPS):
            return 1.0
        lengths = [grain * times for times in _ROUND_NUMBERS if times >= 1]
    else:
        lengths = [length for length in _ROUND_NUMBERS if length >= (last - first) / most] if len(gaps) else [1.0]
    lengths = [length for length in lengths if length <= longest] or lengths[:1]
    return next((length for length in lengths if len(np.unique(distinct // length)) <= most), lengths[-1])


def _largest(lengths: tuple[float, ...], limit: float) -> float:
    return max((length for length in lengths if length <= limit), default=lengths[0])


def _grain(time: Floats) -> float:
    """The largest whole number that divides all the times, or 0 if they are not whole."""
    return 0.0 if np.any(time % 1) or np.abs(time).max() > 2**53 else float(np.gcd.reduce(time.astype(np.int64)) or 1)


def _months(time: Floats) -> Floats:
    return np.floor(time).astype("datetime64[s]").astype("datetime64[M]").astype(float)


def _start_of_month(months: Floats) -> Floats:
    return months.astype("datetime64[M]").astype("datetime64[s]").astype(float)
