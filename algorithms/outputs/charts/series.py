"""The charts of regions of time series."""

import numpy as np
from scipy.cluster.hierarchy import dendrogram, maxdists

from ....core.clustering import Clustering
from ....core.fdca.bandwidths import Surface
from ....core.fdca.counting import Criterion, Splits
from ....core.numerics.rounding import round_duration
from ...inputs.clock import Clock
from ..profiles import RegionProfiles
from .figure import INK, Chart, Trace, axis, by_count, level_line, line, short
from .profiles import density_charts, profile_charts

_LEAVES = 60
_CRITERIA = {
    "balance": ("Clustering balance", "The lowest is chosen."),
    "gap": ("Gap statistic", "The first count that the next does not clearly beat is chosen."),
}


def fdca_charts(found: Clustering, profiles: RegionProfiles, colours: list[str]) -> list[Chart]:
    workings, clock = found.workings, profiles.clock
    charts = [*profile_charts(profiles, colours), gain_chart(workings.splits, len(colours))]
    if workings.criterion and workings.criterion.name in _CRITERIA:
        charts.append(_criterion(workings.criterion, len(colours)))
    if workings.surface:
        charts.append(_validation(workings.surface, clock))
    return [*charts, _dendrogram(found, colours), *density_charts(workings.variables, found.labels, clock, colours)]


def model_charts(found: Clustering, profiles: RegionProfiles, colours: list[str]) -> list[Chart]:
    counts, values = np.array(list(found.workings.items())).T
    bic = by_count("Number of groups", "The lowest is chosen.", counts, values, "BIC", len(colours))
    densities = density_charts(profiles.variables, found.labels, profiles.clock, colours)
    return [*profile_charts(profiles, colours), bic, *densities]


def gain_chart(splits: Splits, used: int) -> Chart:
    caption = (
        "The share of the differences between sites that each further region explains. Below the line it is slight."
    )
    chart = by_count("Gain for each count", caption, splits.counts[1:], 100 * splits.gains[1:], "Gain (%)", used)
    chart.layout["shapes"] = [level_line(100 * splits.least_gain, "")]
    return chart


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
