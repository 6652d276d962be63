"""Visits for the hot-region tools: a layer of stays as it is, or the stays in a layer of tracks."""

from dataclasses import dataclass, replace

import numpy as np

from ...core.points import Points
from ...core.settings.stays import StayLimits, StayPointSettings
from ...core.spectral.visits import Visits
from ...core.stays import stay_points
from ...core.types import Ints
from ..job import Job, is_null
from .groups import group_keys
from .points import PointLayer, read_points
from .table import open_source
from .tracks import check_is_unmixed, stay_settings, with_times_of_fixes

# As the stay finders write them.
_USUAL_FIELDS = {"DATETIME_FIELD": "START_TIME", "DURATION_FIELD": "DURATION"}


@dataclass(frozen=True)
class VisitLayer:
    """`visit` is the visit that each of the layer's points is in, or -1. `settings` are those that found the stays."""

    layer: PointLayer
    visits: Visits
    visit: Ints
    settings: StayLimits


def read_visits(job: Job) -> VisitLayer:
    are_tracks = job.text("INPUT_KIND") == "tracks"
    job = with_times_of_fixes(job) if are_tracks else _with_usual_fields(job)
    layer = read_points(job, numbers=["WEIGHT_FIELD", "DURATION_FIELD"], others=["VISITOR_FIELD"], as_tracks=are_tracks)
    points, visitor, arrival = replace(layer.points, weight=layer.numbers.get("WEIGHT_FIELD")), None, None
    if column := layer.others.get("VISITOR_FIELD"):
        keys, which = group_keys(job, column)
        visitor = np.where(np.array(keys, object)[which] != "", which, -1)[layer.usable]
    if layer.clock.dated and not layer.clock.dates_only:
        arrival = layer.times.local()[layer.usable]
    if not are_tracks:
        visits = Visits(points, layer.numbers.get("DURATION_FIELD"), visitor, arrival)
        return VisitLayer(layer, visits, np.arange(len(points)), StayLimits())

    track = points.group * (len(layer.table) + 2) + (0 if visitor is None else visitor)
    fixes = Points.of(points.coords, points.time, track)
    if visitor is None and not layer.groups:
        check_is_unmixed(fixes, layer.times, "VISITOR_FIELD")
    given = StayPointSettings(**stay_settings(job, StayLimits, layer).changed())
    stays = stay_points(fixes, given, progress=job.progress(0.2, 0.25))
    job.log(f"The tracks have {stays.count:,} stays.")
    visits = Visits.of_stays(Visits(points, None, visitor, arrival), stays)
    visits = replace(visits, duration=layer.clock.lengths(np.asarray(visits.duration)))
    return VisitLayer(layer, visits, stays.labels, stays.settings)


def _with_usual_fields(job: Job) -> Job:
    source = open_source(job, "INPUT")
    first = next(source.getFeatures(), None)
    usual = {
        key: name for key, name in _USUAL_FIELDS.items() if job.raw(key) is None and name in source.fields().names()
    }
    usual = {key: name for key, name in usual.items() if first and not is_null(first[name])}
    if job.texts("DATE_FIELDS"):
        usual.pop("DATETIME_FIELD", None)
    for key, name in usual.items():
        job.log(f"{key} is taken to be {name}.")
    return replace(job, parameters=job.parameters | usual)
