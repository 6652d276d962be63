"""Simulated data as layers."""

from functools import partial

import numpy as np
import shapely
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ...core.points import Points
from ...core.simulate.sensors import SensorGrid
from ...core.summary import summarise
from ...core.types import NOISE, Floats, Ints
from ..inputs.clock import Clock
from ..job import Job
from .colours import colour_clusters
from .columns import Column, cluster_ids, point_geometries, wkb_geometries
from .styles import Legend, style_lines, style_rows
from .writer import Writer

# In the open Atlantic, where no one will take them for real events.
_CRS, _MIDDLE = "EPSG:32624", (500_000, 3_500_000)
_START = np.datetime64("2020-01-01", "s").astype(float)


def write_sample(job: Job, writer: Writer, xy: Floats, time: Floats, labels: Ints, **more: np.ndarray) -> None:
    _write(job, writer, xy, labels, {"time": Clock().stamps(_START + time), **more})


def write_sensors(job: Job, writer: Writer, grid: SensorGrid) -> None:
    series = {f"minute_{minute:03}": values for minute, values in enumerate(grid.series.T)}
    _write(job, writer, grid.xy, grid.labels, {"site": np.arange(1, len(grid.xy) + 1), **series})
    if writer.wants("STREETS"):
        lines = wkb_geometries(shapely.to_wkb(shapely.linestrings(_placed(grid.xy)[grid.links.T])))
        columns, crs = [Column("street", np.arange(1, grid.links.shape[1] + 1))], QgsCoordinateReferenceSystem(_CRS)
        writer.create("STREETS", lines, Qgis.WkbType.LineString, crs, columns, style_lines, job.progress(1, 1))


def _placed(xy: Floats) -> Floats:
    return xy - np.round(np.median(xy, axis=0), -3) + _MIDDLE


def _write(job: Job, writer: Writer, xy: Floats, labels: Ints, fields: dict[str, np.ndarray]) -> None:
    # A small sample may have no row of some cluster.
    labels = np.unique(np.append(labels, NOISE), return_inverse=True)[1][:-1] - 1
    summary = summarise(Points.of(xy), labels)
    columns = [*(Column(name, values) for name, values in fields.items()), Column("label", cluster_ids(labels))]
    style = partial(style_rows, legend=Legend("label", colour_clusters(summary), summary.size), time="time")
    points, crs = point_geometries(_placed(xy)), QgsCoordinateReferenceSystem(_CRS)
    writer.create("OUTPUT", points, Qgis.WkbType.Point, crs, columns, style, job.progress(0.3, 1))
