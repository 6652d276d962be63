"""The report's charts, as plotly figures. Each draws a bounded sample, so a report's size has a ceiling."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.extent import main_range
from ...core.globe import flatten
from ...core.points import starts_run
from ...core.types import NOISE, Bools, Floats, Ints
from ..inputs.points import PointLayer
from .colours import NOISE_COLOUR

_IN_THE_CUBE, _IN_A_SCATTER = 12_000, 2000
_TIME_BINS, _NAMED_IN_THE_TIMELINE = 120, 12
_HOVER = "%{text}<br>%{z}<extra></extra>"
_OTHERS_COLOUR = "#56606b"

Trace = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    traces: list[Trace]
    layout: dict[str, Any]
    wide: bool = False


def space_and_time(layer: PointLayer, labels: Ints, colours: list[str]) -> list[Chart]:
    """The charts that every clustering of points has."""
    return [_cube(layer, labels, colours), _timeline(layer, labels, colours)] if len(labels) else []


def density_peaks(rho: Floats, delta: Floats, is_centre: Bools, labels: Ints, colours: list[str]) -> list[Chart]:
    """The decision graph and the sorted gammas."""
    gamma = rho * delta
    by_gamma = np.argsort(-gamma, kind="stable")
    centres = by_gamma[is_centre[by_gamma]][:_IN_A_SCATTER]
    others = by_gamma[~is_centre[by_gamma]]
    others = np.append(others[: _IN_A_SCATTER // 2], _evenly(others[_IN_A_SCATTER // 2 :], _IN_A_SCATTER // 2))
    place = np.argsort(by_gamma) + 1.0

    def traces(x: Floats, y: Floats) -> list[Trace]:
        marker = {"size": 9, "symbol": "diamond", "color": [colours[label] for label in labels[centres]]}
        return [
            _scatter("Other points", x[others], y[others], marker={"size": 4, "color": NOISE_COLOUR}),
            _scatter("Centres", x[centres], y[centres], marker=marker, text=_names(labels[centres])),
        ]

    return [
        Chart(
            "Decision graph",
            "A centre (diamond) is dense, and far from anything denser. MIN_RHO and MIN_DELTA pick centres by hand.",
            traces(rho, delta),
            {"xaxis": axis("Density (rho)"), "yaxis": axis("Distance to a denser point (delta)", type="log")},
        ),
        Chart(
            "Sorted gamma",
            "Gamma is rho times delta. CLUSTER_COUNT or MIN_GAMMA sets how many centres there are.",
            traces(place, gamma),
            {"xaxis": axis("Rank", type="log"), "yaxis": axis("Gamma", type="log")},
        ),
    ]


def axis(title: str, **options: Any) -> dict[str, Any]:
    ticks = {"dtick": 1} if options.get("type") == "log" else {}
    return {"title": {"text": title}, "gridcolor": "#e6e9ec", "zeroline": False, "automargin": True} | ticks | options


def _scatter(name: str, x: Floats, y: Floats, **options: Any) -> Trace:
    return {"type": "scatter", "mode": "markers", "name": name, "x": _short(x), "y": _short(y)} | options


def _cube(layer: PointLayer, labels: Ints, colours: list[str]) -> Chart:
    # Every cluster gets its first point in, however small its share.
    by_label = np.argsort(labels, kind="stable")
    rows = np.union1d(_evenly(by_label, _IN_THE_CUBE), _evenly(by_label[starts_run(labels[by_label])], _IN_A_SCATTER))
    xy, time = flatten(layer.points.coords[rows]), layer.points.time[rows]
    # One mistyped year or coordinate would flatten the rest.
    shown = np.all([np.clip(values, *main_range(values)) == values for values in (*xy.T, time)], axis=0)
    shown |= (labels[rows] != NOISE) | (not shown.any())
    rows, xy, time, unit = rows[shown], xy[shown] - np.median(xy, axis=0), time[shown], layer.frame.unit
    if unit == "m" and np.ptp(xy, axis=0).max() > 5000:
        xy, unit = xy / 1000, "km"
    shade = np.array([*colours, NOISE_COLOUR])[labels[rows]]
    traces = []
    for colour in np.unique(shade).tolist():
        some = shade == colour
        marker = {"color": colour} | ({"size": 1.3, "opacity": 0.5} if colour == NOISE_COLOUR else {"size": 2.2})
        more = {"type": "scatter3d", "z": _times(layer, time[some]), "text": _names(labels[rows][some])}
        traces.append(_scatter("", xy[some, 0], xy[some, 1], marker=marker, hovertemplate=_HOVER, **more))
    width, depth = np.maximum(np.ptp(xy, axis=0) / (np.ptp(xy, axis=0).max() or 1), 0.3)
    scene = {
        "xaxis": axis(f"East ({unit})"),
        "yaxis": axis(f"North ({unit})"),
        "zaxis": axis("" if layer.clock.dated else "Time"),
        "aspectratio": {"x": width, "y": depth, "z": 0.85},
        "camera": {"eye": {"x": 0.75, "y": -1.5, "z": 0.55}, "center": {"z": -0.1}},
    }
    share = f" It shows {len(rows):,} of the {len(labels):,} points." if len(rows) < len(labels) else ""
    layout = {"scene": scene, "height": 600, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
    return Chart(
        "Space-time cube", f"Time runs upwards, and noise is grey. Drag to turn it.{share}", traces, layout, True
    )


def _timeline(layer: PointLayer, labels: Ints, colours: list[str]) -> Chart:
    time = layer.points.time
    low, high = main_range(time)
    clustered = time[labels != NOISE]
    edges = np.histogram_bin_edges([], _TIME_BINS, (clustered.min(initial=low), clustered.max(initial=high)))
    middles = _times(layer, (edges[:-1] + edges[1:]) / 2)
    named = np.sort(np.argsort(-np.bincount(labels + 1)[1:], kind="stable")[:_NAMED_IN_THE_TIMELINE])
    stacks = [
        ("Noise", NOISE_COLOUR, labels == NOISE),
        ("Smaller clusters", _OTHERS_COLOUR, (labels != NOISE) & ~np.isin(labels, named)),
        *((f"Cluster {label + 1}", colours[label], labels == label) for label in named),
    ]
    traces = [
        {"type": "bar", "name": name, "marker": {"color": colour}, "x": middles}
        | {"y": np.histogram(time[rows], edges)[0].tolist()}
        for name, colour, rows in stacks
        if rows.any()
    ]
    layout = {
        "barmode": "stack",
        "bargap": 0,
        "showlegend": True,
        "legend": {"y": 0.9},
        "xaxis": axis(""),
        "yaxis": axis("Points"),
    }
    return Chart("Timeline", "Points over time. Click an entry in the legend to hide it.", traces, layout, True)


def _evenly(rows: Ints, most: int) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(int)]


def _short(values: Floats) -> list[float]:
    return [float(f"{value:.5g}") for value in values.tolist()]


def _times(layer: PointLayer, time: Floats) -> list[Any]:
    stamps = layer.clock.stamps(time)
    return (np.datetime_as_string(stamps) if layer.clock.dated else stamps).tolist()


def _names(labels: Ints) -> list[str]:
    return ["Noise" if label == NOISE else f"Cluster {label + 1}" for label in labels.tolist()]
