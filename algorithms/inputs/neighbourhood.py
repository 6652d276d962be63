"""The parameters of `parameters.neighbourhood`, read for ST-DBSCAN and ST-OPTICS."""

from typing import Any

from ...core.dbscan import Thresholds
from ...core.types import InputError
from ..job import Job
from .points import PointLayer, read_points


def read_neighbourhood(job: Job) -> tuple[PointLayer, Thresholds, dict[str, Any]]:
    """The layer, the thresholds that were given, and the optional axes by their names in the core."""
    tolerance = job.number("ATTRIBUTE_TOLERANCE")
    if tolerance is not None and not job.text("ATTRIBUTE_FIELD"):
        raise InputError("ATTRIBUTE_TOLERANCE needs a field to compare. Give ATTRIBUTE_FIELD too.")
    layer = read_points(job, numbers=["PEAK_FIELD", "ATTRIBUTE_FIELD"], needed="ATTRIBUTE_FIELD")
    given = Thresholds(
        job.positive("DISTANCE"), layer.clock.duration(job, "WINDOW"), job.integer("MIN_SIZE"), tolerance
    )
    return layer, given, {"height": layer.numbers.get("USE_Z"), "attribute": layer.numbers.get("ATTRIBUTE_FIELD")}
