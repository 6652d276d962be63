"""Stays in tracks: ST-CFSFDP, stay points and ST-AGNES. Each group of the fixes is a track.

Stays are numbered by their start, and travel is noise. A "stray" is a spike or a brief exit, far from its stay. The
score `set_aside` is 1 for a fix that its track cannot have reached. The table has each stay's turn in its track,
`stay_order`, and a `place_id` that returns to one spot share, both from 0. It also has the time that was `unseen`, and
the track's `distance` and `min_duration`. The workings are the `Limits` of all tracks.
"""

from dataclasses import replace

import numpy as np

from ..clustering import Clustering
from ..method import method
from ..numerics.neighbours import squares
from ..numerics.runs import best_of_each, place_in_run, span_labels, unsort
from ..points import Points
from ..settings.stays import AgnesSettings, Settings, StayLimits, StayPointSettings
from ..types import NOISE, Progress, part_of, refuse_count_above, silent
from . import agnes, anchors, dwelling, paper
from .blanks import Limits, Prepared, prepare
from .found import Found
from .places import places_of
from .silences import is_silence, with_silences
from .tracks import Tracks

# In radii of a stay. Stay points measure from a fix at the rim, so they need the whole width.
_ANCHOR_WIDTHS, _PLACE_WIDTHS, _STRAY_WIDTHS = 2.0, 1.25, 2.0
_SET_ASIDE = (
    "{:,} of {:,} fixes are jumps that their track cannot have made, and have SET_ASIDE = 1. "
    "If they are those of another device, give the field that tells the devices apart in GROUP_FIELDS."
)


@method()
def peak_stays(fixes: Points, given: Settings = Settings(), *, progress: Progress = silent) -> Clustering:
    """Find stays around the peaks of density in time (ST-CFSFDP). `dwelling` says how the default leaves the paper."""
    if not len(fixes):
        return _no_stays(fixes, given, "rho", "delta")
    count, longest = given.cluster_count, int(np.bincount(fixes.group).max())
    refuse_count_above(longest, count, "stays", f"the longest track has only {longest} fixes")
    ready = prepare(fixes, given)
    tracks, limits, used = ready.tracks, ready.limits, ready.limits.medians(given)
    if given.published:
        return _numbered(fixes, ready, *_as_published(tracks, limits, given, progress))
    found = dwelling.find(tracks, limits, given, progress)
    if given.min_rho is None and given.min_delta is None and given.min_gamma is None:
        # Centres that were picked by hand are the only ones, so then no silence becomes a stay.
        found = with_silences(tracks, limits, found)
    if not count:
        return _numbered(fixes, ready, found, used)
    duration = tracks.time[found.last] - tracks.time[found.first]
    stays = _numbered(fixes, ready, found.only(best_of_each(tracks.track[found.first], duration, count)), used)
    if short := tracks.count - np.count_nonzero(stays.table["stay_order"] == count - 1):
        cure = "Lower MIN_DURATION or DISTANCE to find more."
        return stays.with_notices(f"{short:,} tracks have fewer than {count} stays. {cure}")
    return stays


@method()
def stay_points(
    fixes: Points, given: StayPointSettings = StayPointSettings(), *, progress: Progress = silent
) -> Clustering:
    """Find the runs of fixes that keep within the distance of their first one for long enough. O(n log n) time."""
    if not len(fixes):
        return _no_stays(fixes, given)
    ready = prepare(fixes, given, _ANCHOR_WIDTHS)
    found = anchors.find(ready.tracks, ready.limits, progress)
    if not given.published:
        found = with_silences(ready.tracks, ready.limits, found)
    return _numbered(fixes, ready, found, ready.limits.medians(given), _ANCHOR_WIDTHS)


