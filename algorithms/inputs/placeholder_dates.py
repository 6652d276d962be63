"""Dates that stand for "unknown"."""

import numpy as np

from ...core.types import Bools, Floats

# Day zero of common systems and receivers, the day before it west of Greenwich, and the ends of databases' ranges.
_DATES = (
    "0001-01-01 1111-11-11 1601-01-01 1753-01-01 1800-01-01 1899-12-29 1899-12-30 1899-12-31 1900-01-01 1901-01-01 "
    "1904-01-01 1960-01-01 1969-12-31 1970-01-01 1980-01-01 1980-01-06 2000-01-01 2099-12-31 2999-12-31 9999-01-01 "
    "9999-09-09 9999-12-31"
)
_DAYS = np.array(_DATES.split(), "datetime64[D]").astype(float)
# A gap this many times the usual one is not chance.
_USUAL_GAPS, _LEAST_GAP = 20, 366


def find_placeholders(days: Floats, *, dates_only: bool) -> Bools:
    """Of days from 1970, those on a usual placeholder that is far from every other date."""
    is_suspect = np.isin(days, _DAYS)
    if not is_suspect.any():
        return is_suspect
    others = np.unique(days[~is_suspect & ~np.isnan(days)])
    dates = others.astype("datetime64[D]")
    # In a series of years such as 1900, 1950 and 2000, too few others are left to show the usual gap.
    are_years = dates_only and np.all(dates == dates.astype("datetime64[Y]"))
    if len(others) < (2 if are_years else 1):
        return np.zeros(len(days), bool)
    # A mistyped year is no part of the span.
    span = np.ptp(np.quantile(others, (0.02, 0.98), method="nearest"))
    usual_gap = span / max(len(others) - 1, 1)
    gaps = np.abs(others - _DAYS[:, None]).min(axis=1)
    return np.isin(days, _DAYS[gaps > max(_USUAL_GAPS * usual_gap, _LEAST_GAP)])
