"""What each hot region's visits add up to."""

from dataclasses import dataclass

import numpy as np

from ..clustering import Clustering
from ..numerics.pairs import pair_keys
from ..points import Points
from ..summary import summarise
from ..types import NOISE, Floats, Ints


@dataclass(frozen=True)
class Visits:
    """Stays, with what is known of each. NaN is unknown, and so is the visitor -1. `arrival` is by the local clock."""

    points: Points
    duration: Floats | None = None
    visitor: Ints | None = None
    arrival: Floats | None = None

    @classmethod
    def of_stays(cls, fixes: "Visits", stays: Clustering) -> "Visits":
        """A stay has the mean weight of its fixes, and the group, the visitor and the arrival of its first."""
        each, weight = summarise(fixes.points, stays.labels), fixes.points.weight
        if weight is not None:
            weight = np.bincount(stays.labels - NOISE, np.nan_to_num(weight))[1:] / each.size
        points = Points(np.asarray(stays.middle), each.start, fixes.points.group[each.first], weight=weight)
        visitor = None if fixes.visitor is None else fixes.visitor[each.first]
        arrival = None if fixes.arrival is None else fixes.arrival[each.first]
        return cls(points, each.end - each.start, visitor, arrival)

    def totals(self, labels: Ints) -> dict[str, np.ndarray]:
        """For each region, those of these that are known: visits, weight, time_spent, visitors and busiest_hour."""
        size = labels.max(initial=NOISE) + 2
        totals: dict[str, np.ndarray] = {"visits": np.bincount(labels + 1, minlength=size)[1:]}
        for name, values in (("weight", self.points.weight), ("time_spent", self.duration)):
            if values is not None:
                totals[name] = np.bincount(labels + 1, np.nan_to_num(values), size)[1:].astype(float)
        if self.visitor is not None:
            pairs = np.unique(pair_keys(self.visitor, labels + 1, size)[self.visitor >= 0])
            totals["visitors"] = np.bincount(pairs % size, minlength=size)[1:]
        if self.arrival is not None:
            totals["busiest_hour"] = self.by_hour(labels).argmax(axis=1)
        return totals

    def by_hour(self, labels: Ints) -> Ints:
        """Each region's arrivals in each hour of the day."""
        hour = 0 if self.arrival is None else (self.arrival // 3600 % 24).astype(int)
        return np.bincount((labels + 1) * 24 + hour, minlength=(labels.max(initial=NOISE) + 2) * 24).reshape(-1, 24)[1:]
