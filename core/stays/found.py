"""What a stay finder hands back, before its stays are numbered."""

from dataclasses import dataclass

import numpy as np

from ..spans import span_rows
from ..types import Bools, Floats, Ints


@dataclass(frozen=True)
class Found:
    """Each stay's first and last fix and its place, with a row for each axis. ST-CFSFDP adds the rest."""

    first: Ints
    last: Ints
    places: Floats
    centres: Ints | None = None
    rho: Floats | None = None
    delta: Floats | None = None

    def only(self, kept: Bools | Ints) -> "Found":
        centres = None if self.centres is None else self.centres[kept]
        return Found(self.first[kept], self.last[kept], self.places[:, kept], centres, self.rho, self.delta)


def mean_places(axes: Floats, first: Ints, last: Ints, weights: Floats | None = None) -> Floats:
    rows, span = span_rows(first, last)
    weight = np.ones(len(rows)) if weights is None else weights[rows]
    starts = np.searchsorted(span, np.arange(len(first)))
    # From each span's first fix, since sums of large coordinates would lose their small differences.
    offsets = (axes.take(rows, axis=1) - axes.take(first[span], axis=1)) * weight
    return axes[:, first] + np.add.reduceat(offsets, starts, axis=1) / np.add.reduceat(weight, starts)
