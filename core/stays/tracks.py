"""Fixes in time order, as every stay finder takes them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..numerics.neighbours import squares
from ..numerics.runs import Spans, spans_of, starts_run
from ..points import Points
from ..types import Bools, Floats, Ints

# Seconds. A track that is away for longer, though for one fix, may really have been there.
_LONGEST_SPIKE = 600.0


@dataclass(frozen=True)
class Tracks:
    """`axes` has a row for each coordinate. A leg is a stretch of one track with no gap that a stay may not span.

    Tracks and legs count up from 0. Step i leads from fix i to the next.
    """

    axes: Floats
    time: Floats
    track: Ints
    leg: Ints

    @classmethod
    def of(cls, fixes: Points) -> "Tracks":
        """The fixes are in content order, and there is at least one."""
        track = np.cumsum(starts_run(fixes.group)) - 1
        return cls(np.ascontiguousarray(fixes.coords.T), fixes.time, track, track)

    def __len__(self) -> int:
        return len(self.time)

    @property
    def count(self) -> int:
        return int(self.track[-1]) + 1

    def only(self, rows: Ints) -> "Tracks":
        """The rows are in order, and each leg keeps one."""
        if len(rows) == len(self):
            return self
        return Tracks(self.axes.take(rows, axis=1), self.time[rows], self.track[rows], self.leg[rows])

    def cut_at(self, max_gap: Floats) -> "Tracks":
        """With a new leg after each gap that is longer than its track's limit."""
        starts = np.append(True, ~self.is_step | (self.waits > max_gap[self.track[1:]]))
        return replace(self, leg=np.cumsum(starts) - 1)

    @cached_property
    def is_step(self) -> Bools:
        """Whether each step keeps to one leg."""
        return self.leg[1:] == self.leg[:-1]

    @cached_property
    def waits(self) -> Floats:
        return np.diff(self.time)

    @cached_property
    def lengths(self) -> Floats:
        return np.sqrt(squares(np.diff(self.axes)))

    @cached_property
    def ends(self) -> Spans:
        """Each track's first fix and its last."""
        return spans_of(self.track)

    @cached_property
    def spans(self) -> Floats:
        """Each track's time from its first fix to its last."""
        first, last = self.ends
        return self.time[last] - self.time[first]

    def apart(self, one: Ints, other: Ints) -> Floats:
        return np.sqrt(squares(self.axes.take(one, axis=1) - self.axes.take(other, axis=1)))

    @cached_property
    def clock(self) -> Floats:
        """Times that rise through all legs, for searching."""
        return np.cumsum(np.append(1, np.where(self.is_step, self.waits, 1)))

    def without_spikes(self) -> "Tracks":
        """With each fix at the median of it and its two neighbours, if they are close in time."""
        before, here, after = self.axes[:, :-2], self.axes[:, 1:-1], self.axes[:, 2:]
        median = np.clip(here, np.minimum(before, after), np.maximum(before, after))
        close = (self.leg[2:] == self.leg[:-2]) & (self.time[2:] - self.time[:-2] <= _LONGEST_SPIKE)
        axes = self.axes.copy()
        np.copyto(axes[:, 1:-1], median, where=close)
        return replace(self, axes=axes)
