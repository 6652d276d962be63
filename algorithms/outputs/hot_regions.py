"""Hot regions as the shared outputs, with what their visits add up to."""

from dataclasses import replace
from functools import partial

import numpy as np

from ...core.clustering import Clustering
from ...core.evaluate.validity import silhouettes
from ...core.spectral.visits import Visits
from ...core.summary import summarise
from ...core.types import NOISE, Ints
from ..inputs.visits import VisitLayer
from ..job import Job, Results
from .areas import areas_of, square_kilometres
from .charts.hot import hot_charts
from .charts.overview import plan
from .clustering import Look, write_clustering
from .columns import Column
from .flows import write_flows
from .scores import state_scores
from .styles import Words, style_ranks
from .writer import Writer


def write_hot_regions(job: Job, writer: Writer, read: VisitLayer, found: Clustering) -> Results:
    layer, visits = read.layer, read.visits
    by_row = found.at(read.visit)
    middles = layer.frame.to_layer(summarise(layer.points, by_row.labels).middle)
    areas = areas_of(layer, by_row.labels, middles, job.progress(0.65, 0.66), apart=True)
    size = square_kilometres(layer.frame, areas, middles)
    totals = visits.totals(found.labels)
    totals |= {"area_km2": size, "visits_km2": totals["visits"] / size}
    inside = found.labels != NOISE
    shapes = silhouettes(visits.points.coords[inside], found.labels[inside], job.progress(0.66, 0.69))
    look = Look(
        charts=partial(hot_charts, found, visits, shapes),
        words=Words("region", ranked_by="weight" if "weight" in totals else "visits"),
        overview=plan,
        style=partial(style_ranks, count=found.count),
        areas=areas,
        earlier_settings=read.settings,
    )
    by_row = replace(by_row, table={"rank": np.arange(1, found.count + 1)} | totals)
    results = write_clustering(job, writer, layer, by_row, look)
    if writer.wants("FLOWS"):
        write_flows(job, writer, read, found.labels, middles)
    if writer.wants("PROFILES"):
        _write_profiles(job, writer, visits, found.labels)
    return results | state_scores(job, SILHOUETTE=shapes.mean)


def _write_profiles(job: Job, writer: Writer, visits: Visits, labels: Ints) -> None:
    if visits.arrival is None:
        job.warn("PROFILES is empty, since the visits have no dates. Give DATETIME_FIELD.")
    profiles = visits.profiles(labels)
    region, weekday, hour = np.indices(profiles.shape).reshape(3, -1)
    columns = [
        Column(job.raw("FIELD_NAME").strip(), region + 1),
        Column("WEEKDAY", weekday + 1),
        Column("HOUR", np.ma.masked_where(np.full(len(hour), not visits.has_hours), hour)),
        Column("VISITS", profiles.ravel()),
    ]
    writer.table("PROFILES", columns)
