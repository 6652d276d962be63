"""What numpy and pandas users have, as plain arrays. The rest is refused."""

from datetime import date, datetime, timedelta, timezone
from numbers import Real
from typing import Any

import numpy as np

from .types import Floats, InputError, Ints

_EPOCH, _SECOND = np.datetime64(0, "s"), np.timedelta64(1, "s")


def as_numbers(values: Any, what: str) -> Floats:
    """Missing and masked values become NaN."""
    try:
        if np.asarray(values).dtype.kind in "mMc":
            raise TypeError("they are dates, durations or complex")
        return np.ma.filled(values.astype(float), np.nan) if np.ma.isMA(values) else np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be numbers: {error}.") from error


def as_seconds(times: Any) -> Floats:
    """Dates count from 1970: in UTC if they have a zone, and else as they are written. Numbers are seconds already."""
    is_dated = getattr(getattr(times, "dtype", None), "kind", None) == "M"
    # Asked for a type, pandas converts a column with a zone in bulk.
    values = np.asarray(times, "datetime64[us]" if is_dated else None)
    first = next(values.flat, None)
    if isinstance(first, str | bytes):
        raise InputError(f"The times are text, such as '{first!s}'. Convert them first, as with pandas.to_datetime.")
    try:
        if isinstance(first, date):
            values = np.array([_in_utc(each) for each in values], "datetime64[us]")
        if isinstance(first, timedelta):
            values = values.astype("timedelta64[us]")
        if values.dtype.kind not in "mM":
            return as_numbers(times, "times")
        seconds = (values - _EPOCH if values.dtype.kind == "M" else values) / _SECOND
    except (TypeError, ValueError) as error:
        raise InputError("The times must be all numbers, all dates, or all durations of a fixed length.") from error
    return np.where(np.ma.getmaskarray(times), np.nan, seconds) if np.ma.isMA(times) else seconds


def as_codes(values: Any, what: str) -> Ints:
    """Number the distinct values from 0, in sorted order."""
    try:
        return np.unique(values, return_inverse=True)[1].reshape(np.shape(values))
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be all numbers or all text. Fill in those that are missing.") from error


def _in_utc(time: date | None) -> date | None:
    if isinstance(time, Real):
        raise TypeError(time)
    if isinstance(time, datetime) and time.tzinfo:
        return time.astimezone(timezone.utc).replace(tzinfo=None)
    return time
