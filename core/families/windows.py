"""The windows of Gardner and Knopoff (1974)."""

import numpy as np

from ..numerics.neighbours import squares, tree_of
from ..numerics.rounding import SECONDS_IN
from ..numerics.runs import runs
from ..points import Points
from ..settings.families import FamilySettings
from ..types import Floats, Ints, Progress, counted, part_of
from .links import Links


def window_links(events: Points, magnitude: Floats, given: FamilySettings, progress: Progress) -> Links:
    """From the strongest down, each event that is in no window takes the later ones in its own."""
    parent = np.empty(len(events), int)
    for rows in runs(events.group):
        step = part_of(progress, rows.start / len(events), rows.stop / len(events))
        parent[rows] = rows.start + _main_shocks(events[rows], magnitude[rows], step)
    return Links(parent, (parent == np.arange(len(events))).astype(float), given)


def _main_shocks(events: Points, magnitude: Floats, progress: Progress) -> Ints:
    radius = 1000 * 10 ** (0.1238 * magnitude + 0.983)
    days = 10 ** np.where(magnitude < 6.5, 0.5409 * magnitude - 0.547, 0.032 * magnitude + 2.7389)
    length = days * SECONDS_IN["d"]
    main_shock, whole = np.full(len(events), -1), np.inf
    for shock in counted(np.argsort(-magnitude, kind="stable").tolist(), progress):
        if main_shock[shock] >= 0:
            continue
        if magnitude[shock] < whole:
            # For each unit of magnitude, a tree of the events that are left, in which a window is about a cube.
            whole, speed = np.floor(magnitude[shock]), 2 * radius[shock] / length[shock]
            left = np.flatnonzero(main_shock < 0)
            tree = tree_of(np.column_stack([events.coords[left], speed * events.time[left]]))
        main_shock[shock] = shock
        middle = [*events.coords[shock], speed * (events.time[shock] + length[shock] / 2)]
        near = left[tree.query_ball_point(middle, 1.001 * max(radius[shock], speed * length[shock] / 2), p=np.inf)]
        near = near[(near > shock) & (main_shock[near] < 0) & (events.time[near] - events.time[shock] <= length[shock])]
        main_shock[near[squares((events.coords[near] - events.coords[shock]).T) <= radius[shock] ** 2]] = shock
    return main_shock
