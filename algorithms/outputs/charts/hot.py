"""The charts of the hot-region tools."""

import numpy as np

from ....core.clustering import Clustering
from ....core.evaluate.validity import Silhouettes
from ....core.spectral import spectrum
from ....core.spectral.visits import Visits
from ....core.types import NOISE, Ints
from .figure import Chart, axis, by_count, evenly, level_line, line, short

_REGIONS_BY_HOUR, _BARS = 12, 600


def hot_charts(found: Clustering, visits: Visits, shapes: Silhouettes, colours: list[str]) -> list[Chart]:
    charts = []
    if visits.arrival is not None and colours:
        charts.append(_by_hour(visits.by_hour(found.labels), colours))
    if len(shapes.rows):
        charts.append(_silhouettes(shapes, found.labels[found.labels != NOISE][shapes.rows], colours))
    if found.workings and hasattr(found.settings, "sigma"):
        eigenvalues, errors = spectrum(found.workings, found.settings.sigma)
        counts, used = np.arange(1, len(errors) + 1), found.workings.count
        charts += [
            by_count("Eigenvalues", "They fall off after the last region.", counts, eigenvalues, "Eigenvalue", used),
            by_count("Score by count", "Near 0, the regions part cleanly.", counts, errors, "Squared error", used),
        ]
    return charts


def _by_hour(arrivals: Ints, colours: list[str]) -> Chart:
    shown = arrivals[:_REGIONS_BY_HOUR].tolist()
    lines = [line(f"Region {at + 1}", range(24), counts, colours[at]) for at, counts in enumerate(shown)]
    layout = {"xaxis": axis("Hour of the day", dtick=2), "yaxis": axis("Arrivals"), "showlegend": True}
    return Chart("Visits by hour", "In TIME_ZONE, or else as the times are written.", lines, layout, True)


def _silhouettes(shapes: Silhouettes, labels: Ints, colours: list[str]) -> Chart:
    shown = evenly(np.lexsort((-shapes.values, labels)), _BARS)
    marker = {"color": [colours[label] for label in labels[shown]], "line": {"width": 0}}
    bars = {"type": "bar", "y": short(shapes.values[shown]), "marker": marker, "width": 1.3, "hoverinfo": "y"}
    layout = {"xaxis": axis("", visible=False), "yaxis": axis("Silhouette")}
    caption = "Near 1, a visit is far nearer to its own region than to the next."
    return Chart("Silhouettes", caption, [bars], layout | {"shapes": [level_line(shapes.mean, "Mean")]}, True)
