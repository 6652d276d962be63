"""Fixes in time order, as every stay finder takes them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..numerics.runs import starts_run
from ..points import Points
from ..types import Floats, Ints


@dataclass(frozen=True)
class Tracks:
    """`axes` has a row for each coordinate. A leg is a stretch of one track with no gap that a stay may not span."""

    axes: Floats
    time: Floats
    track: Ints
    leg: Ints

    @classmethod
    def of(cls, fixes: Points, max_gap: float) -> "Tracks":
        """The fixes are in content order."""
        starts = starts_run(fixes.group)
        starts[1:] |= np.diff(fixes.time) > max_gap
        return cls(np.ascontiguousarray(fixes.coords.T), fixes.time, fixes.group, np.cumsum(starts) - 1)

    def __len__(self) -> int:
        return len(self.time)

    @cached_property
    def clock(self) -> Floats:
        """Times that rise through all legs, for searching."""
        return np.cumsum(np.diff(self.time, prepend=self.time[:1]) * ~starts_run(self.leg) + starts_run(self.leg))

    def without_spikes(self, longest: float) -> Floats:
        """The axes, with each fix at the median of it and its two neighbours if they are within `longest`."""
        before, here, after = self.axes[:, :-2], self.axes[:, 1:-1], self.axes[:, 2:]
        median = np.clip(here, np.minimum(before, after), np.maximum(before, after))
        close = (self.leg[2:] == self.leg[:-2]) & (self.time[2:] - self.time[:-2] <= longest)
        axes = self.axes.copy()
        np.copyto(axes[:, 1:-1], median, where=close)
        return axes
