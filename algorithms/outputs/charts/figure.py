"""What charts are made of."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ....core.types import NOISE, Floats, Ints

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


def evenly(rows: Ints, most: int) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def short(values: Floats) -> list[float]:
    return [float(f"{value:.5g}") for value in values.tolist()]


def cluster_names(labels: Ints) -> list[str]:
    return ["Noise" if label == NOISE else f"Cluster {label + 1}" for label in labels.tolist()]


def level_line(value: float, label: str) -> dict[str, Any]:
    """A shape for a layout: a dashed line across the chart."""
    line = {"dash": "dash", "width": 1.5, "color": "#d62728"}
    text = {"text": label, "textposition": "start", "yanchor": "bottom", "font": {"color": "#d62728"}}
    return {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": value, "y1": value, "line": line, "label": text}
