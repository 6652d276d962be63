"""Measures of extent that a few stray rows do not change."""

import numpy as np

from ..types import Floats


def extent(values: Floats) -> float:
    """The width of the bulk of the rows."""
    from_middle = np.linalg.norm(values - np.median(values, axis=0), axis=1)
    return 2 * float(np.quantile(from_middle, 0.95, method="lower") or from_middle.max())


def main_range(values: Floats) -> tuple[float, float]:
    """The least and the greatest value, without the few beyond a wide gap: a mistyped year, a placeholder."""
    distinct = np.unique(values)
    few = min(max(2, len(distinct) // 30), len(distinct) // 8)
    gaps = np.flatnonzero(np.diff(distinct) > (distinct[-1 - few] - distinct[few]) / 2)
    first = gaps[gaps < few].max(initial=-1) + 1
    last = gaps[gaps >= len(distinct) - 1 - few].min(initial=len(distinct) - 1)
    return float(distinct[first]), float(distinct[last])
