"""Stays in tracks: ST-CFSFDP, stay points and ST-AGNES. Each group of the fixes is a track."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import place_in_run, span_labels, unsort
from ..points import Points
from ..structure.peak_tree import AUTOMATIC, CentreRule
from ..types import NOISE, Bools, Floats, InputError, Ints, Progress, part_of, silent
from . import agnes, anchors, dwelling, paper
from .found import Found
from .places import places_of
from .settings import Settings, complete
from .tracks import Tracks

__all__ = ["Settings", "Stays", "agnes_stays", "peak_stays", "stay_points"]

_BLANK = Settings()
# In radii of a stay. Stay points measure from a fix at the rim, so they need the whole width.
_ANCHOR_WIDTHS, _PLACE_WIDTHS, _STRAY_WIDTHS = 2.0, 1.25, 2.0


@dataclass(frozen=True)
class Stays:
    """Stays are numbered from 0 by their start, and travel is -1. Only ST-CFSFDP has centres, rho and delta."""

    # For each fix.
    labels: Ints
    is_centre: Bools
    # Spikes and brief exits: in a stay, but far from it.
    is_stray: Bools
    rho: Floats
    delta: Floats
    # For each stay: where it is, its turn in its track from 0, and a number that returns to one spot share.
    middle: Floats
    turn: Ints
    place: Ints
    settings: Settings
    notices: tuple[str, ...] = ()


def peak_stays(
    fixes: Points,
    given: Settings = _BLANK,
    *,
    centres: CentreRule = AUTOMATIC,
    published: bool = False,
    progress: Progress = silent,
) -> Stays:
    """Find stays around the peaks of density in time (ST-CFSFDP). What is None is chosen from the data.

    `published` takes the paper's stages, and `dwelling` says where the default ones differ.
    """

    def find(tracks: Tracks, used: Settings) -> tuple[Found, Settings]:
        distance, shortest = used.distance or 1, used.min_duration or 1
        used = replace(used, window=(window := used.window or shortest))
        if not published:
            return dwelling.find(tracks, distance, window, shortest, centres, progress), used
        counts = np.full(tracks.track[-1] + 1, len(tracks) if centres.count is None else centres.count)
        if centres.automatic:
            found = dwelling.find(tracks, distance, window, shortest, centres, part_of(progress, 0, 0.2))
            counts = np.bincount(tracks.track[found.first], minlength=len(counts))
        found = paper.find(tracks, distance, window, centres, counts, part_of(progress, 0.2, 1))
        count = int(counts[0]) if len(counts) == 1 and centres.automatic else centres.count
        lasting = tracks.time[found.last] - tracks.time[found.first] >= (given.min_duration or 0)
        return found.only(lasting), replace(used, min_duration=given.min_duration, cluster_count=count)

    if centres.count and 0 < (most := np.bincount(fixes.group).max(initial=0)) < centres.count:
        raise InputError(
            f"{centres.count} stays were asked for, but the longest track has only {most} fixes. "
            "Lower CLUSTER_COUNT or leave it blank."
        )
    stays = _stays(fixes, given, 1, find)
    if published or not centres.count:
        return stays
    if short := len(np.unique(fixes.group)) - np.count_nonzero(stays.turn == centres.count - 1):
        cure = "Lower MIN_DURATION or DISTANCE to find more."
        return replace(stays, notices=(f"{short:,} tracks have fewer than {centres.count} stays. {cure}",))
    return stays


def stay_points(fixes: Points, given: Settings = _BLANK, *, progress: Progress = silent) -> Stays:
    """Find the runs of fixes that keep within the distance of their first one for long enough. O(n) time."""

    def find(tracks: Tracks, used: Settings) -> tuple[Found, Settings]:
        return anchors.find(tracks, used.distance or 1, used.min_duration or 1, progress), used

    return _stays(fixes, given, _ANCHOR_WIDTHS, find)


def agnes_stays(
    fixes: Points, given: Settings = _BLANK, *, published: bool = False, progress: Progress = silent
) -> Stays:
    """Merge segments that follow each other while their mean cross distance is under the distance (ST-AGNES).

    By default spikes are smoothed away first. `published` keeps them, and has no least duration unless one is given.
    """

    def find(tracks: Tracks, used: Settings) -> tuple[Found, Settings]:
        if published:
            used = replace(used, min_duration=given.min_duration)
        else:
            tracks = replace(tracks, axes=tracks.without_spikes(3 * (used.min_duration or 0)))
        return agnes.find(tracks, used.distance or 1, used.min_duration or 0, progress), used

    return _stays(fixes, given, 1, find)


def _stays(
    fixes: Points, given: Settings, widths: float, find: Callable[[Tracks, Settings], tuple[Found, Settings]]
) -> Stays:
    order = fixes.content_order()
    fixes = fixes[order]
    found, used = Found(order[:0], order[:0], fixes.coords[:0].T), complete(given, fixes, widths)
    if len(fixes):
        found, used = find(Tracks.of(fixes, used.max_gap or np.inf), used)
    first = found.first
    by_start = np.lexsort((first, *fixes.coords[first].T[::-1], fixes.time[first]))
    number = np.append(unsort(np.arange(len(first)), by_start), NOISE)
    stay = span_labels(first, found.last, len(fixes))
    is_centre, is_stray = np.zeros((2, len(fixes)), bool)
    is_centre[found.centres if found.centres is not None else []] = True
    if len(first):
        away = squares(fixes.coords.T - found.places.take(stay, axis=1))
        is_stray = away > (_STRAY_WIDTHS * (used.distance or 1)) ** 2
        # Each stay keeps a fix to be drawn around.
        is_stray &= (stay != NOISE) & (np.bincount(stay + 1, ~is_stray)[stay + 1] > 0)
    scores = (np.zeros(len(fixes)) if each is None else each for each in (found.rho, found.delta))
    labels, is_centre, is_stray, rho, delta = (
        unsort(each, order) for each in (number[stay], is_centre, is_stray, *scores)
    )
    middle, turn = found.places.T[by_start], place_in_run(fixes.group[first])[by_start]
    place = places_of(middle, (used.distance or 1) * _PLACE_WIDTHS / widths)
    return Stays(labels, is_centre, is_stray, rho, delta, middle, turn, place, used)
