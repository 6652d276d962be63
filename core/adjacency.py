"""Links between sites, from their places or from a graph that they lie on."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import Delaunay

from .arrays import as_numbers
from .globe import check_coordinates, flatten
from .numerics.graphs import Links, as_matrix, components, tidy
from .numerics.neighbours import nearest, tree_of
from .numerics.pairs import pair_keys
from .numerics.runs import place_in_run, unsort
from .types import Bools, Floats, InputError, Ints

MOST_LINKS = 20_000_000
_MOST_ALL_LINKED, _SITES_TO_A_LEADER = 12, 8


def checked_links(links: ArrayLike | None, sites: int) -> Links:
    ends = as_numbers(links, "links")
    if ends.ndim != 2 or len(ends) != 2 or not np.all((ends >= 0) & (ends < sites) & (ends % 1 == 0)):
        raise InputError(f"Give the links as two rows, one for each end, of site numbers from 0 to {sites - 1}.")
    return tidy(sites, *ends.astype(np.int64))


def triangulated(coords: Floats) -> Links:
    """Delaunay's links, less those whose ends have a third site between them (the Gabriel graph). It is connected."""
    coords = check_coordinates(coords)
    if len(coords) < 2:
        return np.zeros((2, 0), int)
    places, place = np.unique(flatten(coords), axis=0, return_inverse=True)
    places -= places.mean(axis=0)
    # Three far corners make a triangulation even of two sites, or of sites in a line.
    points = np.vstack([places, (np.abs(places).max() or 1) * 10 * np.array([[-1, -1], [1, -1], [0, 1]])])
    mesh = Delaunay(points)
    apex, one, other = np.hstack([np.roll(mesh.simplices.T, turn, axis=0) for turn in range(3)])
    to_one, to_other = points[one] - points[apex], points[other] - points[apex]
    lengths = np.linalg.norm(to_one, axis=1) * np.linalg.norm(to_other, axis=1)
    is_spanned = np.sum(to_one * to_other, axis=1) <= 0.02 * lengths
    # A sliver has two angles that are nearly right, and must keep one of those sides.
    across, *beside = (np.sum(side**2, axis=1) for side in (to_one - to_other, to_one, to_other))
    is_spanned &= across > np.maximum(*beside)
    keys = pair_keys(np.minimum(one, other), np.maximum(one, other), len(points))
    links = np.hstack([np.divmod(np.setdiff1d(keys, keys[is_spanned]), len(points)), mesh.coplanar[:, [0, 2]].T])
    links = links[:, links.max(axis=0) < len(places)]
    return _of_sites(links, place.ravel())


def through(size: int, links: Links, lengths: Floats, nodes: Ints) -> Links:
    """Links between sites at these `nodes` of a graph, where a path joins them with no site between.

    Where few nodes have a site, that would link all to all. There, sites are linked if the nodes nearest to them meet.
    """
    held, place = np.unique(nodes, return_inverse=True)
    site = np.full(size, -1)
    site[held] = np.arange(len(held))
    free = np.all(site[links] < 0, axis=0)
    stretch = components(size, *links[:, free])
    ends = np.hstack([links, links[::-1]])
    inner, outer = ends[:, (site[ends[0]] < 0) & (site[ends[1]] >= 0)]
    touching = csr_array((np.ones(len(inner)), (stretch[inner], site[outer])), (size, len(held)))
    small = touching[np.flatnonzero(np.diff(touching.indptr) <= _MOST_ALL_LINKED)]
    graph = csr_array((lengths + 1e-9, links.astype(np.int32)), (size, size))
    owner = dijkstra(graph, directed=False, indices=held, min_only=True, return_predecessors=True)[2][links]
    meeting = site[owner[:, np.all(owner >= 0, axis=0)]]
    return _of_sites(tidy(len(held), *np.hstack([meeting, (small.T @ small).nonzero()])), place)


def _of_sites(links: Links, place: Ints) -> Links:
    """From links between places. A site is linked to a leading site of its own place, and of each beside it.

    A pile has a leader for every few sites, since a hub can only take in one site at a time.
    """
    by_place, sizes = np.argsort(place, kind="stable"), np.bincount(place)
    turn = unsort(place_in_run(place[by_place]), by_place)
    site, beside = as_matrix(len(sizes), links)[place].nonzero()
    to, turns = np.append(beside, place), np.append(turn[site] % sizes[beside], np.maximum(turn - 1, 0))
    leader = by_place[(np.cumsum(sizes) - sizes)[to] + turns - turns % _SITES_TO_A_LEADER]
    return tidy(len(place), np.append(site, np.arange(len(place))), leader)


def of_cells(is_site: Bools) -> Links:
    """Between the marked cells of a grid that share a side. The sites are numbered row by row."""
    site = np.where(is_site, np.cumsum(is_site).reshape(is_site.shape) - 1, -1)
    pairs = np.hstack([[site[:-1].ravel(), site[1:].ravel()], [site[:, :-1].ravel(), site[:, 1:].ravel()]])
    return pairs[:, pairs.min(axis=0) >= 0]


def bridges(coords: Floats, links: Links, under: float = np.inf) -> Links:
    """The shortest links that join each part of fewer sites than `under` to the rest."""
    part = components(len(coords), *links)
    size, added = np.bincount(part).tolist(), []
    if len(size) > 1 and min(size) < under:
        # The shortest way out of any set of sites is a link of their triangulation.
        ways = triangulated(coords)
        ways = ways[:, part[ways[0]] != part[ways[1]]]
        ways = ways[:, np.argsort(np.linalg.norm(np.subtract(*coords[ways]), axis=1), kind="stable")]
        joined = DisjointSet(range(len(size)))
        for way, ends in zip(ways.T.tolist(), part[ways].T.tolist(), strict=True):
            one, other = (joined[end] for end in ends)
            if min(size[one], size[other]) < under and joined.merge(one, other):
                size[joined[one]] = size[one] + size[other]
                added.append(way)
    return np.array(added, int).reshape(-1, 2).T


def nearest_sites(coords: Floats, count: int) -> Links:
    """Each site's links to its `count` nearest."""
    count = min(count + 1, len(coords))
    _check_size(len(coords) * count, "NEIGHBOURS")
    others = nearest(tree_of(coords), coords, max(count, 1))[1]
    return tidy(len(coords), np.repeat(np.arange(len(coords)), count), others.ravel())


def within_distance(coords: Floats, distance: float) -> Links:
    tree = tree_of(coords)
    _check_size(tree.count_neighbors(tree, distance) // 2, "DISTANCE")
    return tidy(len(coords), *tree.query_pairs(distance, output_type="ndarray").T)


def _check_size(links: int, parameter: str) -> None:
    if links > MOST_LINKS:
        raise InputError(f"That would be about {links:,} links, and the limit is {MOST_LINKS:,}. Lower {parameter}.")
