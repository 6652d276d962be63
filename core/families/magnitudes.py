"""Magnitudes as catalogues have them: some blank, and the small ones incomplete."""

import numpy as np

from ..settings.families import GREATEST_MAGNITUDE, LEAST_MAGNITUDE
from ..types import Floats, InputError

# Fewer events say little of their commonest magnitude, and a smaller drift of it may be chance.
_ENOUGH_EVENTS, _CLEAR_DRIFT = 100, 0.5


def known_magnitudes(values: Floats) -> Floats:
    """With NaN for codes such as -9.9 and 99, and for 0 where it is far commoner than the magnitudes beside it."""
    is_code = (values < LEAST_MAGNITUDE) | (values > GREATEST_MAGNITUDE)
    # Codes are few and alike. Many different values mean that the field is not a magnitude.
    if len(codes := np.unique(values[is_code])) > 3 or (len(codes) and np.all(is_code | np.isnan(values))):
        raise InputError(
            f"PEAK_FIELD has values such as {codes[-1]:g}, but magnitudes lie from {LEAST_MAGNITUDE:g} to "
            f"{GREATEST_MAGNITUDE:g}. Give a field with the log10 of the strength, or leave it blank."
        )
    is_zero = values == 0
    if is_zero.sum() > 2 * np.count_nonzero(~is_zero & (np.abs(values) < 0.15)) and np.any(values % 1 > 0):
        is_code |= is_zero
    return np.where(is_code, np.nan, values)


def completeness_of(magnitude: Floats) -> float:
    """By maximum curvature (Wiemer and Wyss 2000): the foot of the fullest bin of 0.1."""
    # The margin keeps 2.3 in its own bin when it was stored in single precision.
    tenths, counts = np.unique(np.floor(10 * magnitude[~np.isnan(magnitude)] + 1e-4), return_counts=True)
    return float(tenths[counts.argmax()] / 10)


def notices_on(magnitude: Floats, time: Floats, completeness: float, *, is_fitted: bool) -> list[str]:
    notices, is_known = [], ~np.isnan(magnitude)
    if blanks := np.count_nonzero(~is_known):
        notices.append(f"{blanks:,} events have no usable magnitude, and count as magnitude {completeness:g}.")
    if is_fitted and (small := np.count_nonzero(magnitude < completeness - 1e-5)):
        notices.append(
            f"{small:,} events are under the magnitude of completeness, {completeness:g}. "
            "They join families like the others, but the decay in time and distance is fitted to the larger ones."
        )
    early = magnitude[is_known & (time < time.min() + np.ptp(time) / 4)]
    if len(early) >= _ENOUGH_EVENTS and (then := completeness_of(early)) >= completeness + _CLEAR_DRIFT:
        notices.append(
            f"The first quarter of the record is complete only from magnitude {then:g}, so its families lack their "
            "small events. To compare rates over time, keep the events from that magnitude up."
        )
    return notices
