"""Fixes that a track cannot have reached: those of a far mast, of a reflected signal, or of a second device.

Jumps cut a track into pieces. The true track is the cheapest way through them, where leaving a piece out costs its
time, and taking a jump costs the time that the journey would need. So a run of fixes is set aside only if the track
comes back sooner than it could have.
"""

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ..numerics.runs import span_labels, spans_of
from ..types import NOISE, Bools, Floats, Ints
from .sampling import Sampling
from .tracks import Tracks

# A jump is longer than position errors are: in metres, and in the track's standard errors.
LEAST_JUMP, _ERRORS_IN_A_JUMP = 25.0, 7.0
# Metres. Reflected signals put a fix up to this far off.
_FARTHEST_ERROR = 200.0
# It is also this many times as fast as the track is over the few fixes around it.
_TIMES_THE_PACE, _AROUND = 4.0, 3
# Metres a second, on foot and on a motorway. A journey that is not walked takes this many seconds at least.
_WALKING_SPEED, _ROAD_SPEED, QUICKEST_JOURNEY = 1.4, 30.0, 150.0
# Nor does any beat a flight, which has this speed and takes this many seconds more on the ground.
_AIR_SPEED, _TAXIING = 250.0, 1800.0
# Seconds. A jump costs more the faster it is, up to this. A phone that freezes underground jumps too, to a real stay.
_DEAREST_HASTE = 900.0
# These bound the work. Jumps that come thick pass for speed, and show only once those around them are gone.
_MOST_PIECES_SKIPPED, _ROUNDS = 12, 3


def impossible(tracks: Tracks, sampling: Sampling) -> Bools:
    """Whether each fix is to be set aside. Each track keeps one at least. O(n log n) time."""
    is_false = np.zeros(len(tracks), bool)
    for _ in range(_ROUNDS):
        kept = np.flatnonzero(~is_false)
        is_false[kept] = _off_the_cheapest_way(tracks.only(kept), sampling)
        if not is_false[kept].any():
            break
    return is_false


def _off_the_cheapest_way(tracks: Tracks, sampling: Sampling) -> Bools:
    jumps = _jumps(tracks, sampling, tracks.lengths > LEAST_JUMP)
    if not len(jumps):
        return np.zeros(len(tracks), bool)
    first, last = spans_of(tracks.track, np.cumsum(np.bincount(jumps + 1, minlength=len(tracks))))
    is_broken = np.isin(tracks.track[first], tracks.track[jumps])
    first, last = first[is_broken], last[is_broken]
    # An empty piece stands before each track and after the last, so that one way leads through all of them.
    gates = np.append(spans_of(tracks.track[first])[0], len(first))
    first, last = np.insert(first, gates, 0), np.insert(last, gates, -1)
    before = dijkstra(_links(tracks, sampling, first, last), indices=0, return_predecessors=True)[1].tolist()
    is_skipped, piece = last >= first, len(first) - 1
    while piece > 0:
        is_skipped[piece] = False
        piece = before[piece]
    return span_labels(first[is_skipped], last[is_skipped], len(tracks)) != NOISE


def leaps(tracks: Tracks, sampling: Sampling) -> Ints:
    """The jumps that are too long for an error, and too fast for a car. The way across them was not seen."""
    return _jumps(tracks, sampling, tracks.lengths > np.maximum(_ROAD_SPEED * tracks.waits, _FARTHEST_ERROR))


def _jumps(tracks: Tracks, sampling: Sampling, among: Bools) -> Ints:
    # Where a clock has stuck, there are no speeds to judge by.
    steps = np.flatnonzero(among & tracks.is_step & (tracks.spans > 0)[tracks.track[1:]])
    steps = steps[_jump_costs(tracks, sampling, steps, steps + 1) > 0]
    return steps[~(_go_on_alike(tracks, steps, steps - 1) | _go_on_alike(tracks, steps, steps + 1))]


def _go_on_alike(tracks: Tracks, steps: Ints, others: Ints) -> Bools:
    """Whether each step could be driven, and the other one bears it out by its speed and its heading."""
    is_there = (others >= 0) & (others < len(tracks) - 1)
    others = np.where(is_there, others, steps)
    one, other = (tracks.axes[:, each + 1] - tracks.axes[:, each] for each in (steps, others))
    headway = np.sum(one * other, axis=0) / tracks.lengths[steps]
    is_alike = _TIMES_THE_PACE * headway * tracks.waits[steps] > tracks.lengths[steps] * tracks.waits[others]
    is_drivable = [tracks.lengths[each] <= _ROAD_SPEED * tracks.waits[each] for each in (steps, others)]
    return is_there & tracks.is_step[others] & is_alike & np.all(is_drivable, axis=0)


