"""Visits for the hot-region tools: a layer of stays as it is, or the stays in a layer of tracks."""

from dataclasses import dataclass, replace

import numpy as np
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsCoordinateTransform

from ...core.points import Points
from ...core.settings.stays import StayLimits, StayPointSettings
from ...core.spectral.visits import Visits
from ...core.stays import stay_points
from ...core.types import Floats, InputError, Ints
from ..job import Job, is_null
from .coordinates import WGS84, destination_fields, is_longitude
from .groups import group_keys
from .points import PointLayer, read_points
from .space import transformed
from .table import open_source
from .tracks import check_is_unmixed, stay_settings, with_times_of_fixes

# As the stay finders write them.
_USUAL_FIELDS = {"DATETIME_FIELD": "START_TIME", "DURATION_FIELD": "DURATION"}
_DESTINATION = ("TO_X_FIELD", "TO_Y_FIELD")


@dataclass(frozen=True)
class VisitLayer:
    """`visit` is the visit that each of the layer's points is in, or -1. `settings` are those that found the stays."""

    layer: PointLayer
    visits: Visits
    visit: Ints
    settings: StayLimits
    destinations: Floats | None


def read_visits(job: Job, *, with_destinations: bool) -> VisitLayer:
    are_tracks = job.text("INPUT_KIND") == "tracks"
    job = with_times_of_fixes(job) if are_tracks else _with_usual_fields(job, with_destinations)
    numbers = ["WEIGHT_FIELD", "DURATION_FIELD", *(() if are_tracks else _DESTINATION)]
    layer = read_points(job, numbers=numbers, others=["VISITOR_FIELD"], as_tracks=are_tracks)
    visitor = None
    if column := layer.others.get("VISITOR_FIELD"):
        keys, which = group_keys(job, column)
        visitor = np.where(np.array(keys, object)[which] != "", which, -1)[layer.usable]
    points = replace(layer.points, weight=layer.numbers.get("WEIGHT_FIELD"), visitor=visitor)
    arrival = layer.times.local()[layer.usable] if layer.clock.dated else None
    visits = Visits(points, layer.numbers.get("DURATION_FIELD"), arrival, has_hours=not layer.clock.dates_only)
    if not are_tracks:
        return VisitLayer(layer, visits, np.arange(len(points)), StayLimits(), _destinations(job, layer))

    track = points.group * (len(layer.table) + 2) + (0 if visitor is None else visitor)
    fixes = Points.of(points.coords, points.time, track)
    if visitor is None and not layer.groups:
        check_is_unmixed(fixes, layer.times, "VISITOR_FIELD")
    given = StayPointSettings(**stay_settings(job, StayLimits, layer).changed())
    stays = stay_points(fixes, given, progress=job.progress(0.2, 0.25))
    job.log(f"The tracks have {stays.count:,} stays.")
    visits = visits.at_stays(stays)
    visits = replace(visits, duration=layer.clock.lengths(np.asarray(visits.duration)))
    return VisitLayer(layer, visits, stays.labels, stays.settings, None)


def _destinations(job: Job, layer: PointLayer) -> Floats | None:
    """On the ground. They are in the layer's CRS, unless they are named as degrees and that is a projection."""
    axes = [layer.numbers[key] for key in _DESTINATION if key in layer.numbers]
    if len(axes) == 1:
        raise InputError("Give both TO_X_FIELD and TO_Y_FIELD, or neither.")
    if not axes:
        return None
    xy, crs = np.column_stack(axes), layer.table.source.sourceCrs()
    is_known = np.isfinite(xy).all(axis=1)
    xy = xy[is_known]
    if is_longitude(job.text("TO_X_FIELD") or "") and not crs.isGeographic():
        from_degrees = QgsCoordinateTransform(QgsCoordinateReferenceSystem(WGS84), crs, job.context.transformContext())
        xy = transformed(xy, from_degrees, Qgis.TransformDirection.Forward)
    destinations = np.full(layer.points.coords.shape, np.nan)
    destinations[is_known] = layer.frame.to_ground(xy)
    return destinations


def _with_usual_fields(job: Job, with_destinations: bool) -> Job:
    source = open_source(job, "INPUT")
    first = next(source.getFeatures(), None)
    usual = {
        key: name for key, name in _USUAL_FIELDS.items() if job.raw(key) is None and name in source.fields().names()
    }
    usual = {key: name for key, name in usual.items() if first and not is_null(first[name])}
    if job.texts("DATE_FIELDS"):
        usual.pop("DATETIME_FIELD", None)
    if with_destinations and not any(map(job.text, _DESTINATION)):
        usual |= zip(_DESTINATION, destination_fields(source.fields().names()) or (), strict=False)
    for key, name in usual.items():
        job.log(f"{key} is taken to be {name}.")
    return replace(job, parameters=job.parameters | usual)
