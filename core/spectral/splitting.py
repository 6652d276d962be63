"""HRM-KSC one region at a time, so that a higher count only splits a region."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..structure.medoids import k_medoids, nearest_of
from ..types import Ints, Progress, counted
from .embedding import Embedding
from .local import Sites, embed_locally


@dataclass(frozen=True)
class _Region:
    sites: Sites
    rows: Ints

    @cached_property
    def embedding(self) -> Embedding:
        return embed_locally(self.sites[self.rows], 2)

    def halves(self) -> list["_Region"]:
        # The rows lie on a circle, so a few hundred rounded ones stand for them all.
        rows, row = np.unique(self.embedding.unit_rows(2).round(2), axis=0, return_inverse=True)
        counts = np.bincount(row.ravel(), self.embedding.counts)
        side = nearest_of(rows, rows[k_medoids(rows, counts, 2, published=False)])[row.ravel()]
        return [_Region(self.sites, self.rows[side == half]) for half in (0, 1)]


def split_regions(sites: Sites, count: int, progress: Progress) -> Ints:
    """Each site's region. The nearer a region's second eigenvalue is to 1, the sooner it is split."""
    regions = [_Region(sites, np.arange(len(sites.places)))]
    for _ in counted(range(count - 1), progress):
        divisible = (region for region in regions if len(region.rows) > 1)
        loosest = max(divisible, key=lambda region: region.embedding.eigenvalues[1])
        regions = [region for region in regions if region is not loosest] + loosest.halves()
    labels = np.empty(len(sites.places), int)
    for label, region in enumerate(regions):
        labels[region.rows] = label
    return labels
