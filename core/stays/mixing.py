"""Signs that fixes taken for one track are those of several."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..numerics.neighbours import squares
from ..numerics.runs import mean_places, spans_of
from ..points import Points
from ..types import Floats, InputError
from .tracks import Tracks

# A jump is longer than position errors are, and either very fast or soon undone.
_LEAST_JUMP, _JUMP_SPEED, _JUMPS_IN_A_ROW, _MOST_JUMPING = 25.0, 15.0, 4, 0.01


def check_is_one_track(fixes: Points, parameter: str = "GROUP_FIELDS") -> None:
    if len(fixes) < 12:
        return
    tracks = Tracks.of(fixes[fixes.content_order()], np.inf)
    if len(jumps := np.append(_jumps_in_turn(tracks), _jumps_at_once(tracks))):
        raise InputError(
            f"The positions jump back and forth, by about {np.median(jumps):,.0f} m, as if several tracks were mixed. "
            f"Give the field that tells the tracks apart as {parameter}. If this is one track, give any field that "
            "is the same in every row."
        )


def _jumps_in_turn(tracks: Tracks) -> Floats:
    """The lengths of the jumps, if more come in a row than spikes would explain."""
    count = len(tracks) - 4
    step, *later = (np.sqrt(squares(tracks.axes[:, lag : count + lag] - tracks.axes[:, :count])) for lag in range(1, 5))
    intervals = np.diff(tracks.time)
    tick = intervals.min(initial=np.inf, where=intervals > 0)
    zigzags = (step > _JUMP_SPEED * np.maximum(intervals[:count], tick)) & (later[0] < 0.9 * (step + np.roll(step, -1)))
    jumps = (step > _LEAST_JUMP) & (zigzags | (np.min(later, axis=0) < step / 10))
    in_a_row = sliding_window_view(jumps, _JUMPS_IN_A_ROW).all(axis=1)
    return step[jumps & (in_a_row.sum() > max(4, _MOST_JUMPING * count))]


def _jumps_at_once(tracks: Tracks) -> Floats:
    """The spreads, if most instants have fixes far apart. A fast track with rounded times has too, but it moves on."""
    first, last = spans_of(tracks.time)
    if len(first) > len(tracks) / 2:
        return np.zeros(0)
    middles, sizes = mean_places(tracks.axes, first, last), last - first + 1
    away = np.sqrt(squares(tracks.axes - np.repeat(middles, sizes, axis=1)))
    spread = (np.add.reduceat(away, first) / sizes)[:-1]
    is_mixed = (spread > _LEAST_JUMP) & (squares(np.diff(middles)) < spread**2)
    return 2 * spread[is_mixed & (sizes[:-1] @ is_mixed > len(tracks) / 2)]
