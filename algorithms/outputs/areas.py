"""An outline for each cluster, in the layer's own CRS."""

from collections.abc import Callable
from functools import partial

import numpy as np
import shapely
from qgis.core import Qgis, QgsWkbTypes

from ...core.globe import circle_around
from ...core.numerics.runs import runs
from ...core.types import NOISE, Floats, Ints, Progress, counted
from ..inputs.points import PointLayer
from ..inputs.space import Frame

# Points are thinned to a grid this many cells across, and the outline stands one cell clear of them.
_CELLS = 40
_CONCAVITY, _MOST_DECIDING = 0.35, 3000


def areas_of(layer: PointLayer, labels: Ints, middles: Floats, progress: Progress, *, apart: bool) -> list[bytes]:
    """Valid multipolygons that hold their clusters' points, as WKB. Those that must lie `apart` do not overlap."""
    rows = np.argsort(labels, kind="stable")[np.count_nonzero(labels == NOISE) :]
    members = [layer.usable[rows[span]] for span in runs(labels[rows])]
    if has_polygons(layer):
        shapes = [list({layer.table.shapes[row]: None for row in own.tolist()}) for own in members]
        areas = [shapely.union_all(shapely.make_valid(shapely.from_wkb(own))) for own in counted(shapes, progress)]
    else:
        metre, wraps_at = _metre(layer), layer.frame.wraps_at
        points = [layer.table.xy[own] for own in members]
        outline = partial(_outline, metre=metre)
        areas = [_area(own.copy(), middles[at], wraps_at, outline) for at, own in enumerate(counted(points, progress))]
        areas = _parted(areas, points) if areas and apart and not layer.groups else areas
    return [shapely.to_wkb(_polygons_of(area)) for area in areas]


def circles_of(layer: PointLayer, centres: Floats, radii: Floats) -> list[bytes]:
    """Circles on the ground, as `areas_of` gives its outlines."""

    def outline(corners: Floats) -> shapely.Geometry:
        return shapely.buffer(shapely.convex_hull(shapely.multipoints(corners)), _metre(layer), quad_segs=3)

    frame, areas = layer.frame, []
    for centre, middle, radius in zip(centres, frame.to_layer(centres), radii, strict=True):
        corners = frame.to_layer(circle_around(centre, radius))
        corners = np.vstack([middle, corners[np.isfinite(corners).all(axis=1)]])
        areas.append(shapely.to_wkb(_polygons_of(_area(corners, middle, frame.wraps_at, outline))))
    return areas


def has_polygons(layer: PointLayer) -> bool:
    kind = QgsWkbTypes.geometryType(layer.table.source.wkbType())
    return bool(layer.table.shapes) and kind == Qgis.GeometryType.Polygon


def square_kilometres(frame: Frame, areas: list[bytes], middles: Floats) -> Floats:
    """By the map's scale at each area's middle. NaN where the layer's unit is not known."""
    step = 1e-3
    east, north = ((frame.to_ground(middles + by) - frame.to_ground(middles)) / step for by in step * np.eye(2))
    squared = np.sum(east**2, axis=1) * np.sum(north**2, axis=1) - np.sum(east * north, axis=1) ** 2
    size = shapely.area(shapely.from_wkb(areas)) * np.sqrt(np.abs(squared)) / 1e6
    return np.where((size > 0) & (frame.unit == "m"), size, np.nan)


def _metre(layer: PointLayer) -> float:
    return 1e-5 if layer.table.source.sourceCrs().isGeographic() else 1


def _area(
    points: Floats, middle: Floats, wraps_at: float | None, outline: Callable[[Floats], shapely.Geometry]
) -> shapely.Geometry:
    if not wraps_at:
        return outline(points)
    # Longitudes may run from -180 or from 0.
    west = 0 if points[:, 0].max() > wraps_at / 2 else -wraps_at / 2
    points[:, 0] -= np.round((points[:, 0] - middle[0]) / wraps_at) * wraps_at
    return _cut_at_edge(outline(points), west, wraps_at)


def _parted(areas: list[shapely.Geometry], points: list[Floats]) -> list[shapely.Geometry]:
    """Where two areas overlap, each keeps the ground that is nearer to its own points."""
    for pair in shapely.STRtree(areas).query(areas, "intersects").T.tolist():
        one, other = pair
        if one >= other or not (shared := _polygons_of(shapely.intersection(areas[one], areas[other]))).area:
            continue
        own, theirs = (_nearest_to(shared, points[each]) for each in pair)
        both = shapely.multipoints(np.vstack([own, theirs]))
        cells = shapely.get_parts(shapely.voronoi_polygons(both, extend_to=shared))
        mine = shapely.union_all(shapely.make_valid(cells[shapely.intersects(cells, shapely.multipoints(own))]))
        areas[one] = _polygons_of(shapely.difference(areas[one], shapely.difference(areas[other], _polygons_of(mine))))
        areas[other] = _polygons_of(shapely.difference(areas[other], areas[one]))
    return areas


def _nearest_to(shape: shapely.Geometry, points: Floats) -> Floats:
    points = np.unique(points, axis=0)
    low, high = np.reshape(shape.bounds, (2, 2))
    outside = np.linalg.norm(points - np.clip(points, low, high), axis=1)
    near = points[outside <= outside.min() + np.linalg.norm(high - low) / 4]
    return near[:: len(near) // _MOST_DECIDING + 1]


def _polygons_of(shape: shapely.Geometry) -> shapely.Geometry:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.MultiPolygon(list(parts[shapely.area(parts) > 0]))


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
    return _polygons_of(shapely.intersection(shapely.union_all(copies), world))
