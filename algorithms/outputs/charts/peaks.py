"""The charts of the density-peak methods."""

import numpy as np

from ....core.clustering import Clustering
from ....core.types import Floats
from ..colours import NOISE_COLOUR
from .figure import IN_A_SCATTER, Chart, Trace, axis, cluster_names, evenly, scatter


def peak_charts(found: Clustering, colours: list[str], apart: str = "Distance") -> list[Chart]:
    """The decision graph and the sorted gammas."""
    rho, delta = found.scores["rho"], found.scores["delta"]
    is_centre, labels = found.roles["centre"], found.labels
    gamma = rho * delta
    by_gamma = np.argsort(-gamma, kind="stable")
    centres = by_gamma[is_centre[by_gamma]][:IN_A_SCATTER]
    others = by_gamma[~is_centre[by_gamma]]
    others = np.append(others[: IN_A_SCATTER // 2], evenly(others[IN_A_SCATTER // 2 :], IN_A_SCATTER // 2))
    place = np.argsort(by_gamma) + 1.0

    def traces(x: Floats, y: Floats) -> list[Trace]:
        marker = {"size": 9, "symbol": "diamond", "color": [colours[label] for label in labels[centres]]}
        return [
            scatter("Other points", x[others], y[others], marker={"size": 4, "color": NOISE_COLOUR}),
            scatter("Centres", x[centres], y[centres], marker=marker, text=cluster_names(labels[centres])),
        ]

    return [
        Chart(
            "Decision graph",
            "A centre (diamond) is dense, and far from anything denser. MIN_RHO and MIN_DELTA pick centres by hand.",
            traces(rho, delta),
            {"xaxis": axis("Density (rho)"), "yaxis": axis(f"{apart} to a denser point (delta)", type="log")},
        ),
        Chart(
            "Sorted gamma",
            "Gamma is rho times delta. CLUSTER_COUNT or MIN_GAMMA sets how many centres there are.",
            traces(place, gamma),
            {"xaxis": axis("Rank", type="log"), "yaxis": axis("Gamma", type="log")},
        ),
    ]
