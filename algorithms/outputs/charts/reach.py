"""The charts of ST-DBSCAN and ST-OPTICS."""

import numpy as np

from ....core.clustering import Clustering
from ....core.points import Points
from ....core.structure.reach.thresholds import neighbour_distances
from ..colours import NOISE_COLOUR
from .figure import IN_A_SCATTER, INK, Chart, axis, cluster_names, evenly, level_line, line, short


def reach_charts(points: Points, unit: str, found: Clustering, colours: list[str]) -> list[Chart]:
    plot = [_reachability_plot(found, colours, unit)] if "order" in found.scores else []
    return [*plot, _distance_plot(points, found, unit)]


def _distance_plot(points: Points, found: Clustering, unit: str) -> Chart:
    distances = neighbour_distances(points, found.settings)
    share = 100 * np.arange(1, len(distances) + 1) / len(distances)
    shown = np.isfinite(distances) & (distances > 0)
    return Chart(
        "Sorted neighbour distances",
        f"How far each point must reach for {found.settings.min_size} neighbours. Points under the line are core "
        "points. A good distance lies on the steep rise between the clusters and the background.",
        [line("", short(share[shown]), short(distances[shown]), INK)],
        {
            "xaxis": axis("Points (%)", range=[0, 100]),
            "yaxis": axis(f"Distance ({unit})", type="log"),
            "shapes": [level_line(found.settings.distance, "DISTANCE")],
        },
        wide=True,
    )


def _reachability_plot(found: Clustering, colours: list[str], unit: str) -> Chart:
    order = np.argsort(found.scores["order"])
    # Each bar stands for a stretch of points, and shows the highest, so that no wall between valleys is lost.
    starts = evenly(np.arange(len(order)), IN_A_SCATTER)
    heights, distance = np.maximum.reduceat(found.scores["reachability"][order], starts), found.settings.distance
    drawn = heights[np.isfinite(heights) & (heights > 0)]
    low, high = drawn.min(initial=distance) / 2, drawn.max(initial=distance) * 2
    widths = np.diff(starts, append=len(order))
    labels = found.labels[order[starts + widths // 2]]
    marker = {"color": np.array([*colours, NOISE_COLOUR])[labels].tolist(), "line": {"width": 0}}
    bars = {"type": "bar", "x": (starts + 1).tolist(), "y": short(np.clip(heights, 1.2 * low, high)), "marker": marker}
    return Chart(
        "Reachability plot",
        "The points in the order of their visit, each as high as the step to it was long. Each valley is a cluster.",
        [bars | {"width": (1.3 * widths).tolist(), "hovertext": cluster_names(labels), "hoverinfo": "text+y"}],
        {
            "xaxis": axis("Order"),
            "yaxis": axis(f"Reachability ({unit})", type="log", range=np.log10([low, high]).tolist()),
            "shapes": [level_line(distance, "DISTANCE")] if found.settings.steepness is None else [],
        },
        wide=True,
    )
