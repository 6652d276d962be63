"""Families of events: a background event, with all that it triggered and that those triggered in turn."""

from dataclasses import dataclass, replace

import numpy as np

from ..clustering import Clustering
from ..method import method
from ..numerics.graphs import roots
from ..numerics.runs import unsort
from ..points import Points, number_by_start
from ..settings.families import FamilySettings
from ..summary import find_peaks
from ..types import NOISE, Floats, InputError, Ints, Progress, part_of, silent
from .decay import Decay, decay_of
from .etas import etas_links
from .knox import choose_bands, knox_table
from .links import Links
from .magnitudes import completeness_of, known_magnitudes, notices_on
from .nearest import nearest_links, nearest_neighbours
from .ties import record_of, untie, usual_gap
from .windows import window_links

__all__ = ["FamilySettings", "Workings", "event_families", "knox_table"]

_OWN_SETTINGS = {
    "etas": ("productivity", "alpha", "omori_c", "omori_p", "spread", "gamma", "falloff"),
    "nearest neighbour": ("log_eta",),
}


@dataclass(frozen=True)
class Workings:
    """The events as they were fitted, in the order of their ids: with no ties, and no blank magnitude."""

    events: Points
    magnitude: Floats
    labels: Ints
    used: FamilySettings

    def log_eta(self, *, progress: Progress = silent) -> Floats:
        """Of each event's nearest earlier neighbour."""
        return nearest_neighbours(self.events, self.magnitude, progress)[1]

    def decay(self, label: int) -> Decay | None:
        members = self.labels == label
        return decay_of(self.events.time[members], self.magnitude[members], self.used, record_of(self.events.time))


@method()
def event_families(
    events: Points, given: FamilySettings = FamilySettings(), *, progress: Progress = silent
) -> Clustering:
    """Tell the background from the events that were triggered, and by which. O(n log² n) time, O(n log n) memory.

    An event with no relatives is noise, and the strongest of a family is its centre. `event_id` counts from 0 by group
    and time, and a background event's `parent_id` is -1.
    """
    if events.count is not None:
        raise InputError("Families are of single events. Give a point for each event, and no counts.")
    if not len(events):
        nothing = np.zeros(0, int)
        scores = {"event_id": nothing, "parent_id": nothing, "generation": nothing, "p_background": np.zeros(0)}
        return Clustering(nothing, given, {"centre": np.zeros(0, bool)}, scores, {"generations": nothing})
    known = known_magnitudes(np.full(len(events), np.nan) if events.magnitude is None else events.magnitude)
    gap = usual_gap(events.coords)
    used = choose_bands(events, gap, _choose_completeness(_only_own(given), known))
    magnitude = np.nan_to_num(known, nan=used.completeness or 0)
    untied, order = untie(events, magnitude, gap)
    links = _link(untied, magnitude[order], gap, used, part_of(progress, 0.05, 1))

    ids, root = np.arange(len(events)), roots(links.parent)
    labels = number_by_start(unsort(np.where(np.bincount(root)[root] > 1, root, NOISE), order), events)
    generation = _generations(links.parent)
    scores = {
        "event_id": ids,
        "parent_id": np.where(links.parent == ids, -1, links.parent),
        "generation": generation,
        "p_background": links.background,
    }
    generations = np.zeros(labels.max() + 2, int)
    np.maximum.at(generations, labels[order], generation)
    is_centre = find_peaks(events, labels, np.nan_to_num(known, nan=-np.inf)).phase == 0
    notices = []
    if used.completeness is not None:
        notices = notices_on(known, events.time, used.completeness, is_fitted=bool(links.settings.productivity))
    return Clustering(
        labels,
        links.settings,
        {"centre": is_centre},
        {name: unsort(values, order) for name, values in scores.items()},
        {"generations": generations[:-1]},
        notices=(*notices, *links.notices),
        workings=Workings(untied, magnitude[order], labels[order], links.settings),
    )


def _only_own(given: FamilySettings) -> FamilySettings:
    others = [name for owner, names in _OWN_SETTINGS.items() if owner != given.method for name in names]
    return FamilySettings(**{name: value for name, value in given.changed().items() if name not in others})


def _choose_completeness(given: FamilySettings, magnitude: Floats) -> FamilySettings:
    if np.isnan(magnitude).all():
        if given.method == "windows":
            raise InputError("The windows' sizes follow the magnitude. Give PEAK_FIELD, or choose METHOD 'etas'.")
        return replace(given, completeness=None)
    if given.completeness is None:
        return replace(given, completeness=completeness_of(magnitude))
    if given.completeness > np.nanmax(magnitude) + 1e-5:
        raise InputError(f"COMPLETENESS is {given.completeness:g}, above every event. Lower it, or leave it blank.")
    return given


def _link(events: Points, magnitude: Floats, gap: float, used: FamilySettings, progress: Progress) -> Links:
    if used.method == "etas":
        return etas_links(events, np.round(magnitude - (used.completeness or 0), 4), gap, used, progress)
    return (window_links if used.method == "windows" else nearest_links)(events, magnitude, used, progress)


def _generations(parent: Ints) -> Ints:
    """The number of links from each event up to its background event."""
    generation = (parent != np.arange(len(parent))).astype(int)
    while generation[parent].any():
        generation, parent = generation + generation[parent], parent[parent]
    return generation
