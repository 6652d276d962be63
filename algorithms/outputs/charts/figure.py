"""What charts are made of."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....core.types import NOISE, Floats, Ints
from ...inputs.clock import Clock

IN_A_SCATTER = 2000
INK = "#56606b"

Trace = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    traces: list[Trace]
    layout: dict[str, Any]
    wide: bool = False


def axis(title: str, **options: Any) -> dict[str, Any]:
    ticks = {"dtick": 1} if options.get("type") == "log" else {}
    return {"title": {"text": title}, "gridcolor": "#e6e9ec", "zeroline": False, "automargin": True} | ticks | options


def scatter(name: str, x: Floats, y: Floats, **options: Any) -> Trace:
    return {"type": "scatter", "mode": "markers", "name": name, "x": short(x), "y": short(y)} | options


def line(name: str, x: Iterable[Any], y: Iterable[Any], colour: str) -> Trace:
    return {"type": "scatter", "mode": "lines", "name": name, "x": list(x), "y": list(y), "line": {"color": colour}}


def evenly(rows: Ints, most: int) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def short(values: Floats) -> list[float]:
    return [float(f"{value:.5g}") for value in values.tolist()]


def cluster_names(labels: Ints, word: str = "Cluster") -> list[str]:
    return ["Noise" if label == NOISE else f"{word} {label + 1}" for label in labels.tolist()]


def stamps(clock: Clock, time: Floats) -> list[Any]:
    """Times as plotly takes them."""
    return (np.datetime_as_string(clock.local_stamps(time)) if clock.dated else clock.stamps(time)).tolist()


def by_count(title: str, caption: str, counts: Ints, values: Floats, name: str, used: int) -> Chart:
    """A score against the number of clusters."""
    is_used = counts == used
    marker = {"color": np.where(is_used, "#d62728", INK).tolist(), "size": np.where(is_used, 11, 6).tolist()}
    trace = line("", counts.tolist(), short(values), INK) | {"mode": "lines+markers", "marker": marker}
    return Chart(title, f"{caption} Red is the count used.", [trace], {"xaxis": axis("Count"), "yaxis": axis(name)})


def level_line(value: float, label: str) -> dict[str, Any]:
    """A shape for a layout: a dashed line across the chart."""
    dashed = {"dash": "dash", "width": 1.5, "color": "#d62728"}
    text = {"text": label, "textposition": "start", "yanchor": "bottom", "font": {"color": "#d62728"}}
    return {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": value, "y1": value, "line": dashed, "label": text}
