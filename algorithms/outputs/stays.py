"""Stays as the shared outputs, with their places and the trips and gaps between them."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from qgis.core import Qgis

from ...core.clustering import Clustering
from ...core.numerics.rounding import round_number
from ...core.stays.places import Places, summarise_places
from ...core.stays.reasons import MOVING, why_no_stay
from ...core.stays.trips import Ways, trips_and_gaps
from ..inputs.clock import Clock
from ..inputs.points import PointLayer
from ..job import Job, Results
from .charts.peaks import peak_charts
from .charts.stays import stay_charts, track_name
from .clustering import Look, group_columns, write_clustering
from .columns import Column, cluster_ids, point_geometries
from .lines import lines_through
from .styles import Words, style_lines, style_places, style_stays
from .writer import Writer

_CLASS_BOUNDS = (300.0, 900.0, 3600.0, 4 * 3600.0, 12 * 3600.0)


def write_stays(job: Job, writer: Writer, layer: PointLayer, stays: Clustering) -> Results:
    _explain(job, layer, stays)
    ways = cache(partial(trips_and_gaps, layer.points, stays))
    places = cache(lambda: summarise_places(layer.points, stays, layer.times.local()[layer.usable]))
    look = Look(
        charts=lambda colours: peak_charts(stays, colours, "Time") if "rho" in stays.scores else [],
        words=Words("stay", "fixes", "travel"),
        overview=lambda _layer, _labels, summary, _colours: stay_charts(
            layer, summary, stays.table["place_id"], places(), *ways()
        ),
        style=partial(style_stays, classes=_duration_classes(layer.clock, stays), dated=layer.clock.dated),
    )
    durations = {name: layer.clock.lengths(stays.table[name]) for name in ("unseen", "min_duration")}
    results = write_clustering(job, writer, layer, replace(stays, table=stays.table | durations), look)
    if writer.wants("PLACES"):
        _write_places(job, writer, layer, places())
    if writer.wants("TRIPS"):
        _write_ways(job, writer, layer, stays, ways()[0], are_gaps=False)
    if writer.wants("GAPS"):
        _write_ways(job, writer, layer, stays, ways()[1], are_gaps=True)
    return results


def _explain(job: Job, layer: PointLayer, stays: Clustering) -> None:
    for reason, fixes in why_no_stay(layer.points, stays).items():
        tracks = f"The track '{track_name(layer, fixes[0])}'" if layer.groups else "The track"
        others = f" The same holds for {len(fixes) - 1:,} more." * (len(fixes) > 1)
        is_usual = reason == MOVING and stays.count
        (job.log if is_usual else job.warn)(f"{tracks} has no stay: {reason}.{others}")
    if stays.count and np.ptp(distance := stays.table["distance"]):
        spread = f"from {distance.min():g} to {distance.max():g} {layer.frame.unit}"
        job.log(f"Each track has its own distance, {spread}. The values below are those of the median track.")


def _duration_classes(clock: Clock, stays: Clustering) -> dict[float, str]:
    """Familiar lengths of time or, for other scales, multiples of the shortest stay."""
    shortest = stays.settings.min_duration or 120
    familiar = clock.unit is not None and 10 <= shortest < 3600
    bounds = [bound for bound in _CLASS_BOUNDS if bound > shortest]
    bounds = bounds if familiar else [round_number(shortest) * times for times in (2, 5, 20, 100)]
    names = list(map(clock.spell, bounds))
    labels = [f"Under {names[0]}", *map("{} to {}".format, names, names[1:]), f"Over {names[-1]}"]
    return dict(zip(clock.lengths(np.array([0.0, *bounds])).tolist(), labels, strict=True))


def _write_places(job: Job, writer: Writer, layer: PointLayer, places: Places) -> None:
    clock = layer.clock
    has_nights = clock.dated and not clock.dates_only
    if has_nights and not clock.zone:
        job.log("Night is from 22:00 to 06:00 as the times are written. If they are not local, give TIME_ZONE.")
    time_spent = clock.lengths(places.time_spent)
    columns = [
        Column("PLACE_ID", np.arange(1, len(time_spent) + 1)),
        Column("RANK", places.rank + 1),
        Column("VISITS", places.visits),
        Column("TIME_SPENT", time_spent),
        Column("VISITORS", places.visitors),
        Column("FIRST_VISIT", clock.stamps(places.first_visit)),
        Column("LAST_VISIT", clock.stamps(places.last_visit)),
        Column("NIGHT_SHARE", places.night_share * (1 if has_nights else np.nan)),
        *group_columns(layer, places.regular),
    ]
    points, crs = point_geometries(layer.frame.to_layer(places.middle)), layer.table.source.sourceCrs()
    style = partial(style_places, longest=float(time_spent.max(initial=0)))
    writer.create("PLACES", points, Qgis.WkbType.Point, crs, columns, style, job.progress(0.98, 0.99))


def _write_ways(job: Job, writer: Writer, layer: PointLayer, stays: Clustering, ways: Ways, *, are_gaps: bool) -> None:
    clock, kind = layer.clock, "GAP" if are_gaps else "TRIP"
    duration = clock.lengths(ways.duration)
    speed = Column("SPEED", ways.length / np.where(duration > 0, duration, np.nan))
    columns = [
        Column(f"{kind}_ID", np.arange(1, len(duration) + 1)),
        Column("FROM_STAY", cluster_ids(stays.labels[ways.first])),
        Column("TO_STAY", cluster_ids(stays.labels[ways.last])),
        Column("START_TIME", clock.stamps(layer.points.time[ways.first])),
        Column("END_TIME", clock.stamps(layer.points.time[ways.last])),
        Column("DURATION", duration),
        Column("LENGTH", ways.length),
        *([] if are_gaps else [speed]),
        *group_columns(layer, ways.first),
    ]
    lines, crs = lines_through(layer, ways.rows, ways.way), layer.table.source.sourceCrs()
    style = partial(style_lines, dated=clock.dated, dashed=are_gaps)
    writer.create(f"{kind}S", lines, Qgis.WkbType.LineString, crs, columns, style, job.progress(0.99, 1))
