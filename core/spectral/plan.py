"""What the three methods start from: the places that belong in some region, and how many regions there are."""

from dataclasses import dataclass

import numpy as np

from ..numerics.neighbours import tree_of
from ..numerics.pairs import pair_keys
from ..numerics.runs import first_alike, place_in_run, unsort
from ..points import Points
from ..settings.stays import RegionSettings
from ..types import Bools, Floats, Ints, Progress, part_of
from .local import Sites
from .terrain import Terrain, evenly_sampled, terrain_of

_MOST_REGIONS = 200
# A place is linked to this many times the visits of a neighbourhood. With fewer, borders follow chance gaps.
_LINKED = 3
_EVEN = "No place is busier than chance would make it, so all is one region. Give CLUSTER_COUNT to split it."


@dataclass(frozen=True)
class Plan:
    """For one group. `is_counted` leaves out the surplus of a visitor's rows, and `is_hot` the noise.

    `is_near` leaves out only the remote part of the noise.
    """

    coords: Floats
    is_counted: Bools
    is_hot: Bools
    is_near: Bools
    sites: Sites
    hills: int
    count: int
    notices: tuple[str, ...]


def plan_of(visits: Points, given: RegionSettings, progress: Progress) -> Plan:
    """The visits are in content order."""
    coords, is_counted = visits.coords, np.ones(len(visits), bool)
    terrain = terrain_of(coords, part_of(progress, 0, 0.3))
    if visits.visitor is not None:
        is_counted = _within_share(visits.visitor, terrain.hill_at(coords))
        terrain = terrain if is_counted.all() else terrain_of(coords[is_counted], part_of(progress, 0.3, 0.6))
    first, place = np.unique(first_alike(coords), return_inverse=True)
    ground = terrain.ground_at(coords[first], np.bincount(place, is_counted), part_of(progress, 0.6, 1))
    is_near, is_hot = (each[place] for each in ground)
    hills = np.count_nonzero(is_hot[is_counted][terrain.sample[np.unique(terrain.peak)]])
    wanted = given.cluster_count or int(np.clip(hills, 1, _MOST_REGIONS))
    count = min(wanted, len(first))
    notices = (f"Some groups have fewer than {wanted} distinct places, and so fewer regions.",) * (count < wanted)
    notices += (_EVEN,) * (not (given.cluster_count or is_hot.any()) and len(first) > 1)
    if len(np.unique(place[is_hot & is_counted])) < count:
        is_hot, is_counted = np.ones((2, len(coords)), bool)
    sites = _sites(coords, first[place][is_hot & is_counted], terrain, count)
    return Plan(coords, is_counted, is_hot | given.published, is_near, sites, int(hills), count, notices)


def _within_share(visitor: Ints, hill: Ints) -> Bools:
    """Of a visitor's rows on one hill, only as many count as is usual. Among few visitors, each may have more."""
    visitor = np.where(visitor < 0, visitor.max() + 1 + np.arange(len(visitor)), visitor)
    pair, size = np.unique(pair_keys(visitor, hill, hill.max() + 1), return_inverse=True, return_counts=True)[1:]
    most = max(float(np.median(size)), len(visitor) / len(np.unique(visitor)) ** 2)
    order = np.argsort(pair, kind="stable")
    # Evenly through the visitor's rows, so that those that count lie as all do.
    turn, share = unsort(place_in_run(pair[order]), order) + 0.5, np.minimum(most / size[pair], 1)
    return np.floor((turn + 0.5) * share + 0.5) > np.floor((turn - 0.5) * share + 0.5)


def _sites(coords: Floats, rows: Ints, terrain: Terrain, count: int) -> Sites:
    """`rows` has the first row at the place of each hot visit."""
    share = max(len(terrain.sample) / terrain.tree.n, terrain.sampled * count / len(rows))
    sampled = rows[evenly_sampled(tree_of(coords[rows]), int(np.ceil(share * len(rows))))]
    sites, counts = np.unique(sampled if len(np.unique(sampled)) >= count else rows, return_counts=True)
    hill = terrain.hill_at(coords[sites])
    # A small hill's widths stay within it, or it would be tied to the large one beside it.
    linked = np.clip(np.bincount(hill)[hill] // 2, 0, round(_LINKED * terrain.sampled))
    return Sites(coords[sites], counts.astype(float), linked)
