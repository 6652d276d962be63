"""What sites are compared by: FDCA's distributions, or one of the four summaries that its paper sets against them."""

import numpy as np
from scipy.interpolate import BSpline

from ..numerics.graphs import Links
from ..series.readings import Readings
from ..series.smoothing import conditional_cdfs, running_means
from ..settings.series import FdcaSettings
from ..types import Floats, Progress

_SPLINES, _EXPLAINED = 12, 0.9
_COMPONENTS, _MOST_FITTED = 48, 600


def represent(readings: Readings, links: Links, used: FdcaSettings, progress: Progress) -> Floats:
    """A row for each site."""
    kind = used.representation
    if kind == "distributions":
        return conditional_cdfs(readings, links, used.value_bandwidth, used.time_bandwidth, progress).rows
    series = running_means(readings, links, used.time_bandwidth if kind == "averages over time" else 0, progress)
    if kind == "spline coefficients" and len(series.times) > _SPLINES:
        knots = np.quantile(series.times, np.clip(np.arange(-3, _SPLINES + 1) / (_SPLINES - 3), 0, 1))
        return series.rows @ np.linalg.pinv(BSpline.design_matrix(series.times, knots, 3).toarray()).T
    if kind == "principal components":
        scores = principal_scores(series.rows)
        variance = np.cumsum(scores.var(axis=0))
        return scores[:, : np.searchsorted(variance, _EXPLAINED * variance[-1]) + 1]
    return series.rows


def principal_scores(rows: Floats, count: int = _COMPONENTS) -> Floats:
    """The rows along their main axes, which keep the distances that matter and make each one cheap."""
    fitted = rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_FITTED)).astype(int)]
    middle = fitted.mean(axis=0)
    fitted -= middle
    products = (fitted @ fitted.T).astype(float)
    if len(fitted) > 3 * count:
        # A random sketch of the leading axes. scipy's eigh takes several times as long for only those.
        basis = np.linalg.qr(products @ (products @ np.random.default_rng(0).normal(size=(len(fitted), count))))[0]
        variance, turn = np.linalg.eigh(basis.T @ products @ basis)
        axes = basis @ turn
    else:
        variance, axes = np.linalg.eigh(products)
    # Identical rows differ by their rounding alone.
    kept = np.flatnonzero(variance > 1e-6 * variance[-1] + 1e-10 * len(fitted) * (middle @ middle))[::-1][:count]
    if not len(kept):
        return np.zeros((len(rows), 1))
    if len(fitted) == len(rows):
        return axes[:, kept] * np.sqrt(variance[kept])
    directions = (axes[:, kept] / np.sqrt(variance[kept])).T.astype(rows.dtype) @ fitted
    return (rows @ directions.T - directions @ middle).astype(float)
