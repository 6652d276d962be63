"""Chosen thresholds as round figures, which read well and can be typed back exactly."""

from collections.abc import Callable

import numpy as np

from ..types import Floats

SECONDS_IN = {"d": 86_400.0, "h": 3600.0, "min": 60.0, "s": 1.0}
MONTH = 365.25 / 12 * SECONDS_IN["d"]


def round_number(value: float) -> float:
    """To two significant digits."""
    return float(f"{value:.2g}")


def round_duration(seconds: float) -> float:
    """To two significant digits of the largest unit that fits."""
    unit = next((length for length in SECONDS_IN.values() if seconds >= length), 1.0)
    return float(f"{round_number(seconds / unit) * unit:.12g}")


def round_each(rounding: Callable[[float], float], values: Floats) -> Floats:
    distinct, which = np.unique(values, return_inverse=True)
    return np.array([rounding(value) for value in distinct.tolist()])[which]
