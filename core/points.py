"""Dated points, and the bookkeeping that makes a result independent of row order."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .arrays import as_codes, as_numbers, as_seconds
from .globe import Ellipsoid, check_coordinates
from .numerics.runs import runs, starts_run
from .types import NOISE, Bools, Floats, InputError, Ints

_MOST_COUNTED = 1_000_000_000


@dataclass(frozen=True)
class Points:
    """Places with times. `coords` holds x and y on a plane, or the three geocentric axes on the globe."""

    coords: Floats
    time: Floats
    group: Ints
    # For ST-DBSCAN and ST-OPTICS: metres above the ground, and a number in which neighbours must be alike.
    height: Floats | None = None
    attribute: Floats | None = None
    # For ranking hot regions. NaN counts as nothing.
    weight: Floats | None = None
    # For the event methods: how many events each point stands for.
    count: Floats | None = None
    # For families of events. NaN is not known.
    magnitude: Floats | None = None
    # For hot regions: whose visit each point is, or -1 if that is not known.
    visitor: Ints | None = None
    # For the scan statistic: those at risk, where NaN is not known, or else those who were not cases.
    population: Floats | None = None
    controls: Floats | None = None

    @classmethod
    def of(
        cls, coords: ArrayLike, time: ArrayLike | None = None, group: ArrayLike | None = None, **more: ArrayLike
    ) -> "Points":
        """Check and convert arrays. Groups are any values that sort, and are clustered apart. No time is time 0."""
        places = check_coordinates(coords)
        times = np.zeros(len(places)) if time is None else as_seconds(time)
        codes = np.zeros(len(places), int) if group is None else as_codes(group, "groups")
        columns: dict[str, np.ndarray] = {"time": times, "group": codes}
        if "visitor" in more:
            columns["visitor"] = as_codes(more.pop("visitor"), "visitors")
        columns |= {name: as_numbers(values, f"{name}s") for name, values in more.items()}
        for name, values in columns.items():
            if name not in cls.__dataclass_fields__:
                raise InputError(f"Points have no {name}.")
            if values.shape != (len(places),):
                raise InputError(f"Give one {name} for each of the {len(places):,} places.")
            if name not in ("weight", "magnitude", "population") and not np.isfinite(values).all():
                raise InputError(f"Each {name} must be known and finite. Leave out the rows where it is not.")
        if "count" in columns:
            check_counts(columns["count"])
        return cls(places, **columns)

    @classmethod
    def of_lonlat(cls, lon: ArrayLike, lat: ArrayLike, *columns: ArrayLike, **more: ArrayLike) -> "Points":
        """As `of`, from degrees on WGS 84."""
        if np.shape(lon) != np.shape(lat):
            raise InputError("Give one latitude for each longitude.")
        degrees = np.column_stack([as_numbers(lon, "longitudes"), as_numbers(lat, "latitudes")])
        return cls.of(Ellipsoid().to_geocentric(degrees), *columns, **more)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Points":
        return Points(**{name: values[rows] for name, values in vars(self).items() if values is not None})

    @property
    def counts(self) -> Floats:
        return np.ones(len(self)) if self.count is None else self.count

    def largest_group(self) -> slice:
        """Its rows. The points are in content order."""
        return max(runs(self.group), key=lambda rows: rows.stop - rows.start)

    def timeless(self) -> "Points":
        return replace(self, time=np.zeros(len(self)))

    def content_order(self, *more: np.ndarray) -> Ints:
        """The rows by group, time, coordinates and any `more`: the order in which methods work and break ties."""
        order = np.argsort(self.time)
        if self.group.any():
            order = order[np.argsort(self.group[order].astype(np.min_scalar_type(self.group.max())), kind="stable")]
        # Sorting by every key is slow, and only rows of one instant need it.
        is_new = starts_run(self.group[order], self.time[order])
        tied = np.flatnonzero(~(is_new & np.append(is_new[1:], True)))
        rows = order[tied]
        at_risk = (self.population, self.controls)
        columns = (self.height, self.attribute, self.count, self.magnitude, self.visitor, *at_risk, *more)
        others = [values[rows] for values in columns if values is not None]
        keys = [np.cumsum(is_new)[tied], *self.coords[rows].T, *others, rows]
        order[tied] = rows[np.lexsort(keys[::-1])]
        return order


def check_counts(counts: Floats) -> None:
    is_bad = (counts < 0) | (counts > _MOST_COUNTED) | (counts != np.round(counts))
    if is_bad.any():
        raise InputError(
            f"A count is {counts[is_bad][0]:g}, but COUNT_FIELD takes whole numbers of events, from 0 to "
            f"{_MOST_COUNTED:,}. Give counts, and not rates or measurements."
        )


def number_by_start(labels: Ints, points: Points) -> Ints:
    """Renumber clusters from 0 by the time of their first point. The points are in content order."""
    first = np.full(labels.max(initial=0) + 2, len(labels))
    np.minimum.at(first, labels, np.arange(len(labels)))
    first = first[:-1][first[:-1] < len(labels)]
    by_start = first[np.lexsort((first, *points.coords[first].T[::-1], points.time[first]))]
    numbers = np.full(labels.max(initial=0) + 2, NOISE)
    numbers[labels[by_start]] = np.arange(len(by_start))
    return numbers[labels]


def number_by_size(labels: Ints, weights: Floats | None = None) -> Ints:
    """Renumber clusters from 0, the largest first. Of equals, the one with the earlier row comes first."""
    found, first, cluster = np.unique(labels, return_index=True, return_inverse=True)
    size = np.where(found == NOISE, -np.inf, np.bincount(cluster, weights))
    return np.where(labels == NOISE, NOISE, np.argsort(np.lexsort((first, -size)))[cluster])
