"""The layer of ST-DBSCAN and ST-OPTICS, whose points may have a height and an attribute."""

from dataclasses import replace

from ..job import Job
from .points import PointLayer, read_points


def read_with_attribute(job: Job) -> PointLayer:
    layer = read_points(job, numbers=["PEAK_FIELD", "ATTRIBUTE_FIELD"], needed="ATTRIBUTE_FIELD")
    points = replace(layer.points, height=layer.numbers.get("USE_Z"), attribute=layer.numbers.get("ATTRIBUTE_FIELD"))
    return replace(layer, points=points)
