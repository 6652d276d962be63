"""A colour for each cluster, such that neighbours on the map never look alike."""

import numpy as np

from ...core.numerics.neighbours import nearest, tree_of
from ...core.summary import Summary
from ...core.types import Progress, counted, silent

NOISE_COLOUR = "#a9adb3"
PALETTE = (
    *("#d62728", "#1f6fd0", "#2ca02c", "#ff8c00", "#8e44c9", "#00b5c9", "#e85fb4", "#8c564b"),
    *("#c9b800", "#00695c", "#1a237e", "#8bd346", "#a3004f", "#6fb7ff", "#ff9e8a", "#5c6b00"),
    *("#c49cff", "#00d6a0", "#b35900", "#4a148c", "#ffc940", "#d500f9", "#2f5d75", "#5d1a00"),
)
_NEAREST, _LANDMARKS = 12, 6


def colour_clusters(summary: Summary, progress: Progress = silent) -> list[str]:
    """Largest first, each cluster takes a little-used colour that is far from those of the clusters around it."""
    count = len(summary.size)
    if not count:
        return []
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in PALETTE]) / 255
    likeness = np.exp(-(((rgb[:, None] - rgb) ** 2) @ [2, 4, 3]) / 0.6) + 10 * np.eye(len(PALETTE))
    by_size = np.argsort(-summary.size, kind="stable")
    near = nearest(tree_of(summary.middle), summary.middle, min(_NEAREST + 1, count))[1]
    # The largest clusters reach far from their middles, so they count as near every other.
    around: list[list[tuple[int, float]]] = [[(other, 0.3) for other in by_size[:_LANDMARKS]] for _ in range(count)]
    for cluster, others in enumerate(near.tolist()):
        for place, other in enumerate(others, start=1):
            around[cluster].append((other, 1 / place))
            around[other].append((cluster, 1 / place))
    chosen, uses = np.full(count, -1), np.zeros(len(PALETTE))
    for cluster in counted(by_size.tolist(), progress):
        others, weights = map(np.array, zip(*around[cluster], strict=True))
        clash = (weights * (chosen[others] >= 0)) @ likeness[chosen[others]]
        # The palette starts with its clearest colours, and none is used twice while one is unused.
        cost = clash + 0.004 * np.arange(len(PALETTE)) + 100 * (uses > 0) * (uses.min() == 0) + uses / count
        chosen[cluster] = cost.argmin()
        uses[chosen[cluster]] += 1
    return [PALETTE[index] for index in chosen]
