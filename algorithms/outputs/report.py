"""One HTML file that works offline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime

from ...core.numerics.rounding import round_duration
from ..base import RESOURCES
from ..inputs.clock import DAY, Clock
from ..inputs.points import PointLayer
from ..job import Job
from ..parameters import label_of
from .charts.figure import Chart
from .columns import Column
from .settings import Setting
from .styles import Legend

_ROWS_IN_THE_TABLE = 200
_NOT_OF_FIXED_REGIONS = ("CLUSTER_SIZE", "START_TIME", "END_TIME", "DURATION")
_HEADINGS = {
    "CLUSTER_SIZE": "Size",
    "START_TIME": "Start",
    "END_TIME": "End",
    "DURATION": "Duration",
    "RADIUS": "Radius",
    "PEAK_VALUE": "Peak",
    "PEAK_TIME": "Time of peak",
    "NUM_BEFORE": "Before",
    "NUM_AFTER": "After",
    "OBSERVED": "Events",
    "EXPECTED": "Expected",
    "RELATIVE_RISK": "Relative risk",
    "LLR": "LLR",
    "P_VALUE": "p-value",
    "RECURRENCE": "By chance, once in",
    "TREND": "Trend",
    "GENERATIONS": "Generations",
    "STAY_ORDER": "Turn",
    "PLACE_ID": "Place",
    "UNSEEN": "Unseen",
    "NUM_SITES": "Sites",
    "MAX_SITES": "Most sites at once",
    "MAX_TIME": "Time of that",
    "VISITS": "Visits",
    "WEIGHT": "Weight",
    "TIME_SPENT": "Time spent",
    "VISITORS": "Visitors",
    "BUSIEST_HOUR": "Busiest hour",
    "VISITS_KM2": "Visits per km²",
    "MEAN": "Mean",
    "STD_DEV": "Standard deviation",
}


@dataclass(frozen=True)
class Subject:
    """What was clustered. `sentences` say what sets each of the first clusters apart."""

    name: str
    clock: Clock
    unit: str
    noise: int
    unusable: int
    sentences: list[str]

    @classmethod
    def of(cls, layer: PointLayer, noise: int, sentences: list[str]) -> "Subject":
        unusable = len(layer.table) - len(layer.points)
        return cls(layer.table.source.sourceName(), layer.clock, layer.frame.unit, noise, unusable, sentences)


def render_report(
    job: Job,
    subject: Subject,
    legend: Legend,
    by_cluster: list[Column],
    settings: list[Setting],
    charts: list[Chart],
    findings: Sequence[str] = (),
) -> str:
    is_ranked = bool(legend.words.ranked_by)
    largest = np.argsort(-legend.sizes * (not is_ranked), kind="stable")[:_ROWS_IN_THE_TABLE]
    if is_ranked and all(column.name != "MAX_SITES" for column in by_cluster):
        by_cluster = [column for column in by_cluster if column.name not in _NOT_OF_FIXED_REGIONS]
    columns = [column for column in by_cluster[1:] if _heading(column)]
    columns = [column for column in columns if any(value is not None for value in column.python_values(largest))]
    cells = [[_cell(subject, column, value) for value in column.python_values(largest)] for column in columns]
    return _template().render(
        title=job.tool.displayName(),
        layer=subject.name,
        clusters=len(legend.sizes),
        clustered=int(legend.sizes.sum()),
        noise=subject.noise,
        words=legend.words,
        has_times=subject.clock.known,
        unusable=subject.unusable,
        sentences=list(zip(legend.colours, subject.sentences, strict=False)),
        findings=findings,
        warnings=job.warnings,
        headings=list(map(_heading, columns)),
        rows=[(index + 1, legend.colours[index], row) for index, *row in zip(largest, *cells, strict=True)],
        settings=_given(job, settings) + [setting for setting in settings if setting.value is not None],
        charts=charts,
        plotly=_plotly_script() if charts else "",
    )


@cache
def _template() -> Any:
    from jinja2 import Environment, FileSystemLoader

    return Environment(loader=FileSystemLoader(RESOURCES), autoescape=True).get_template("report.html")


def _plotly_script() -> str:
    """The zip carries it. A checkout has none, and borrows the one that the zip would be given."""
    carried = RESOURCES / "plotly/plotly.min.js"
    script = carried if carried.exists() else files("plotly") / "package_data" / "plotly.min.js"
    return script.read_text(encoding="utf-8")


def _given(job: Job, stated: list[Setting]) -> list[Setting]:
    """The other parameters that were set. Layers are left out, since their addresses may hold passwords."""
    given, known = [], {setting.name for setting in stated}
    for parameter in job.tool.parameterDefinitions():
        name, kind = parameter.name(), parameter.type()
        value = job.flag(name) if kind == "boolean" else job.raw(name)
        if (
            name in known
            or kind in ("source", "raster")
            or parameter.isDestination()
            or value in (None, parameter.defaultValue())
        ):
            continue
        value = ("yes" if value else "no") if kind == "boolean" else value
        texts = job.texts(name) if kind == "field" or isinstance(value, list) else [value]
        if text := ", ".join(map(str, texts)):
            given.append(Setting(name, label_of(parameter), value, text, automatic=False))
    return given


def _heading(column: Column) -> str | None:
    """None for a column that the table leaves out."""
    if column.name.startswith("MEAN_"):
        return f"Mean {column.name.removeprefix('MEAN_').lower()}"
    return column.name if column.like else _HEADINGS.get(column.name)


def _cell(subject: Subject, column: Column, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, QDateTime):
        if subject.clock.zone and not column.like:
            value = value.toTimeZone(subject.clock.zone.in_qt())
        return value.toString("yyyy-MM-dd" if subject.clock.dates_only else "yyyy-MM-dd HH:mm")
    if isinstance(value, QDate | QTime):
        return value.toString(Qt.DateFormat.ISODate)
    if column.like or isinstance(value, str):
        return str(value)
    if column.name in ("DURATION", "TIME_SPENT", "UNSEEN") and subject.clock.dated:
        return subject.clock.spell(round_duration(value))
    if column.name == "RECURRENCE" and subject.clock.dated:
        return subject.clock.spell(round_duration(value * DAY))
    if column.name == "RADIUS" and subject.unit == "m":
        return f"{value / 1000:,.1f} km" if value >= 1000 else f"{value:.3g} m"
    return f"{value if isinstance(value, int) or column.name == 'PEAK_VALUE' else float(f'{value:.4g}'):,.10g}"