@method()
def agnes_stays(fixes: Points, given: AgnesSettings = AgnesSettings(), *, progress: Progress = silent) -> Clustering:
    """Merge segments that follow each other while their mean cross distance is under the distance (ST-AGNES)."""
    if not len(fixes):
        return _no_stays(fixes, given)
    ready = prepare(fixes, given)
    tracks, limits, used = ready.tracks, ready.limits, ready.limits.medians(given)
    if given.published:
        found = agnes.find(tracks, limits.distance, progress).lasting(tracks, given.min_duration or 0)
        return _numbered(fixes, ready, found, replace(used, min_duration=given.min_duration))
    found = agnes.find(tracks.without_spikes(), limits.distance, progress).lasting(tracks, limits.min_duration)
    return _numbered(fixes, ready, with_silences(tracks, limits, found), used)


def _as_published(tracks: Tracks, limits: Limits, given: Settings, progress: Progress) -> tuple[Found, Settings]:
    """The paper leaves each track's count of candidates to the eye. A blank one is the default's count of stays."""
    used = replace(limits.medians(given), min_duration=given.min_duration)
    counts = np.full(tracks.count, given.cluster_count or len(tracks))
    if given.automatic:
        first = dwelling.find(tracks, limits, given, part_of(progress, 0, 0.2)).first
        counts = np.bincount(tracks.track[first], minlength=len(counts))
        if len(counts) == 1 and counts[0]:
            used = replace(used, cluster_count=counts[0])
    found = paper.find(tracks, limits, given, counts, part_of(progress, 0.2, 1))
    return found.lasting(tracks, given.min_duration or 0), used


def _no_stays(fixes: Points, given: Settings | StayLimits, *scores: str) -> Clustering:
    nothing = Clustering.of_nothing(given, *scores)
    table: dict[str, np.ndarray] = dict.fromkeys(["stay_order", "place_id"], nothing.labels)
    table |= dict.fromkeys(["unseen", "distance", "min_duration"], np.zeros(0))
    return replace(nothing, scores=nothing.scores | {"set_aside": nothing.labels}, table=table, middle=fixes.coords)


def _numbered(
    fixes: Points, ready: Prepared, found: Found, used: Settings | StayLimits, widths: float = 1
) -> Clustering:
    """`found` counts only the fixes that were kept."""
    tracks, kept, limits = ready.tracks, ready.kept, ready.limits
    first, track = kept[found.first], tracks.track[found.first]
    by_start = np.lexsort((first, *fixes.coords[first].T[::-1], fixes.time[first]))
    number = np.append(unsort(np.arange(len(first)), by_start), NOISE)
    stay, distance = span_labels(first, kept[found.last], len(fixes)), limits.distance[track]

    def for_all_fixes(values: np.ndarray) -> np.ndarray:
        spread = np.zeros(len(fixes), values.dtype)
        spread[kept] = values
        return spread

    set_aside = 1 - for_all_fixes(np.ones(len(kept), int))
    is_centre, is_stray = np.zeros((2, len(fixes)), bool)
    if found.centres is not None:
        is_centre[kept[found.centres]] = True
    if len(first):
        is_stray = squares(fixes.coords.T - found.places.take(stay, axis=1)) > (_STRAY_WIDTHS * distance[stay]) ** 2
        is_stray |= set_aside > 0
        # Each stay keeps a fix to be drawn around.
        is_stray &= (stay != NOISE) & (np.bincount(stay + 1, ~is_stray)[stay + 1] > 0)
    silences = np.flatnonzero(is_silence(tracks, limits))
    holder = np.where(stay[kept[silences]] == stay[kept[silences + 1]], stay[kept[silences]], NOISE)
    middle = found.places.T[by_start]
    table = {
        "stay_order": place_in_run(track)[by_start],
        "place_id": places_of(middle, distance[by_start] * _PLACE_WIDTHS / widths),
        "unseen": np.bincount(holder + 1, tracks.waits[silences], len(first) + 1)[1:][by_start].astype(float),
        "distance": distance[by_start],
        "min_duration": limits.min_duration[track][by_start] * (1 if used.min_duration else np.nan),
    }
    scores = {name: for_all_fixes(values) for name, values in found.scores.items()} | {"set_aside": set_aside}
    roles = {"stray": is_stray, "centre": is_centre}
    stays = Clustering(number[stay], used, roles, scores, table, middle, workings=limits)
    return stays.with_notices(_SET_ASIDE.format(set_aside.sum(), len(fixes))) if set_aside.any() else stays
