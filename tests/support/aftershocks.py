"""Catalogues whose families are known, and scores against them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from spacetime_clustering.core.numerics.graphs import roots
from spacetime_clustering.core.points import Points
from spacetime_clustering.tests.reference.families import DAY, triggering
from spacetime_clustering.tests.support import catalogues, datasets
from spacetime_clustering.tests.support.datasets import DATA, seconds
from spacetime_clustering.tests.support.scores import cluster_f1

OKLAHOMA_SHOCKS = {"Prague": "2011-11-06", "Fairview": "2016-02-13", "Pawnee": "2016-09-03"}


def points_of(made):
    return Points.of(made.xy, made.time, magnitude=made.magnitude)


def frozen_catalogues():
    """Each as its events, their families and whether they are background."""
    tables = [pd.read_csv(file) for file in sorted((DATA / "simulated/etas").iterdir())]
    return [
        (Points.of(each[["x", "y"]], each.t, magnitude=each.mag), each.family.to_numpy(), each.background.to_numpy())
        for each in tables
    ]


def burglaries():
    table = pd.read_csv(DATA / "events/chicago_burglaries.csv.gz").dropna()
    return Points.of(table[["X", "Y"]], seconds(table.date))


def sequences():
    tables = map(pd.read_csv, sorted((DATA / "events/sequences").glob("*.csv")))
    return [Points.of_lonlat(t.Lon, t.Lat, seconds(t.Date + " " + t.Time), magnitude=t.Mag) for t in tables]


def _with_magnitudes(quakes, magnitude):
    return replace(quakes, magnitude=magnitude)


def california():
    return _with_magnitudes(*datasets.california())


def oklahoma():
    return _with_magnitudes(*catalogues.oklahoma())


def italy():
    table = pd.read_csv(DATA / "events/italy_horus_1960_2019.csv.gz")
    # By parts, since some hours are 24 and some seconds 60.
    clock = table.time_string.str[11:].str.split(":", expand=True).astype(float) @ [3600, 60, 1]
    return Points.of_lonlat(table.lon, table.lat, seconds(table.time_string.str[:10]) + clock, magnitude=table.M)


def oklahoma_shocks(quakes):
    """The row of the strongest event on the day of each."""
    days = seconds(pd.Series(OKLAHOMA_SHOCKS))
    return [int(np.argmax(quakes.magnitude * (quakes.time // DAY == day // DAY))) for day in days]


def month_after_over_usual(quakes, kept):
    """The kept events in the 30 days after the strongest, over the median of the other such months."""
    month = (quakes.time[kept] - quakes.time[quakes.magnitude.argmax()]) // (30 * DAY)
    months, counts = (each[1:-1] for each in np.unique(month, return_counts=True))
    return counts[months == 0][0] / np.median(counts[months != 0])


def declustered(found):
    return (found.labels < 0) | found.roles["centre"]


def family_scores(families, is_background, labels, chance):
    """The share called rightly, the F1 of families of 15 or more, the background over the truth's, and Brier."""

    def large(ids):
        which, sizes = np.unique(ids, return_inverse=True, return_counts=True)[1:]
        return np.unique(np.append(np.where((sizes[which] >= 15) & (ids >= 0), which, -1), -1), return_inverse=True)[1]

    called = chance >= 0.5
    f1 = cluster_f1(large(families)[:-1] - 1, large(labels)[:-1] - 1)
    return (
        np.mean(called == is_background),
        f1,
        called.sum() / is_background.sum(),
        np.mean((chance - is_background) ** 2),
    )


def scores_of_the_truth(made, record):
    """What the true parameters and the true background give, over all pairs."""
    rows, chance, parent = np.arange(len(made.time)), [], []
    for children in np.array_split(rows, 1 + len(rows) // 200):
        rates = triggering(made.xy, made.time, made.magnitude, made.law, record, children)
        chance.append(made.background_rate[children] / (made.background_rate[children] + rates.sum(axis=1)))
        parent.append(np.where(chance[-1] < 0.5, rates.argmax(axis=1), children))
    return family_scores(made.labels, made.parent < 0, roots(np.concatenate(parent)), np.concatenate(chance))
