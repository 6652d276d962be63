"""Geocentric coordinates, in which one k-d tree measures across the poles and the antimeridian."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import as_numbers
from .types import Floats, InputError

# No place on a planet is as near to its centre as this share of another's distance.
_ROUNDNESS = 0.9


@dataclass(frozen=True)
class Ellipsoid:
    """A planet's semi-axes in metres."""

    major: float = 6_378_137.0
    minor: float = 6_356_752.314245

    def to_geocentric(self, lonlat: Floats) -> Floats:
        """Degrees to metres from the planet's centre."""
        degrees = as_numbers(lonlat, "degrees")
        if degrees.shape[1:] != (2,) or np.any(np.abs(degrees) > (360, 90)):
            raise InputError("Give degrees, with the longitude first and a latitude from -90 to 90.")
        lon, lat = np.radians(degrees).T
        across, along = self.major**2 * np.cos(lat), self.minor**2 * np.sin(lat)
        norm = np.hypot(self.major * np.cos(lat), self.minor * np.sin(lat))
        return np.column_stack([across * np.cos(lon), across * np.sin(lon), along]) / norm[:, None]

    def to_degrees(self, coords: Floats) -> Floats:
        """The place on the surface in line with each point and the planet's centre."""
        x, y, z = coords.T
        lat = np.arctan2(z * self.major**2, np.hypot(x, y) * self.minor**2)
        return np.degrees(np.column_stack([np.arctan2(y, x), lat]))


def check_coordinates(coords: ArrayLike) -> Floats:
    places = as_numbers(coords, "coordinates")
    if places.ndim != 2 or places.shape[1] not in (2, 3):
        raise InputError("Give a row for each place: its x and y, or its three geocentric coordinates.")
    if not np.isfinite(places).all():
        raise InputError("Coordinates must be finite. Leave out the rows that are not.")
    if places.shape[1] == 3 and len(places):
        radii = np.linalg.norm(places, axis=1)
        if radii.min() <= _ROUNDNESS * radii.max():
            raise InputError("Three coordinates must be geocentric. Give x and y, and any z as the height.")
    return places


def flatten(coords: Floats) -> Floats:
    """East and north of the data's middle (azimuthal equidistant). Planar coordinates stay as they are."""
    if coords.shape[1] == 2:
        return coords
    middle = np.median(coords, axis=0)
    lon, lat = np.arctan2(middle[1], middle[0]), np.arctan2(middle[2], np.hypot(middle[0], middle[1]))
    east = np.array([-np.sin(lon), np.cos(lon), 0])
    up = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    x, y, height = (np.sum(coords * axis, axis=1) for axis in (east, np.cross(up, east), up))
    arc = np.arctan2(np.hypot(x, y), height) * np.median(np.linalg.norm(coords, axis=1))
    bearing = np.arctan2(y, x)
    return np.column_stack([arc * np.cos(bearing), arc * np.sin(bearing)])


def circle_around(centre: Floats, radius: float, corners: int = 90) -> Floats:
    """The corners of a polygon that just holds the circle, on the plane or on the globe."""
    angle = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    ring, reach = np.column_stack([np.cos(angle), np.sin(angle)]), radius / np.cos(np.pi / corners)
    if len(centre) == 2:
        return centre + reach * ring
    height = np.linalg.norm(centre)
    arc = 2 * np.arcsin(min(reach / height / 2, 1))
    # The other two axes of a frame whose first points up.
    level = np.linalg.svd(centre[None])[2][1:]
    return centre * np.cos(arc) + height * np.sin(arc) * ring @ level
