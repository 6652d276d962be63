"""What each hot region's visits add up to."""

from dataclasses import dataclass, replace

import numpy as np

from ..clustering import Clustering
from ..numerics.pairs import pair_keys
from ..numerics.rounding import SECONDS_IN
from ..points import Points
from ..structure.findings import trends_in_share
from ..summary import summarise
from ..types import NOISE, Floats, Ints

# Days count from a Thursday.
_FIRST_WEEKDAY = 3


@dataclass(frozen=True)
class Visits:
    """Stays, with what is known of each. NaN is unknown. `arrival` is by the local clock, and may be a date alone."""

    points: Points
    duration: Floats | None = None
    arrival: Floats | None = None
    has_hours: bool = True

    def at_stays(self, stays: Clustering) -> "Visits":
        """From fixes. A stay has their mean weight, and the group, the visitor and the arrival of its first."""
        each, weight = summarise(self.points, stays.labels), self.points.weight
        if weight is not None:
            weight = np.bincount(stays.labels - NOISE, np.nan_to_num(weight))[1:] / each.size
        points = replace(self.points[each.first], coords=np.asarray(stays.middle), weight=weight)
        arrival = None if self.arrival is None else self.arrival[each.first]
        return Visits(points, each.end - each.start, arrival, self.has_hours)

    @property
    def has_sequences(self) -> bool:
        """Whether it is known whose visits follow each other. Those that never overlap are one visitor's."""
        if self.points.visitor is not None or self.duration is None:
            return self.points.visitor is not None
        order = self.points.content_order()
        is_apart = np.diff(self.points.time[order]) >= np.nan_to_num(self.duration[order][:-1])
        return bool(np.all(is_apart | (np.diff(self.points.group[order]) > 0)))

    def totals(self, labels: Ints) -> dict[str, np.ndarray]:
        """For each region, its visits and trend, and where known its weight, time_spent, visitors and busiest_hour."""
        size, visitor = labels.max(initial=NOISE) + 2, self.points.visitor
        totals: dict[str, np.ndarray] = {"visits": np.bincount(labels + 1, minlength=size)[1:]}
        for name, values in (("weight", self.points.weight), ("time_spent", self.duration)):
            if values is not None:
                totals[name] = np.bincount(labels + 1, np.nan_to_num(values), size)[1:].astype(float)
        if visitor is not None:
            pairs = np.unique(pair_keys(visitor, labels + 1, size)[visitor >= 0])
            totals["visitors"] = np.bincount(pairs % size, minlength=size)[1:]
        if self.arrival is not None and self.has_hours:
            totals["busiest_hour"] = self.profiles(labels).sum(axis=1).argmax(axis=1)
        return totals | {"trend": trends_in_share(self.points, labels)}

    def profiles(self, labels: Ints) -> Ints:
        """The arrivals by region, weekday from Monday, and hour. Dates alone have one hour, and no dates no weekday."""
        regions, hours = labels.max(initial=NOISE) + 1, 24 if self.has_hours else 1
        if self.arrival is None:
            return np.zeros((regions, 0, hours), int)
        step = (self.arrival * hours // SECONDS_IN["d"]).astype(np.int64)
        in_week = (step + _FIRST_WEEKDAY * hours) % (7 * hours)
        counts = np.bincount(pair_keys(labels + 1, in_week, 7 * hours), minlength=(regions + 1) * 7 * hours)
        return counts.reshape(-1, 7, hours)[1:]
