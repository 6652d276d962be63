"""Days and seconds from the numbers in a written time. One that does not exist is NaN."""

import numpy as np

from ...core.types import Floats, Ints

# The numbers of some rows, by strptime's letter for each.
Parts = dict[str, np.ndarray]

_CENTURY_TURNS_AT = 50
# For a format with no year. It has a 29 February.
_ANY_YEAR = 2000
_MONDAY, _THURSDAY, _SUNDAY = 1, 4, 7


def days_from_1970(parts: Parts) -> Floats:
    """A year, quarter, month or week stands for its first day."""
    if "y" in parts:
        year = parts["y"] + np.where(parts["y"] < _CENTURY_TURNS_AT, 2000, 1900)
    else:
        year = parts.get("Y", parts.get("G", np.array(_ANY_YEAR)))
    if parts.keys() & set("VUW") and "d" not in parts:
        return _by_week(year, parts)
    if "j" in parts:
        return _within(_first_day(year, 1), parts["j"], _first_day(year + 1, 1))
    month = parts.get("m", parts.get("b", 3 * parts.get("q", np.array(1)) - 2))
    days = _within(_first_day(year, month), parts.get("d", 1), _first_day(year, month + 1))
    return np.where((month >= 1) & (month <= 12), days, np.nan)


def seconds_into_day(parts: Parts) -> Floats:
    hour, minute, second, fraction = (parts.get(letter, np.array(0)) for letter in "HMSf")
    if "p" in parts:
        hour = np.where(hour > 12, hour, parts["p"] + (hour - parts["p"]) % 12)
    # Catalogues round up to hour 24, minute 60 and second 60.
    exists = (hour <= 24) & (minute <= 60) & (second <= 61)
    return np.where(exists, 3600 * hour + 60 * minute + second + fraction, np.nan)


def weekday_of(days: np.ndarray) -> np.ndarray:
    """From 1 for Monday."""
    return (days + 3) % 7 + 1


def _first_day(year: Ints, month: Ints | int) -> Ints:
    months = np.asarray(12 * (year - 1970) + month - 1)
    # Numpy's calendar is slow, so it is asked once for each month.
    first = months.min()
    starts = np.arange(first, months.max() + 1).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
    return starts[months - first]


def _within(start: Ints, day: Ints | int, end: Ints) -> Floats:
    """The day that counts from 1 at `start`."""
    return np.where((day >= 1) & (day <= end - start), start + day - 1, np.nan)


def _by_week(year: Ints, parts: Parts) -> Floats:
    """Week 1 has the year's first Thursday for %V, its first Monday for %W, and its first Sunday for %U."""
    letter = min(parts.keys() & set("VUW"))
    key_day, first_day = {"V": (_THURSDAY, _MONDAY), "W": (_MONDAY, _MONDAY), "U": (_SUNDAY, _SUNDAY)}[letter]
    new_year = _first_day(year, 1)
    key = new_year + (key_day - weekday_of(new_year)) % 7 + 7 * (parts[letter] - 1)
    weekday = parts.get("u", parts.get("w", first_day))
    exists = (parts[letter] >= (letter == "V")) & (key < _first_day(year + 1, 1)) & (weekday <= 7)
    return np.where(exists, key - (key_day - first_day) + (weekday - first_day) % 7, np.nan)
