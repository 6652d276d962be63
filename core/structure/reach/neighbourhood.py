"""The rule that makes two points neighbours."""

from dataclasses import dataclass

import numpy as np

from ...numerics.neighbours import inclusive
from ...points import Points
from ...settings.events import Thresholds
from ...types import Bools, Floats, Ints


@dataclass(frozen=True)
class Neighbourhood:
    """Neighbours are within `distance` in `space`, and within `reaches` on each of the `bands`.

    Both arrays have a row for each axis. The first band is time, and others are the group and the attribute.
    Distances are compared as squares, as in QGIS, so that the two agree on pairs right at the threshold.
    """

    space: Floats
    bands: Floats
    distance: float
    reaches: Floats
    # How many events each point stands for, unless each is one.
    count: Floats | None = None

    @classmethod
    def of(cls, points: Points, limits: Thresholds) -> "Neighbourhood":
        bands = [(points.time, inclusive(limits.window or 1, points.time))]
        if points.group.any():
            bands.append((points.group.astype(float), 0.25))
        if points.attribute is not None:
            bands.append((points.attribute, inclusive(limits.attribute_tolerance, points.attribute)))
        values, reaches = map(np.array, zip(*bands, strict=True))
        space = points.coords if points.height is None else _raised(points.coords, points.height)
        return cls(np.ascontiguousarray(space.T), values, limits.distance or np.inf, reaches, points.count)

    def __len__(self) -> int:
        return self.space.shape[1]

    def __getitem__(self, rows: Ints) -> "Neighbourhood":
        count = None if self.count is None else self.count[rows]
        space, bands = self.space.take(rows, axis=1), self.bands.take(rows, axis=1)
        return Neighbourhood(space, bands, self.distance, self.reaches, count)

    def squares(self, one: Ints, other: Ints, *, first_band: int = 0) -> Floats:
        """The squared distance of each pair, or infinity where a band parts it."""
        squares = np.zeros(np.broadcast_shapes(one.shape, other.shape))
        for axis in self.space:
            squares += np.square(axis[one] - axis[other])
        for band, reach in zip(self.bands[first_band:], self.reaches[first_band:], strict=True):
            np.putmask(squares, np.abs(band[one] - band[other]) > reach, np.inf)
        return squares

    def reaches_as_far_as(self, squares: Floats) -> Bools:
        return squares <= self.distance * self.distance


def _raised(coords: Floats, height: Floats) -> Floats:
    if coords.shape[1] == 2:
        return np.column_stack([coords, height])
    return coords * (1 + height / np.linalg.norm(coords, axis=1))[:, None]