def _links(tracks: Tracks, sampling: Sampling, first: Ints, last: Ints) -> csr_matrix:
    """The cost, in whole milliseconds, of going on from each piece to each of the next few."""
    is_gate = last < first
    gates_so_far = np.cumsum(is_gate)
    # A track within one tick has no interval, and its fixes must still weigh something.
    weight = (last - first + 1) * (sampling.interval[tracks.track[first]] + 0.001)
    weight = np.maximum(weight, tracks.time[last] - tracks.time[first]) * ~is_gate
    weight_so_far = np.cumsum(np.ceil(1000 * weight))
    is_too_fast = np.append(tracks.lengths > _ROAD_SPEED * tracks.waits, False)
    links = []
    for skipped in range(min(_MOST_PIECES_SKIPPED + 1, len(first) - 1)):
        one = np.arange(len(first) - skipped - 1)
        one = one[gates_so_far[one + skipped] == gates_so_far[one]]
        other = one + skipped + 1
        cost = weight_so_far[other - 1] - weight_so_far[one]
        # At a track's ends nothing shows a return, so only a moment may be left out, beyond a jump that no car makes.
        is_cut_off = is_too_fast[np.where(is_gate[one], first[other] - 1, last[one])] & (
            cost <= 1000 * QUICKEST_JOURNEY
        )
        is_open = (is_gate[one] != is_gate[other]) & (is_cut_off | (skipped == 0))
        inner = np.flatnonzero(~is_gate[one] & ~is_gate[other])
        leaves, arrives = last[one[inner]], first[other[inner]]
        detour = np.maximum(tracks.lengths[leaves], tracks.lengths[arrives - 1])
        comes_back = (tracks.apart(leaves, arrives) < detour / 2) | (skipped == 0)
        inner, leaves, arrives = inner[comes_back], leaves[comes_back], arrives[comes_back]
        is_open[inner] = True
        cost[inner] += np.ceil(1000 * _jump_costs(tracks, sampling, leaves, arrives))
        # A sparse graph has no links of no cost.
        links.append((cost[is_open] + 1, one[is_open], other[is_open]))
    cost, one, other = map(np.concatenate, zip(*links, strict=True))
    return csr_matrix((cost, (one, other)), (len(first), len(first)))


def _jump_costs(tracks: Tracks, sampling: Sampling, leaves: Ints, arrives: Ints) -> Floats:
    """In seconds for each pair of fixes, and 0 if the step from one to the other is no jump."""
    length, taken = tracks.apart(leaves, arrives), tracks.time[arrives] - tracks.time[leaves]
    needed = np.clip(QUICKEST_JOURNEY, length / _ROAD_SPEED, length / _WALKING_SPEED)
    needed = np.minimum(needed, _TAXIING + length / _AIR_SPEED)
    least = np.maximum(_ERRORS_IN_A_JUMP * sampling.error[tracks.track[leaves]], LEAST_JUMP)
    is_jump = (length > least) & (taken < needed)
    pace = _pace(tracks, leaves[is_jump])
    is_jump[is_jump] = length[is_jump] > _TIMES_THE_PACE * pace * taken[is_jump]
    haste = length / np.maximum(_ROAD_SPEED * taken, LEAST_JUMP)
    return np.maximum(needed, np.minimum(needed * haste, _DEAREST_HASTE)) * is_jump


def _pace(tracks: Tracks, rows: Ints) -> Floats:
    """The median speed around each row. A fix's speed is the least to any of the next few, since some may be false."""
    start, end = (ends[tracks.track[rows], None] for ends in tracks.ends)
    middle = np.clip(rows[:, None], start + _AROUND, end - 1 - _AROUND)
    around = np.clip(middle + np.arange(-_AROUND, _AROUND + 1), start, end - 1)
    is_needed, speed = np.zeros(len(tracks), bool), np.empty(len(tracks))
    is_needed[around] = True
    needed = np.flatnonzero(is_needed)
    end, speed[needed] = tracks.ends[1][tracks.track[needed]], np.inf
    for lag in range(1, _AROUND + 1):
        later = np.minimum(needed + lag, end)
        taken = np.maximum(tracks.time[later] - tracks.time[needed], 1e-9)
        speed[needed] = np.minimum(speed[needed], tracks.apart(needed, later) / taken)
    return np.partition(speed[around], _AROUND, axis=1)[:, _AROUND]
