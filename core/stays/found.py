"""What a stay finder hands back, before its stays are numbered."""

from dataclasses import dataclass, field

import numpy as np

from ..types import Bools, Floats, Ints
from .tracks import Tracks


@dataclass(frozen=True)
class Found:
    """Each stay's first and last fix and its place, with a row for each axis. ST-CFSFDP adds the rest."""

    first: Ints
    last: Ints
    places: Floats
    centres: Ints | None = None
    scores: dict[str, Floats] = field(default_factory=dict)

    def only(self, kept: Bools | Ints) -> "Found":
        centres = None if self.centres is None else self.centres[kept]
        return Found(self.first[kept], self.last[kept], self.places[:, kept], centres, self.scores)

    def lasting(self, tracks: Tracks, shortest: Floats | float) -> "Found":
        """`shortest` is one duration, or one for each track."""
        needed = np.broadcast_to(shortest, tracks.count)[tracks.track[self.first]]
        return self.only(tracks.time[self.last] - tracks.time[self.first] >= needed)
