"""Clusters that stand out only because a better one distorts what is expected.

With cases alone, a large outbreak raises the layer's total but not that of other places and times. Those then seem to
have more than their share.
"""

import numpy as np

from ..types import Bools, Ints
from .models import Cells, divergence
from .search import Cylinder


def without_shadows(clusters: list[Cylinder], cells: Cells, critical: float) -> list[Cylinder]:
    """Those that stay above the `critical` LLR once the cases of each better one are taken out."""
    cases, kept = cells.cases.copy(), []
    for cluster in clusters:
        inside, during = cluster.rows_of(cells)
        # With no case left at other times, there is nothing to judge it by.
        if not cases[~during].any() or _llr_among(cases, inside, during, cells.stratum[cells.step]) > critical:
            kept.append(cluster)
            cases[inside & during] = 0
    return kept


def _llr_among(cases: Ints, inside: Bools, during: Bools, stratum: Ints) -> float:
    """That of the whole two-by-two table, since a cluster may hold most of the cases that are left."""
    in_circle, in_span, in_all = (np.bincount(stratum, cases * rows) for rows in (inside, during, True))
    observed, expected = float(cases[inside & during].sum()), np.sum(in_circle * in_span / np.maximum(in_all, 1))
    # The span's cases, inside the circle and outside it.
    found, usual = (np.array([part, in_span.sum() - part]) for part in (observed, expected))
    totals = np.array([in_circle.sum(), in_all.sum() - in_circle.sum()])
    return float(divergence(found, usual, totals).sum()) if observed > expected else 0
