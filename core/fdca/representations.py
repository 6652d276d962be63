"""What sites are compared by: FDCA's distributions, or one of the four summaries that its paper sets against them."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import BSpline

from ..numerics.graphs import Links
from ..series.readings import Readings
from ..series.smoothing import conditional_cdfs, running_means, value_range
from ..series.variables import Variables
from ..settings.series import FdcaSettings
from ..types import Floats, Progress, part_of

_SPLINES, _EXPLAINED = 12, 0.9
_COMPONENTS, _MOST_FITTED = 48, 600


def usual_trend(variables: Variables) -> str:
    return "remove" if any(each.is_swamped_by_trend() for each in variables.each) else "keep"


def as_compared(variables: Variables, *, trend: str, shape: bool, period: float | None = None) -> Variables:
    """Several variables are put in standard deviations, so that one bandwidth suits all."""

    def prepared(readings: Readings) -> Readings:
        readings = readings.detrended() if trend == "remove" else readings
        readings = readings.as_shapes() if shape else readings
        if len(variables.named) > 1:
            usual = np.clip(readings.value[readings.sample], *value_range(readings))
            readings = replace(readings, value=(readings.value - usual.mean()) / (usual.std() or 1))
        return readings.folded(period) if period else readings

    return variables.changed(prepared)


def represent(variables: Variables, links: Links, used: FdcaSettings, progress: Progress) -> Floats:
    """A row for each site."""
    count = len(variables.named)
    steps = (part_of(progress, at / count, (at + 1) / count) for at in range(count))
    return side_by_side([_rows(each, links, used, step) for each, step in zip(variables.each, steps, strict=True)])


def side_by_side(blocks: list[Floats]) -> Floats:
    """Each variable's rows, scaled so that the sites differ as much in one as in another."""
    if len(blocks) == 1:
        return blocks[0]
    # Identical rows differ by their rounding alone, which must not be scaled up.
    variances = [each.var(axis=0, dtype=float).sum() + 1e-6 * np.square(each[0]).sum() for each in blocks]
    return np.hstack([each / float(np.sqrt(variance) or 1) for each, variance in zip(blocks, variances, strict=True)])


def _rows(readings: Readings, links: Links, used: FdcaSettings, progress: Progress) -> Floats:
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
