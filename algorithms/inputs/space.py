"""A layer's coordinates as metres on the ground, and back."""

from dataclasses import dataclass

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsEllipsoidUtils,
    QgsLineString,
    QgsUnitTypes,
)

from ...core.globe import Ellipsoid
from ...core.types import Floats, InputError
from ..job import Job

_MOST_SCALE_ERROR = 0.005
_POINTS_IN_A_BATCH = 50_000


@dataclass(frozen=True)
class Plane:
    """Coordinates that serve as they are, times `scale`."""

    scale: float = 1.0
    unit: str = "m"
    # The span of x after which the map repeats itself.
    wraps_at: float | None = None

    def to_ground(self, xy: Floats) -> Floats:
        return xy * self.scale

    def to_layer(self, coords: Floats) -> Floats:
        return coords / self.scale


@dataclass(frozen=True)
class Globe:
    """Coordinates that are measured on the ellipsoid. A place that is not on it becomes NaN."""

    to_lonlat: QgsCoordinateTransform
    ellipsoid: Ellipsoid
    unit: str = "m"

    def to_ground(self, xy: Floats) -> Floats:
        lonlat = transformed(xy, self.to_lonlat, Qgis.TransformDirection.Forward) * self._degrees
        lonlat[~np.all(np.abs(lonlat) <= (360, 90), axis=1)] = np.nan
        return self.ellipsoid.to_geocentric(lonlat)

    def to_layer(self, coords: Floats) -> Floats:
        lonlat = self.ellipsoid.to_degrees(coords) / self._degrees
        return transformed(lonlat, self.to_lonlat, Qgis.TransformDirection.Reverse)

    @property
    def wraps_at(self) -> float | None:
        """The width of the world, in degrees or a cylindrical projection that is cut at 180 degrees."""
        edges = np.array([[180 - 1e-9, 0], [1e-9 - 180, 0], [180 - 1e-9, 45]]) / self._degrees
        east, west, north_east = transformed(edges, self.to_lonlat, Qgis.TransformDirection.Reverse)[:, 0]
        return float(east - west) if east > 1 and np.allclose([-west, north_east], east) else None

    @property
    def _degrees(self) -> float:
        return 0.9 if 'ANGLEUNIT["grad"' in self.to_lonlat.destinationCrs().toWkt(Qgis.CrsWktVariant.Preferred) else 1


Frame = Plane | Globe


def frame_for(job: Job, crs: QgsCoordinateReferenceSystem, xy: Floats) -> Frame:
    """The plane where it is true to scale over the data, and otherwise the globe."""
    known = xy[np.isfinite(xy).all(axis=1)]
    if job.flag("PLANAR"):
        return Plane(unit="layer units")
    if not crs.isValid():
        if len(known) and np.mean(np.all(np.abs(known) <= (360, 90), axis=1)) > 0.9:
            raise InputError(
                "The layer has no CRS, and its coordinates could be degrees. Assign its CRS (EPSG:4326 for "
                "longitude and latitude), or switch on PLANAR to take them as they are."
            )
        job.log("The layer has no CRS, so distances are in layer units.")
        return Plane(unit="layer units")
    plane = Plane(QgsUnitTypes.fromUnitToUnitFactor(crs.mapUnits(), Qgis.DistanceUnit.Meters))
    geographic = crs if crs.isGeographic() else crs.toGeographicCrs()
    if not geographic.isValid():
        return plane
    axes = QgsEllipsoidUtils.ellipsoidParameters(crs.ellipsoidAcronym())
    ellipsoid = Ellipsoid(axes.semiMajor, axes.semiMinor) if axes.valid else Ellipsoid()
    globe = Globe(QgsCoordinateTransform(crs, geographic, job.context.transformContext()), ellipsoid)
    return globe if crs.isGeographic() or not _true_to_scale(plane, globe, known) else plane


def _true_to_scale(plane: Plane, globe: Globe, xy: Floats) -> bool:
    if not len(xy):
        return True
    lattice = np.stack(np.meshgrid(*np.linspace(xy.min(axis=0), xy.max(axis=0), 5).T), axis=-1).reshape(-1, 2)
    steps = np.array([[1, 0], [0, 1], [0.6, 0.8], [0.6, -0.8]]) / plane.scale
    moved = globe.to_ground((lattice + steps[:, None]).reshape(-1, 2)).reshape(len(steps), -1, 3)
    metres = np.linalg.norm(moved - globe.to_ground(lattice), axis=2)
    return bool(np.all(np.abs(metres - 1) < _MOST_SCALE_ERROR))


def transformed(xy: Floats, transform: QgsCoordinateTransform, direction: Qgis.TransformDirection) -> Floats:
    """In bulk, as the vertices of a line. One bad point fails its whole batch, which is then halved.

    pyproj would save 0.06 s in a million points, and fails where only QGIS can find PROJ's database, as on some Macs.
    """
    if transform.isShortCircuited() or not transform.isValid() or not len(xy):
        return xy
    if len(xy) <= _POINTS_IN_A_BATCH:
        line = QgsLineString(*xy.T.tolist())
        try:
            line.transform(transform, direction)
            # shapely would refuse a line of one point.
            return np.frombuffer(line.asWkb().data()[-16 * len(xy) :]).reshape(-1, 2)
        except QgsCsException:
            if len(xy) == 1:
                return np.full((1, 2), np.nan)
    return np.concatenate([transformed(half, transform, direction) for half in np.array_split(xy, 2)])
