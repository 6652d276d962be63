"""The charts of the hot-region tools."""

from collections.abc import Sequence

import numpy as np

from ....core.clustering import Clustering
from ....core.evaluate.validity import Silhouettes
from ....core.spectral import spectrum
from ....core.spectral.visits import Visits
from ....core.types import NOISE, Ints
from .figure import Chart, axis, by_count, evenly, level_line, short

_REGIONS_IN_A_HEAT_MAP, _BARS = 15, 600
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")


def hot_charts(found: Clustering, visits: Visits, shapes: Silhouettes, colours: list[str]) -> list[Chart]:
    charts = []
    if visits.arrival is not None and colours:
        profiles = visits.profiles(found.labels)[:_REGIONS_IN_A_HEAT_MAP]
        if visits.has_hours:
            charts.append(_heat_map("Visits by hour", [str(hour) for hour in range(24)], profiles.sum(axis=1)))
        charts.append(_heat_map("Visits by weekday", _WEEKDAYS, profiles.sum(axis=2)))
    if len(shapes.rows):
        charts.append(_silhouettes(shapes, found.labels[found.labels != NOISE][shapes.rows], colours))
    if found.workings and hasattr(found.settings, "sigma"):
        eigenvalues, errors = spectrum(*found.workings)
        counts, used = np.arange(1, len(errors) + 1), found.workings[0].count
        charts += [
            by_count("Eigenvalues", "They fall off after the last region.", counts, eigenvalues, "Eigenvalue", used),
            by_count("Score by count", "Near 0, the regions part cleanly.", counts, errors, "Squared error", used),
        ]
    return charts


def _heat_map(title: str, steps: Sequence[str], arrivals: Ints) -> Chart:
    shares = 100 * arrivals / arrivals.sum(axis=1, keepdims=True)
    cells = {
        "type": "heatmap",
        "x": list(steps),
        "y": [f"Region {label + 1}" for label in range(len(arrivals))],
        "z": shares.round(1).tolist(),
        "customdata": arrivals.tolist(),
        "hovertemplate": "%{y}, %{x}: %{customdata} visits<extra></extra>",
        "colorscale": [[0, "#fff7ec"], [0.5, "#fc8d59"], [1, "#7f0000"]],
        "zmin": 0,
        "colorbar": {"ticksuffix": "%", "thickness": 10},
    }
    layout = {"xaxis": axis("", type="category", tickangle=0), "yaxis": axis("", autorange="reversed", dtick=1)}
    return Chart(title, "As shares of each region's arrivals, in TIME_ZONE or else as written.", [cells], layout)


def _silhouettes(shapes: Silhouettes, labels: Ints, colours: list[str]) -> Chart:
    shown = evenly(np.lexsort((-shapes.values, labels)), _BARS)
    marker = {"color": [colours[label] for label in labels[shown]], "line": {"width": 0}}
    bars = {"type": "bar", "y": short(shapes.values[shown]), "marker": marker, "width": 1.3, "hoverinfo": "y"}
    layout = {"xaxis": axis("", visible=False), "yaxis": axis("Silhouette")}
    caption = "Near 1, a visit is far nearer to its own region than to the next."
    return Chart("Silhouettes", caption, [bars], layout | {"shapes": [level_line(shapes.mean, "Mean")]}, True)
