"""Stays in tracks: ST-CFSFDP, stay points and ST-AGNES. Each group of the fixes is a track.

Stays are numbered by their start, and travel is noise. A "stray" is a spike or a brief exit, far from its stay.
The table has each stay's turn in its track, `stay_order`, and a `place_id` that returns to one spot share, both from 0.
"""

from dataclasses import replace

import numpy as np

from ..clustering import Clustering
from ..method import method
from ..numerics.neighbours import squares
from ..numerics.runs import place_in_run, span_labels, unsort
from ..points import Points
from ..settings.stays import AgnesSettings, Settings, StayPointSettings
from ..types import NOISE, Progress, part_of, refuse_count_above, silent
from . import agnes, anchors, dwelling, paper
from .blanks import choose_blanks
from .found import Found
from .places import places_of
from .tracks import Tracks

# In radii of a stay. Stay points measure from a fix at the rim, so they need the whole width.
_ANCHOR_WIDTHS, _PLACE_WIDTHS, _STRAY_WIDTHS = 2.0, 1.25, 2.0


@method()
def peak_stays(fixes: Points, given: Settings = Settings(), *, progress: Progress = silent) -> Clustering:
    """Find stays around the peaks of density in time (ST-CFSFDP). `dwelling` says how the default leaves the paper."""
    if not len(fixes):
        return _no_stays(fixes, given, "rho", "delta")
    count, longest = given.cluster_count, int(np.bincount(fixes.group).max())
    refuse_count_above(longest, count, "stays", f"the longest track has only {longest} fixes")
    used = choose_blanks(given, fixes)
    used = replace(used, window=used.window or used.min_duration)
    tracks = Tracks.of(fixes, used.max_gap)
    if used.published:
        return _numbered(fixes, *_as_published(tracks, used, given.min_duration, progress))
    stays = _numbered(fixes, dwelling.find(tracks, used, progress), used)
    if count and (short := len(np.unique(fixes.group)) - np.count_nonzero(stays.table["stay_order"] == count - 1)):
        cure = "Lower MIN_DURATION or DISTANCE to find more."
        return stays.with_notices(f"{short:,} tracks have fewer than {count} stays. {cure}")
    return stays


@method()
def stay_points(
    fixes: Points, given: StayPointSettings = StayPointSettings(), *, progress: Progress = silent
) -> Clustering:
    """Find the runs of fixes that keep within the distance of their first one for long enough. O(n) time."""
    if not len(fixes):
        return _no_stays(fixes, given)
    used = choose_blanks(given, fixes, _ANCHOR_WIDTHS)
    found = anchors.find(Tracks.of(fixes, used.max_gap), used.distance, used.min_duration, progress)
    return _numbered(fixes, found, used, _ANCHOR_WIDTHS)


@method()
def agnes_stays(fixes: Points, given: AgnesSettings = AgnesSettings(), *, progress: Progress = silent) -> Clustering:
    """Merge segments that follow each other while their mean cross distance is under the distance (ST-AGNES)."""
    if not len(fixes):
        return _no_stays(fixes, given)
    used = choose_blanks(given, fixes)
    tracks = Tracks.of(fixes, used.max_gap)
    if used.published:
        used = replace(used, min_duration=given.min_duration)
    else:
        tracks = replace(tracks, axes=tracks.without_spikes(3 * used.min_duration))
    return _numbered(fixes, agnes.find(tracks, used.distance, used.min_duration or 0, progress), used)


def _as_published(tracks: Tracks, used: Settings, shortest: float | None, progress: Progress) -> tuple[Found, Settings]:
    """The paper leaves each track's count of candidates to the eye. A blank one is the default's count of stays."""
    counts = np.full(tracks.track[-1] + 1, used.cluster_count or len(tracks))
    if used.automatic:
        first = dwelling.find(tracks, used, part_of(progress, 0, 0.2)).first
        counts = np.bincount(tracks.track[first], minlength=len(counts))
        if len(counts) == 1 and counts[0]:
            used = replace(used, cluster_count=counts[0])
    found = paper.find(tracks, used, counts, part_of(progress, 0.2, 1))
    lasts = tracks.time[found.last] - tracks.time[found.first] >= (shortest or 0)
    return found.only(lasts), replace(used, min_duration=shortest)


def _no_stays(fixes: Points, given: Settings | StayPointSettings, *scores: str) -> Clustering:
    nothing = Clustering.of_nothing(given, *scores)
    return replace(nothing, table={"stay_order": nothing.labels, "place_id": nothing.labels}, middle=fixes.coords)


def _numbered(fixes: Points, found: Found, used: Settings | StayPointSettings, widths: float = 1) -> Clustering:
    first = found.first
    by_start = np.lexsort((first, *fixes.coords[first].T[::-1], fixes.time[first]))
    number = np.append(unsort(np.arange(len(first)), by_start), NOISE)
    stay = span_labels(first, found.last, len(fixes))
    is_centre, is_stray = np.zeros((2, len(fixes)), bool)
    if found.centres is not None:
        is_centre[found.centres] = True
    if len(first):
        is_stray = squares(fixes.coords.T - found.places.take(stay, axis=1)) > (_STRAY_WIDTHS * used.distance) ** 2
        # Each stay keeps a fix to be drawn around.
        is_stray &= (stay != NOISE) & (np.bincount(stay + 1, ~is_stray)[stay + 1] > 0)
    middle = found.places.T[by_start]
    table = {
        "stay_order": place_in_run(fixes.group[first])[by_start],
        "place_id": places_of(middle, used.distance * _PLACE_WIDTHS / widths),
    }
    return Clustering(number[stay], used, {"stray": is_stray, "centre": is_centre}, found.scores, table, middle)
