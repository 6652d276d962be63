"""Tracks on a coarse clock, so that density measures time and not the rate of fixes."""

from dataclasses import dataclass

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import mean_places, spans_of
from ..types import Floats, Ints, Progress
from .blanks import Limits
from .tracks import Tracks

MOMENTS_IN_A_WINDOW = 10


@dataclass(frozen=True)
class Moments:
    """The fixes `first` to `last` of each tick of the clock that has any, with their mean place.

    `distance` and `window` are those of its track.
    """

    axes: Floats
    first: Ints
    last: Ints
    start: Floats
    end: Floats
    leg: Ints
    distance: Floats
    window: Floats

    @classmethod
    def of(cls, tracks: Tracks, limits: Limits) -> "Moments":
        since_start = tracks.time - tracks.time[spans_of(tracks.leg)[0]][tracks.leg]
        first, last = spans_of(tracks.leg, np.floor(since_start * (MOMENTS_IN_A_WINDOW / limits.window)[tracks.track]))
        places, track = mean_places(tracks.axes, first, last), tracks.track[first]
        start, end = tracks.time[first], tracks.time[last]
        return cls(places, first, last, start, end, tracks.leg[first], limits.distance[track], limits.window[track])

    def __len__(self) -> int:
        return len(self.first)

    def time_spent_near(self, progress: Progress) -> Floats:
        """The time within `window` either side that is spent within `distance`, and counts less the farther it is.

        The time between two moments counts only if both are near, so a silence that ends elsewhere does not.
        """
        rho = self.end - self.start
        nearer = np.ones(len(self))
        for lag in range(1, min(MOMENTS_IN_A_WINDOW + 1, len(self))):
            progress(lag / MOMENTS_IN_A_WINDOW)
            distance, window = self.distance[lag:], self.window[lag:]
            apart = squares(self.axes[:, lag:] - self.axes[:, :-lag]) / distance**2
            # A silence counts for at least half if it ends anywhere within the distance.
            is_silence = self.start[lag:] - self.end[:-lag] >= window if lag == 1 else False
            near = np.maximum(1 - apart, is_silence / 2) * ((apart <= 1) & (self.leg[lag:] == self.leg[:-lag]))
            ahead = np.minimum(self.end[lag:], self.end[:-lag] + window) - self.end[lag - 1 : -1]
            behind = self.start[1 : len(self) - lag + 1] - np.maximum(self.start[:-lag], self.start[lag:] - window)
            rho[:-lag] += np.minimum(near, nearer[:-1]) * np.maximum(ahead, 0)
            rho[lag:] += np.minimum(near, nearer[1:]) * np.maximum(behind, 0)
            nearer = near
        return rho
