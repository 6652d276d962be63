"""An outline for each cluster, in the layer's own CRS."""

from collections.abc import Iterator

import numpy as np
import shapely
from qgis.core import QgsGeometry

from ...core.points import runs
from ...core.types import NOISE, Floats, Ints

# Points are thinned to a grid this many cells across, and the outline stands one cell clear of them.
_CELLS = 40
_CONCAVITY = 0.35


def outlines(xy: Floats, labels: Ints, middles: Floats, wraps_at: float | None, metre: float) -> Iterator[QgsGeometry]:
    """Valid multipolygons that hold their clusters' points. `metre` is about a metre in layer units."""
    rows = np.argsort(labels, kind="stable")[np.count_nonzero(labels == NOISE) :]
    for cluster, span in enumerate(runs(labels[rows])):
        points = xy[rows[span]]
        # Longitudes may run from -180 or from 0.
        west = 0 if wraps_at and points[:, 0].max() > wraps_at / 2 else -(wraps_at or 0) / 2
        if wraps_at:
            points[:, 0] -= np.round((points[:, 0] - middles[cluster, 0]) / wraps_at) * wraps_at
        area = _outline(points, metre)
        geometry = QgsGeometry()
        geometry.fromWkb(shapely.to_wkb(_cut_at_edge(area, west, wraps_at) if wraps_at else area))
        geometry.convertToMultiType()
        yield geometry


def _outline(points: Floats, metre: float) -> shapely.Geometry:
    corner = points.min(axis=0)
    cell = float(np.ptp(points, axis=0).max()) / _CELLS or metre
    cells = np.unique(np.round((points - corner) / cell) @ [1, 1j])
    thinned = shapely.multipoints(np.column_stack([cells.real, cells.imag]))
    hull = shapely.convex_hull(thinned)
    if hull.area:
        hull = shapely.concave_hull(thinned, _CONCAVITY)
    return shapely.transform(shapely.buffer(hull, 1, quad_segs=3), lambda grid: corner + grid * cell)


def _cut_at_edge(area: shapely.Geometry, west: float, width: float) -> shapely.Geometry:
    """Move what lies beyond one edge of the map in from the other."""
    left, bottom, right, top = area.bounds
    if west <= left and right <= west + width:
        return area
    world = shapely.box(west, 2 * bottom - top, west + width, 2 * top - bottom)
    copies = [shapely.transform(area, lambda xy, turns=turns: np.add(xy, [turns * width, 0])) for turns in (-1, 0, 1)]
    parts = shapely.get_parts(shapely.intersection(shapely.union_all(copies), world))
    return shapely.multipolygons(parts[shapely.area(parts) > 0])
