"""What a layer's times mean, and so how durations are typed and times are written."""

import re
from dataclasses import dataclass

import numpy as np

from ...core.numerics.rounding import MONTH, SECONDS_IN
from ...core.types import Floats, InputError
from ..job import Job
from .zones import Zone

DAY = SECONDS_IN["d"]
_SPELLINGS = {
    "ms msec millisecond milliseconds": 0.001,
    "s sec secs second seconds": 1.0,
    "min mins minute minutes": 60.0,
    "h hr hrs hour hours": 3600.0,
    "d day days": DAY,
    "w wk week weeks": 7 * DAY,
    "mo month months": MONTH,
    "y yr yrs year years": 365.25 * DAY,
}
UNITS = {word: seconds for words, seconds in _SPELLINGS.items() for word in words.split()}
# A comma before exactly three digits could separate thousands, so it is not taken for a decimal comma.
_AMOUNT = re.compile(r"\s*((?:\d+(?:\.\d*|,(?!\d{3}(?!\d))\d+)?|\.\d+)(?:e[-+]?\d+)?)\s*([a-z]*)\s*")


@dataclass(frozen=True)
class Clock:
    """Times are seconds, from 1970 if `dated`. With no `unit` they are plain numbers, or not `known` at all."""

    dated: bool = True
    # Seconds in one of the field's own numbers.
    unit: float | None = 1.0
    dates_only: bool = False
    known: bool = True
    # TIME_ZONE, for dated times.
    zone: Zone | None = None
    # Whether durations of whole months stand for calendar months, and are not a reach that takes them at their longest.
    has_months: bool = False

    def duration(self, job: Job, parameter: str) -> float | None:
        """The value of a parameter such as WINDOW."""
        text = job.text(parameter)
        if text is None:
            return None
        if not self.known:
            raise InputError(f"{parameter} is '{text}', but there is no time field. Give DATETIME_FIELD too.")
        parts = [] if len(text) > 100 or _AMOUNT.sub("", text.lower()) else _AMOUNT.findall(text.lower())
        if self.unit is None:
            valid = len(parts) == 1 and not parts[0][1]
            cure = "The times are plain numbers, so give a bare number above zero, or set TIME_UNIT"
        else:
            valid = all(word in UNITS for _, word in parts)
            cure = "Give a number above zero with a unit, such as 90 s, 15 min, 2 h or 7 d"
        amounts = [(float(amount.replace(",", ".")), UNITS.get(word, 1)) for amount, word in parts]
        is_reach = self.dated and not self.has_months and parameter in ("WINDOW", "MAX_GAP")
        length = sum(_longest(amount, unit) if is_reach else amount * unit for amount, unit in amounts)
        if not (valid and 0 < length < 1e30):
            raise InputError(f"{parameter} is '{text}'. {cure}.")
        return float(f"{length:.12g}")

    def spell(self, length: float) -> str:
        """A duration as it would be typed."""
        if self.unit is None:
            return f"{length:.12g}"
        if length % DAY and not length % MONTH:
            return f"{length / MONTH:.12g} mo" if length % UNITS["y"] else f"{length / UNITS['y']:.12g} y"
        exact = (word for word, unit in SECONDS_IN.items() if length >= unit and len(f"{length / unit:.12g}") < 7)
        word = next(exact, "s")
        return f"{length / SECONDS_IN[word]:.12g} {word}"

    def stamps(self, time: Floats) -> np.ndarray:
        """Times for a layer: dates in UTC, or numbers in the field's own unit."""
        return np.round(time * 1000).astype("datetime64[ms]") if self.dated else self.lengths(time)

    def offsets(self, time: Floats) -> Floats:
        """The seconds by which TIME_ZONE is ahead of UTC at each time."""
        return self.zone.offsets_at(time) if self.zone else np.zeros(np.shape(time))

    def local_stamps(self, time: Floats) -> np.ndarray:
        """Times for people to read: as `stamps`, but in TIME_ZONE."""
        return self.stamps(time + self.offsets(time))

    def spell_period(self, time: Floats) -> str:
        """The first and the last time, to end a sentence with."""
        time = time[~np.isnan(time)]
        if not (len(time) and self.known):
            return ""
        ends = self.local_stamps(np.array([time.min(), time.max()]))
        first, last = (str(end).replace("T", " ")[:19] for end in ends)
        return f", from {first} to {last}" + (f" in {self.zone.name}" if self.zone else "")

    def lengths(self, duration: Floats) -> Floats:
        """Durations as they are written: seconds, or numbers in the field's own unit."""
        return duration if self.dated else duration / (self.unit or 1)


NO_CLOCK = Clock(dated=False, unit=None, known=False)


def _longest(amount: float, unit: float) -> float:
    """Whole months at their longest, so that 1 month reaches from the first of any month to that of the next."""
    if unit != UNITS["month"] or amount % 1 or not 0 < amount < 1200:
        return amount * unit
    # Every run of months occurs within four years.
    starts = np.arange(48).astype("datetime64[M]")
    return float(((starts + np.timedelta64(int(amount), "M")).astype("datetime64[D]") - starts).max().astype(int)) * DAY
