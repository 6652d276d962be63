"""What sites are compared by: FDCA's distributions, or one of the four summaries that its paper sets against them."""

import numpy as np
from scipy.interpolate import BSpline

from ..graphs import Links
from ..series.readings import Readings
from ..series.smoothing import conditional_cdfs, running_means
from ..types import Floats, Progress
from .ward import principal_scores

_SPLINES, _EXPLAINED = 12, 0.9


def represent(
    readings: Readings, links: Links, kind: str, value_bandwidth: float, time_bandwidth: float, progress: Progress
) -> Floats:
    """A row for each site."""
    if kind == "distributions":
        return conditional_cdfs(readings, links, value_bandwidth, time_bandwidth, progress).rows
    series = running_means(readings, links, time_bandwidth if kind == "averages over time" else 0, progress)
    if kind == "spline coefficients" and len(series.times) > _SPLINES:
        knots = np.quantile(series.times, np.clip(np.arange(-3, _SPLINES + 1) / (_SPLINES - 3), 0, 1))
        return series.rows @ np.linalg.pinv(BSpline.design_matrix(series.times, knots, 3).toarray()).T
    if kind == "principal components":
        scores = principal_scores(series.rows)
        variance = np.cumsum(scores.var(axis=0))
        return scores[:, : np.searchsorted(variance, _EXPLAINED * variance[-1]) + 1]
    return series.rows
