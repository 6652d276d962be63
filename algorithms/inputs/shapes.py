"""Links from whole geometries: lines that meet, polygons that touch, and sites along roads."""

import numpy as np
import shapely

from ...core.adjacency import through
from ...core.globe import flatten
from ...core.numerics.graphs import Links, components, tidy
from ...core.numerics.runs import first_alike
from ...core.types import Floats, InputError, Ints
from .space import Frame


def on_ground(shapes: np.ndarray, frame: Frame) -> np.ndarray:
    """In metres, on one plane."""
    coords = frame.to_ground(shapely.get_coordinates(shapes))
    if not np.isfinite(coords).all():
        raise InputError("Some lines or polygons lie off the globe. Check that each layer has the right CRS.")
    return shapely.set_coordinates(shapes.copy(), flatten(coords))


def meeting_lines(lines: np.ndarray, tolerance: float) -> Links:
    """Where one line ends on another. Lines that only cross, as at a bridge, do not meet."""
    parts, line = shapely.get_parts(lines, return_index=True)
    ends = np.append(shapely.get_point(parts, 0), shapely.get_point(parts, -1))
    end, other = shapely.STRtree(lines).query(ends, "dwithin", tolerance)
    return tidy(len(lines), np.tile(line, 2)[end], other)


def touching_polygons(polygons: np.ndarray, tolerance: float, *, corners: bool) -> Links:
    polygons = shapely.make_valid(polygons)
    links = tidy(len(polygons), *shapely.STRtree(polygons).query(polygons, "dwithin", tolerance))
    if corners:
        return links
    # Two that meet at a corner share a patch about as wide as the tolerance, and a border shares a long strip.
    widened = shapely.buffer(polygons, tolerance, quad_segs=1)
    return links[:, shapely.length(shapely.intersection(*widened[links])) > 30 * tolerance]


def along_roads(roads: np.ndarray, sites: np.ndarray, tolerance: float) -> tuple[Links, Floats]:
    """The links, and each site's offset from its road. Roads join at shared vertices, or where one ends on another."""
    xy, part = shapely.get_coordinates(shapely.get_parts(roads), return_index=True)
    start = np.flatnonzero(part[1:] == part[:-1])
    tree = shapely.STRtree(shapely.linestrings(np.stack([xy[start], xy[start + 1]], axis=1)))
    ends = np.setxor1d(start, start + 1)
    end, met = tree.query(shapely.points(xy[ends]), "dwithin", tolerance)
    elsewhere = part[ends[end]] != part[start[met]]
    end, met = ends[end[elsewhere]], met[elsewhere]
    (_, under), offsets = tree.query_nearest(sites, return_distance=True, all_matches=False)

    # Every vertex, road end and site is a stop on a segment. Stops that follow each other are linked.
    segments = np.arange(len(start))
    segment = np.concatenate([segments, segments, met, under])
    node = np.concatenate([start, start + 1, end, len(xy) + np.arange(len(sites))])
    places = np.append(shapely.points(xy), sites)[node]
    along = np.nan_to_num(shapely.line_locate_point(tree.geometries[segment], places))
    order = np.lexsort((along, segment))
    follows = np.diff(segment[order]) == 0
    links, lengths = np.array([node[order][:-1], node[order][1:]])[:, follows], np.diff(along[order])[follows]
    size = len(xy) + len(sites)
    same: Ints = np.hstack([links[:, lengths <= tolerance], [np.arange(len(xy)), first_alike(xy)]])
    junction = components(size, *same)
    return through(size, junction[links], lengths, junction[len(xy) :]), offsets
