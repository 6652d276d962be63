"""A layer of fixes, read for the stay finders."""

from collections.abc import Sequence

from qgis.core import Qgis, QgsWkbTypes

from ...core.stays import Settings
from ...core.stays.mixing import check_is_one_track
from ...core.types import InputError
from ..job import Job
from .points import PointLayer, read_points
from .table import open_source


def check_has_fixes(job: Job) -> None:
    if not job.text("DATETIME_FIELD"):
        raise InputError("Finding the stays in tracks needs their times. Give DATETIME_FIELD.")
    if QgsWkbTypes.geometryType(open_source(job, "INPUT").wkbType()) == Qgis.GeometryType.Line:
        raise InputError(
            "This tool cannot read tracks that are lines: it needs a point for each fix. From a GPX file, load the "
            "track_points. Otherwise run 'Extract vertices' (native:extractvertices) and, if M holds the time, "
            "'Extract M values' (native:extractmvalues)."
        )


def read_tracks(job: Job, *, others: Sequence[str] = ()) -> PointLayer:
    check_has_fixes(job)
    layer = read_points(job, others=others)
    if not layer.groups:
        check_is_one_track(layer.points)
    return layer


def stay_settings(job: Job, layer: PointLayer) -> Settings:
    """The thresholds that were given."""
    window, min_duration, max_gap = (layer.clock.duration(job, name) for name in ("WINDOW", "MIN_DURATION", "MAX_GAP"))
    if layer.clock.unit is None and not (min_duration and max_gap):
        job.log("Blank durations are chosen as if the times were seconds. If they are not, set TIME_UNIT.")
    return Settings(job.positive("DISTANCE"), window, min_duration, max_gap)
