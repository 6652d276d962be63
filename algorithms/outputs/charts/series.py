"""The charts of regions of time series."""

import numpy as np
from scipy.cluster.hierarchy import dendrogram, maxdists

from ....core.clustering import Clustering
from ....core.fdca.bandwidths import Surface
from ....core.fdca.counting import Criterion
from ....core.numerics.rounding import round_duration
from ....core.series.profiles import profiles_of
from ....core.series.readings import Readings
from ....core.types import Ints
from ...inputs.clock import Clock
from .figure import INK, Chart, Trace, axis, by_count, line, short, stamps

_LINES, _SURFACES, _LEAVES = 12, 6, 60
_CRITERIA = {
    "drop": ("Gain over any later split", "The last count that stands far above the rest is chosen."),
    "balance": ("Clustering balance", "The lowest is chosen."),
    "gap": ("Gap statistic", "The first count that the next does not clearly beat is chosen."),
}


def fdca_charts(found: Clustering, clock: Clock, colours: list[str]) -> list[Chart]:
    profiles = profile_charts(found.workings.readings, found.labels, clock, colours)
    validation = [_validation(found.workings.surface, clock)] if found.workings.surface else []
    return [*profiles, _dendrogram(found, colours), _criterion(found.workings.criterion, len(colours)), *validation]


def model_charts(found: Clustering, readings: Readings, clock: Clock, colours: list[str]) -> list[Chart]:
    counts, values = np.array(list(found.workings.items())).T
    bic = by_count("Number of groups", "The lowest is chosen.", counts, values, "BIC", len(colours))
    return [*profile_charts(readings, found.labels, clock, colours), bic]


def profile_charts(readings: Readings, labels: Ints, clock: Clock, colours: list[str]) -> list[Chart]:
    """The regions' means over time, then each one's density."""
    profiles = profiles_of(readings, labels, min(len(colours), _LINES))
    in_hours = clock.unit is not None and (readings.period or not clock.dated)
    times = short(profiles.times / 3600) if in_hours and clock.unit == 1 else stamps(clock, profiles.times)
    when = axis("Hours" if in_hours and clock.unit == 1 else "" if clock.dated else "Time")
    lines = [line(f"Region {at + 1}", times, short(means), colours[at]) for at, means in enumerate(profiles.means)]
    caption = "As they were compared: in standard deviations, if a trend was removed or shapes were asked for."
    charts = [Chart("Mean readings", caption, lines, {"xaxis": when, "yaxis": axis("Value"), "showlegend": True}, True)]
    scene = {"xaxis": axis("Value"), "yaxis": when, "zaxis": axis("Density")}
    scene["aspectratio"] = {"x": 1, "y": 1.3, "z": 0.55}
    layout = {"scene": scene | {"camera": {"eye": {"x": 1.1, "y": -1.5, "z": 0.9}, "center": {"z": -0.2}}}}
    for region, density in enumerate(profiles.density[:_SURFACES]):
        surface: Trace = {"type": "surface", "x": short(profiles.values), "y": times, "z": list(map(short, density))}
        surface |= {"colorscale": [[0, "#f2f4f6"], [1, colours[region]]], "showscale": False}
        caption = "The density of its readings over time. Drag to turn it."
        charts.append(Chart(f"Region {region + 1}", caption, [surface], layout | {"margin": dict.fromkeys("lrtb", 0)}))
    return charts


def _dendrogram(found: Clustering, colours: list[str]) -> Chart:
    tree = found.workings.tree
    merges, traces = tree.joined_up().linkage(), []
    if len(merges):
        merges[:, 2] = np.sqrt(maxdists(merges))
        # The colour of each merge's region, unless it joins two.
        shades = [colours[label] for label in found.labels[tree.one[: tree.sites - found.count]]] + [INK] * len(merges)
        plot = dendrogram(
            merges, _LEAVES, "lastp", no_plot=True, link_color_func=lambda node: shades[node - tree.sites]
        )
        for x, y, colour in zip(*map(plot.get, ("icoord", "dcoord", "color_list")), strict=True):
            traces.append(line("", x, y, colour) | {"hoverinfo": "skip"})
    layout = {"xaxis": axis("", visible=False), "yaxis": axis("Root of the merge's cost")}
    return Chart("Dendrogram", "The last merges. A long stem is a distinct region.", traces, layout, True)


def _criterion(criterion: Criterion, used: int) -> Chart:
    name, rule = _CRITERIA[criterion.name]
    return by_count("Number of regions", rule, criterion.counts, criterion.values, name, used)


def _validation(surface: Surface, clock: Clock) -> Chart:
    in_time = [clock.spell(round_duration(each)) for each in surface.time_bandwidths]
    trace: Trace = {"type": "heatmap", "x": [f"{each:.2g}" for each in surface.value_bandwidths], "y": in_time}
    trace |= {"z": list(map(short, surface.errors)), "colorscale": "Viridis"}
    layout = {"xaxis": axis("Value bandwidth", type="category"), "yaxis": axis("Time bandwidth", type="category")}
    return Chart("Cross-validation", "The error of the estimated densities. The darkest is chosen.", [trace], layout)
