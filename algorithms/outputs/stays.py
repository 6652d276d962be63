"""Stays as the shared outputs, and the trips between them."""

from functools import partial

import numpy as np
from qgis.core import Qgis

from ...core.clustering import Clustering
from ...core.numerics.rounding import round_number
from ...core.stays.trips import trips_between
from ..inputs.clock import Clock
from ..inputs.points import PointLayer
from ..job import Job, Results
from .charts.peaks import peak_charts
from .charts.stays import stay_charts
from .clustering import Look, group_columns, write_clustering
from .columns import Column
from .lines import lines_through
from .styles import Words, style_lines, style_stays
from .writer import Writer

_CLASS_BOUNDS = (300.0, 900.0, 3600.0, 4 * 3600.0, 12 * 3600.0)


def write_stays(job: Job, writer: Writer, layer: PointLayer, stays: Clustering) -> Results:
    look = Look(
        charts=lambda colours: peak_charts(stays, colours, "Time") if stays.scores else [],
        words=Words("stay", "fixes", "travel"),
        overview=stay_charts,
        style=partial(style_stays, classes=_duration_classes(layer.clock, stays), dated=layer.clock.dated),
    )
    results = write_clustering(job, writer, layer, stays, look)
    if writer.wants("TRIPS"):
        _write_trips(job, writer, layer, stays)
    return results


def _duration_classes(clock: Clock, stays: Clustering) -> dict[float, str]:
    """Familiar lengths of time or, for other scales, multiples of the shortest stay."""
    shortest = stays.settings.min_duration or 120
    familiar = clock.unit is not None and 10 <= shortest < 3600
    bounds = [bound for bound in _CLASS_BOUNDS if bound > shortest]
    bounds = bounds if familiar else [round_number(shortest) * times for times in (2, 5, 20, 100)]
    names = list(map(clock.spell, bounds))
    labels = [f"Under {names[0]}", *map("{} to {}".format, names, names[1:]), f"Over {names[-1]}"]
    return dict(zip(clock.lengths(np.array([0.0, *bounds])).tolist(), labels, strict=True))


def _write_trips(job: Job, writer: Writer, layer: PointLayer, stays: Clustering) -> None:
    trips, clock = trips_between(layer.points, stays.labels, stays.settings.max_gap or np.inf), layer.clock
    start, end = layer.points.time[trips.first], layer.points.time[trips.last]
    columns = [
        Column("TRIP_ID", np.arange(1, len(start) + 1)),
        Column("FROM_STAY", stays.labels[trips.first] + 1),
        Column("TO_STAY", stays.labels[trips.last] + 1),
        Column("START_TIME", clock.stamps(start)),
        Column("END_TIME", clock.stamps(end)),
        Column("DURATION", clock.lengths(end - start)),
        Column("LENGTH", trips.length),
        *group_columns(layer, trips.first),
    ]
    lines = lines_through(layer, trips.rows, trips.trip)
    style, crs = partial(style_lines, dated=clock.dated), layer.table.source.sourceCrs()
    writer.create("TRIPS", lines, Qgis.WkbType.LineString, crs, columns, style, job.progress(0.99, 1))
