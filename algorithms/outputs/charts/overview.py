"""Clusters in space and in time."""

from dataclasses import replace

import numpy as np

from ....core.globe import flatten
from ....core.numerics.extent import main_range
from ....core.numerics.runs import starts_run
from ....core.summary import Summary
from ....core.types import NOISE, Ints
from ...inputs.clock import NO_CLOCK
from ...inputs.points import PointLayer
from ...inputs.times import Times
from ..colours import NOISE_COLOUR
from .figure import IN_A_SCATTER, INK, Chart, axis, cluster_names, evenly, scatter, stamps

_IN_THE_CUBE = 12_000
_TIME_BINS, _NAMED_IN_THE_TIMELINE = 120, 12


def space_and_time(layer: PointLayer, labels: Ints, _summary: Summary, colours: list[str]) -> list[Chart]:
    return [_cube_or_plan(layer, labels, colours), *([_timeline(layer, labels, colours)] if layer.clock.known else [])]


def plan(layer: PointLayer, labels: Ints, _summary: Summary, colours: list[str]) -> list[Chart]:
    return [_cube_or_plan(replace(layer, times=Times(layer.points.time, NO_CLOCK)), labels, colours)]


def _cube_or_plan(layer: PointLayer, labels: Ints, colours: list[str]) -> Chart:
    """A space-time cube or, with no time, a plan."""
    # Every cluster gets its first point in, however small its share.
    by_label = np.argsort(labels, kind="stable")
    rows = np.union1d(evenly(by_label, _IN_THE_CUBE), evenly(by_label[starts_run(labels[by_label])], IN_A_SCATTER))
    xy, time = flatten(layer.points.coords[rows]), layer.points.time[rows]
    # One mistyped year or coordinate would flatten the rest.
    shown = np.all([np.clip(values, *main_range(values)) == values for values in (*xy.T, time)], axis=0)
    shown |= (labels[rows] != NOISE) | (not shown.any())
    rows, xy, time, unit = rows[shown], xy[shown] - np.median(xy, axis=0), time[shown], layer.frame.unit
    if unit == "m" and np.ptp(xy, axis=0).max() > 5000:
        xy, unit = xy / 1000, "km"
    shade, traces = np.array([*colours, NOISE_COLOUR])[labels[rows]], []
    for colour in sorted(set(shade.tolist()), key=lambda colour: (colour != NOISE_COLOUR, colour)):
        some, scale = shade == colour, 1 if layer.clock.known else 2 + 2 * (len(rows) < 500)
        marker = {"color": colour, "size": 2.2 * scale}
        marker |= {"size": 1.3 * scale, "opacity": 0.5} if colour == NOISE_COLOUR else {}
        trace = scatter("", *xy[some].T, marker=marker, text=cluster_names(labels[rows][some]), hoverinfo="text+z")
        if layer.clock.known:
            trace |= {"type": "scatter3d", "z": stamps(layer.clock, time[some])}
        traces.append(trace)
    share = f" It shows {len(rows):,} of the {len(labels):,} points." if len(rows) < len(labels) else ""
    axes = {"xaxis": axis(f"East ({unit})"), "yaxis": axis(f"North ({unit})")}
    if not layer.clock.known:
        axes["yaxis"]["scaleanchor"] = "x"
        if len(inside := xy[labels[rows] != NOISE]) and (margin := np.ptp(inside, axis=0).max() / 8):
            for each, low, high in zip(axes.values(), inside.min(axis=0), inside.max(axis=0), strict=True):
                each["range"] = [low - margin, high + margin]
        grey = "Noise is grey. " if np.any(labels == NOISE) else ""
        caption = f"{grey}Drag to zoom in, and double-click to see all.{share}"
        return Chart("Plan", caption, traces, axes | {"height": 600}, True)
    width, depth = np.maximum(np.ptp(xy, axis=0) / (np.ptp(xy, axis=0).max() or 1), 0.3)
    scene = axes | {
        "zaxis": axis("" if layer.clock.dated else "Time"),
        "aspectratio": {"x": width, "y": depth, "z": 0.85},
        "camera": {"eye": {"x": 0.8, "y": -1.6, "z": 0.55}, "center": {"z": -0.15}},
    }
    layout = {"scene": scene, "height": 600, "margin": {"l": 0, "r": 0, "t": 0, "b": 0}}
    caption = f"Time runs upwards, and noise is grey. Drag to turn it.{share}"
    return Chart("Space-time cube", caption, traces, layout, True)


def _timeline(layer: PointLayer, labels: Ints, colours: list[str]) -> Chart:
    time = layer.points.time
    low, high = main_range(time)
    clustered = time[labels != NOISE]
    edges = np.linspace(clustered.min(initial=low), clustered.max(initial=high) + (low == high), _TIME_BINS + 1)
    middles = stamps(layer.clock, (edges[:-1] + edges[1:]) / 2)
    named = np.sort(np.argsort(-np.bincount(labels + 1)[1:], kind="stable")[:_NAMED_IN_THE_TIMELINE])
    stacks = [
        ("Noise", NOISE_COLOUR, labels == NOISE),
        ("Smaller clusters", INK, (labels != NOISE) & ~np.isin(labels, named)),
        *((f"Cluster {label + 1}", colours[label], labels == label) for label in named),
    ]
    traces = [
        {"type": "bar", "name": name, "marker": {"color": colour}, "x": middles}
        | {"y": np.histogram(time[rows], edges)[0].tolist()}
        for name, colour, rows in stacks
        if rows.any()
    ]
    layout = {"barmode": "stack", "bargap": 0, "showlegend": True, "xaxis": axis(""), "yaxis": axis("Points")}
    return Chart("Timeline", "Points over time. Click an entry in the legend to hide it.", traces, layout, True)
