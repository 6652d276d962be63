"""Clusters as the steep valleys of a reachability plot (after Sander and others 2003)."""

from dataclasses import dataclass, field

import numpy as np

from ...types import NOISE, Floats, Ints


@dataclass
class _Valley:
    """The stretch of the plot from `start` whose bars, after the first, are all `level` or lower."""

    start: int
    level: float
    # The steep valleys inside it, as (start, stop).
    steep: list[tuple[int, int]] = field(default_factory=list)
    # How far the one steep valley's wall stands above its floor, if there is only one.
    drop: float = 0.0


def steep_valleys(reachability: Floats, steepness: float, min_size: int) -> Ints:
    """Label the innermost valleys whose mean floor lies under their lower wall by the share `steepness`.

    Of nested valleys around one floor, the one whose wall rises most sharply above its own bars is the cluster.
    """
    bars = np.append(reachability, np.inf).tolist()
    total = np.cumsum(np.where(np.isfinite(reachability), reachability, 0)).tolist()
    highest = 2 * float(np.max(reachability, where=np.isfinite(reachability), initial=1e-100))
    stack = [_Valley(0, np.inf)]
    for stop in range(1, len(bars)):
        inner = _Valley(stop - 1, 0.0)
        while stack[-1].level < bars[stop]:
            valley = stack.pop()
            _absorb(valley, inner)
            inner, size = valley, stop - valley.start
            wall = min(stack[-1].level, bars[stop], highest)
            floor = (total[stop - 1] - total[valley.start]) / (size - 1)
            if size >= min_size and floor <= (1 - steepness) * wall and len(valley.steep) < 2:
                # Weighted by size, so that a chance dip in a floor does not pass for the valley.
                drop = size * (1 - valley.level / wall)
                if not valley.steep or drop > valley.drop:
                    valley.steep, valley.drop = [(valley.start, stop)], drop
        if stack[-1].level > bars[stop]:
            stack.append(_Valley(inner.start, bars[stop]))
        _absorb(stack[-1], inner)
    labels = np.full(len(reachability), NOISE)
    for start, stop in stack[0].steep:
        labels[start:stop] = start
    return labels


def _absorb(valley: _Valley, inner: _Valley) -> None:
    if len(inner.steep) > len(valley.steep):
        valley.steep, inner.steep = inner.steep, valley.steep
    valley.steep += inner.steep
    valley.drop = max(valley.drop, inner.drop)
