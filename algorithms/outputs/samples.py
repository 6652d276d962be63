"""Simulated data as layers."""

from functools import partial

import numpy as np
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ...core.points import Points
from ...core.summary import summarise
from ...core.types import Floats, Ints
from ..inputs.clock import Clock
from ..job import Job
from .colours import colour_clusters
from .columns import Column, cluster_ids, point_geometries
from .styles import Legend, style_rows
from .writer import Writer

# In the open Atlantic, where no one will take them for real events.
_CRS, _MIDDLE = "EPSG:32624", (500_000, 3_500_000)
_START = np.datetime64("2020-01-01", "s").astype(float)


def write_sample(job: Job, writer: Writer, xy: Floats, time: Floats, labels: Ints, **more: np.ndarray) -> None:
    xy = xy - np.round(np.median(xy, axis=0), -3) + _MIDDLE
    summary = summarise(Points.of(xy, time), labels)
    columns = [
        Column("time", Clock().stamps(_START + time)),
        *(Column(name, values) for name, values in more.items()),
        Column("label", cluster_ids(labels)),
    ]
    style = partial(style_rows, legend=Legend("label", colour_clusters(summary), summary.size), time="time")
    crs = QgsCoordinateReferenceSystem(_CRS)
    writer.create("OUTPUT", point_geometries(xy), Qgis.WkbType.Point, crs, columns, style, job.progress(0.1, 1))
