"""ST-AGNES: merge the segments of a track that follow each other, the closest pair first."""

from heapq import heapify, heappop, heappush
from math import dist

import numpy as np
from scipy.spatial.distance import cdist

from ..numerics.neighbours import batches
from ..numerics.runs import mean_places, spans_of
from ..types import Floats, Progress, part_of
from .found import Found
from .tracks import Tracks

_WORTH_NUMPY = 24


def find(tracks: Tracks, distance: Floats, progress: Progress) -> Found:
    """All segments, however brief. Each pair of fixes is measured at most once, so time is quadratic in a stay."""
    starts = []
    for first, last in zip(*spans_of(tracks.leg), strict=True):
        places = np.ascontiguousarray((tracks.axes[:, first : last + 1] - tracks.axes[:, first, None]).T)
        share = part_of(progress, first / len(tracks), (last + 1) / len(tracks))
        starts += [first + start for start in _Segments(places, share).merged(float(distance[tracks.track[first]]))]
    first, last = np.array(starts), np.array([*starts[1:], len(tracks)]) - 1
    return Found(first, last, mean_places(tracks.axes, first, last))


class _Segments:
    """Segments go by their first row, and so does the joint between a segment and the one before it."""

    def __init__(self, places: Floats, progress: Progress) -> None:
        self._places, self._listed, self._progress, self._done = places, places.tolist(), progress, 0.0
        first, last = (ends.tolist() for ends in spans_of(*places.T))
        self._stop = {start: end + 1 for start, end in zip(first, last, strict=True)}
        self._before = dict(zip(first[1:], first, strict=False))
        self._mean = {start: self._listed[start] for start in first}
        # For each joint, the rows on both sides whose cross distances are summed so far, and that sum.
        self._summed = {joint: (joint, joint, 0.0) for joint in self._before}

    def merged(self, distance: float) -> list[int]:
        """The first row of each segment that is left. A joint waits with a lower bound until that is the least."""
        waiting = [self._entry(joint) for joint in self._before]
        heapify(waiting)
        while waiting and waiting[0][0] < distance:
            _, joint, start, stop, is_exact = heappop(waiting)
            if (self._before.get(joint), self._stop.get(joint)) != (start, stop):
                continue
            if not is_exact:
                heappush(waiting, (self._mean_distance(start, joint, stop), joint, start, stop, True))
                continue
            self._join(start, joint, stop)
            for changed in (start, stop):
                if changed in self._before:
                    heappush(waiting, self._entry(changed))
            if len(self._stop) % 1000 == 0:
                self._done = 1 - len(self._stop) / len(self._listed)
                self._progress(self._done)
        return list(self._stop)

    def _entry(self, joint: int) -> tuple[float, int, int, int, bool]:
        """The mean of the cross distances is at least the distance between the means."""
        start = self._before[joint]
        return dist(self._mean[start], self._mean[joint]) * (1 - 1e-6), joint, start, self._stop[joint], False

    def _join(self, start: int, joint: int, stop: int) -> None:
        share = (stop - joint) / (stop - start)
        self._mean[start] = [a + share * (b - a) for a, b in zip(self._mean[start], self._mean.pop(joint), strict=True)]
        self._stop[start] = self._stop.pop(joint)
        del self._before[joint], self._summed[joint]
        if stop in self._before:
            self._before[stop] = start

    def _mean_distance(self, start: int, joint: int, stop: int) -> float:
        low, high, total = self._summed[joint]
        total += self._sum(slice(start, low), slice(joint, stop)) + self._sum(slice(low, joint), slice(high, stop))
        self._summed[joint] = start, stop, total
        # Rounded, so that means which are equal tie, and the earlier joint wins.
        return float(f"{total / ((joint - start) * (stop - joint)):.10g}")

    def _sum(self, one: slice, other: slice) -> float:
        rows, columns = one.stop - one.start, other.stop - other.start
        if rows * columns <= _WORTH_NUMPY:
            return sum(dist(a, b) for a in self._listed[one] for b in self._listed[other]) if rows * columns else 0.0
        still_running = part_of(self._progress, self._done, self._done)
        places = self._places[one]
        return sum(cdist(places[batch], self._places[other]).sum() for batch in batches(rows, columns, still_running))
