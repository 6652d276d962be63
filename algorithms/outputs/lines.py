"""Lines through a layer's points."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely
from qgis.core import QgsGeometry

from ...core.types import Ints
from ..inputs.points import PointLayer
from .columns import wkb_geometries

_LINES_IN_A_BATCH = 20_000


def lines_through(layer: PointLayer, points: Ints, line: Ints) -> Iterator[QgsGeometry]:
    """`line` counts up from 0, and says which line each of the points is on."""
    xy = layer.table.xy[layer.usable[points]]
    if world := layer.frame.wraps_at:
        # A line across the antimeridian runs on past it, not back around the world.
        turns = np.cumsum(np.round(np.diff(xy[:, 0], prepend=xy[:1, 0]) / world))
        xy[:, 0] -= world * (turns - turns[np.searchsorted(line, line)])
    firsts = np.searchsorted(line, np.arange(0, line.max(initial=-1) + 1, _LINES_IN_A_BATCH))
    for start, stop in pairwise([*firsts, len(line)]):
        yield from wkb_geometries(
            shapely.to_wkb(shapely.linestrings(xy[start:stop], indices=line[start:stop] - line[start]))
        )
