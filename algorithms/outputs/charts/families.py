"""The charts of aftershocks and repeats."""

from itertools import pairwise

import numpy as np

from ....core.clustering import Clustering
from ....core.families.knox import KnoxTable
from ....core.numerics.extent import main_range
from ....core.settings.events import SIGNIFICANCE
from ....core.types import NOISE, Floats
from ...inputs.clock import DAY
from ...inputs.points import PointLayer
from ..colours import NOISE_COLOUR
from .figure import IN_A_SCATTER, INK, Chart, axis, cluster_names, evenly, line, scatter, short, stamps

_DECAYS_SHOWN, _ETA_BINS, _STEPS_IN_A_LINE = 4, 60, 500
_RED, _BLUE = "#d62728", "#2171b5"
_LEGEND_ABOVE = {"showlegend": True, "legend": {"orientation": "h", "y": 1.08, "yanchor": "bottom"}}


def family_charts(
    layer: PointLayer, found: Clustering, log_eta: Floats, knox: KnoxTable, colours: list[str]
) -> list[Chart]:
    return [
        *_magnitudes(layer, found, colours),
        _cumulative_counts(layer, found),
        _nearest_neighbours(found, log_eta),
        *_decays(layer, found, colours),
        _knox(layer, knox),
    ]


def _magnitudes(layer: PointLayer, found: Clustering, colours: list[str]) -> list[Chart]:
    if (magnitude := layer.numbers.get("PEAK_FIELD")) is None:
        return []
    time = layer.points.time
    by_strength = np.argsort(magnitude, kind="stable")[: np.count_nonzero(~np.isnan(magnitude))]
    # All of the strongest, and a sample of the rest, with the strongest on top.
    rows = np.append(evenly(by_strength[:-IN_A_SCATTER], IN_A_SCATTER), by_strength[-IN_A_SCATTER:])
    rows = rows[(found.labels[rows] != NOISE) | (np.clip(time[rows], *main_range(time)) == time[rows])]
    size = 3 + 9 * ((magnitude[rows] - np.nanmin(magnitude)) / (np.ptp(magnitude[by_strength]) or 1)) ** 2
    marker = {"color": np.array([*colours, NOISE_COLOUR])[found.labels[rows]].tolist(), "size": short(size)}
    names = cluster_names(found.labels[rows], "Family")
    trace = scatter("", time[rows], magnitude[rows], marker=marker | {"line": {"width": 0}}, text=names)
    share = f" It shows the {IN_A_SCATTER:,} strongest, and some of the rest." * (len(by_strength) > 2 * IN_A_SCATTER)
    caption = f"Each family has its colour, and lone events are grey.{share}"
    layout = {"xaxis": axis(""), "yaxis": axis("Magnitude")}
    return [Chart("Magnitude against time", caption, [trace | {"x": stamps(layer.clock, time[rows])}], layout, True)]


def _cumulative_counts(layer: PointLayer, found: Clustering) -> Chart:
    time = layer.points.time
    instants = np.linspace(*main_range(time), _STEPS_IN_A_LINE)
    kept = time[(found.labels == NOISE) | found.roles["centre"]]
    traces = [
        line(name, stamps(layer.clock, instants), np.searchsorted(np.sort(times), instants, "right").tolist(), colour)
        for name, times, colour in (("All events", time, INK), ("Declustered", kept, _BLUE))
    ]
    caption = "Sequences are steps in the upper line. A steady background is a straight lower one."
    return Chart("Events so far", caption, traces, {"xaxis": axis(""), "yaxis": axis("Events")} | _LEGEND_ABOVE)


def _nearest_neighbours(found: Clustering, log_eta: Floats) -> Chart:
    is_triggered = (found.scores["parent_id"] >= 0)[np.argsort(found.scores["event_id"])]
    edges = np.histogram_bin_edges(log_eta[np.isfinite(log_eta)], _ETA_BINS)
    traces = [
        {"type": "bar", "name": name, "marker": {"color": colour}, "x": short((edges[:-1] + edges[1:]) / 2)}
        | {"y": np.histogram(log_eta[rows], edges)[0].tolist()}
        for name, rows, colour in (("Background", ~is_triggered, _BLUE), ("Triggered", is_triggered, _RED))
    ]
    layout = {"barmode": "stack", "bargap": 0, "xaxis": axis("log10 of eta"), "yaxis": axis("Events")}
    caption = "Eta joins delay, distance and magnitude. Triggered events form a hill of their own, on the left."
    return Chart("Distance to the nearest earlier event", caption, traces, layout | _LEGEND_ABOVE)


def _decays(layer: PointLayer, found: Clustering, colours: list[str]) -> list[Chart]:
    unit, word = (DAY, "day") if layer.clock.unit else (1, "time unit")
    traces = []
    for label in np.argsort(-np.bincount(found.labels + 1)[1:], kind="stable")[:_DECAYS_SHOWN].tolist():
        if decay := found.workings.decay(label):
            name, delay, seen = f"Family {label + 1}", decay.delay / unit, decay.observed > 0
            traces.append(scatter(name, delay[seen], unit * decay.observed[seen], marker={"color": colours[label]}))
            if decay.fitted is not None:
                fit = line(name, short(delay), short(unit * decay.fitted), colours[label])
                traces.append(fit | {"showlegend": False})
    layout = {
        "xaxis": axis(f"{word.capitalize()}s after the strongest event", type="log", exponentformat="power"),
        "yaxis": axis(f"Events a {word}", type="log", exponentformat="power"),
    }
    fits = " Lines are the rates that the fit expects from their members." * (found.settings.method == "etas")
    caption = f"Dots are the rates of the largest families.{fits}"
    return [Chart("Decay of the sequences", caption, traces, layout | _LEGEND_ABOVE)] if traces else []


def _knox(layer: PointLayer, knox: KnoxTable) -> Chart:
    bands = (f"{near:,.10g} to {far:,.10g}" for near, far in pairwise(knox.distance))
    stars = np.where(knox.p_value <= SIGNIFICANCE, "*", "")
    ratios = np.where(np.isnan(knox.ratio), "", np.char.add(np.char.mod("%.2f", knox.ratio), stars))
    reach = max(float(np.log2(np.nanmax(knox.ratio, initial=2))), 1)
    trace = {
        "type": "heatmap",
        "x": list(map(layer.clock.spell, knox.delay.tolist())),
        "y": ["Same place", *bands],
        "z": list(map(short, np.log2(np.nan_to_num(knox.ratio, nan=1).clip(2**-reach)))),
        "zmin": -reach,
        "zmax": reach,
        "colorscale": [[0, "#6baed6"], [0.5, "#f7f7f7"], [1, "#ef6548"]],
        "showscale": False,
        "text": ratios.tolist(),
        "texttemplate": "%{text}",
        "customdata": knox.observed.tolist(),
        "hovertemplate": "%{customdata} pairs<extra></extra>",
    }
    layout = {
        "xaxis": axis("Delay, up to", type="category"),
        "yaxis": axis(f"Distance ({layer.frame.unit})", type="category", autorange="reversed"),
    }
    caption = f"Pairs of events, over the number that chance would give. A star marks p ≤ {SIGNIFICANCE}."
    return Chart("Near repeats (Knox table)", caption, [trace], layout)
