"""Signs that fixes taken for one track are those of several.

One phone may jump often too, but to masts that stand still, and for the lesser part of its fixes.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..numerics.neighbours import squares
from ..numerics.runs import mean_places, spans_of
from ..points import Points
from ..types import Floats, InputError
from .jumps import LEAST_JUMP, impossible
from .sampling import Sampling
from .tracks import Tracks

# A jump is either very fast or soon undone. Spikes seldom make this many in a row.
_JUMP_SPEED, _JUMPS_IN_A_ROW = 15.0, 4
# No single device is wrong for a larger share of its fixes.
_MOST_JUMPING = 0.4
# In this many steps, a journey gets this share of its way ahead, and no one step makes this share of that.
_STEPS_IN_A_JOURNEY, _LEAST_HEADWAY, _LONGEST_STEP = 30, 0.8, 0.2


def check_is_one_track(fixes: Points, parameter: str = "GROUP_FIELDS") -> None:
    if len(fixes) < 12:
        return
    tracks = Tracks.of(fixes[fixes.content_order()])
    for sign in (_jumps_in_turn, _jumps_at_once, _jumps_to_a_rival):
        if len(jumps := sign(tracks)):
            raise InputError(
                f"The positions jump back and forth, by about {np.median(jumps):,.0f} m, as if several tracks were "
                f"mixed. Give the field that tells the tracks apart as {parameter}. If this is one track, give any "
                "field that is the same in every row."
            )


def _jumps_in_turn(tracks: Tracks) -> Floats:
    """The lengths of the jumps, if more come in a row than spikes would explain."""
    count = len(tracks) - 4
    step, *later = (np.sqrt(squares(tracks.axes[:, lag : count + lag] - tracks.axes[:, :count])) for lag in range(1, 5))
    intervals = np.diff(tracks.time)
    tick = intervals.min(initial=np.inf, where=intervals > 0)
    zigzags = (step > _JUMP_SPEED * np.maximum(intervals[:count], tick)) & (later[0] < 0.9 * (step + np.roll(step, -1)))
    jumps = (step > LEAST_JUMP) & (zigzags | (np.min(later, axis=0) < step / 10))
    in_a_row = sliding_window_view(jumps, _JUMPS_IN_A_ROW).all(axis=1)
    return step[jumps & (in_a_row.sum() > max(4, _MOST_JUMPING * count))]


def _jumps_to_a_rival(tracks: Tracks) -> Floats:
    """The jumps to the fixes that would be set aside, if those are too many, or many and on a journey of their own."""
    is_false = impossible(tracks, Sampling.of(tracks))
    share = is_false.mean()
    is_mixed = share > _MOST_JUMPING or (share > _MOST_JUMPING / 2 and _travels(tracks.only(np.flatnonzero(is_false))))
    return tracks.lengths[np.diff(is_false) & is_mixed]


def _travels(track: Tracks) -> bool:
    """Whether it ever goes steadily ahead. Spikes zigzag, and masts take over from each other in a few long steps."""
    if len(track) <= _STEPS_IN_A_JOURNEY:
        return False
    steps = sliding_window_view(track.lengths, _STEPS_IN_A_JOURNEY)
    starts = np.arange(len(steps))
    headway = track.apart(starts, starts + _STEPS_IN_A_JOURNEY)
    return bool(np.any((headway > _LEAST_HEADWAY * steps.sum(axis=1)) & (steps.max(axis=1) < _LONGEST_STEP * headway)))


def _jumps_at_once(tracks: Tracks) -> Floats:
    """The spreads, if most instants have fixes far apart. A fast track with rounded times has too, but it moves on."""
    first, last = spans_of(tracks.time)
    if len(first) > len(tracks) / 2:
        return np.zeros(0)
    middles, sizes = mean_places(tracks.axes, first, last), last - first + 1
    away = np.sqrt(squares(tracks.axes - np.repeat(middles, sizes, axis=1)))
    spread = (np.add.reduceat(away, first) / sizes)[:-1]
    is_mixed = (spread > LEAST_JUMP) & (squares(np.diff(middles)) < spread**2)
    return 2 * spread[is_mixed & (sizes[:-1] @ is_mixed > len(tracks) / 2)]
