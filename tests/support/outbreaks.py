"""The public samples for scan statistics, and outbreaks to add to real layers."""

import numpy as np
import pandas as pd

from spacetime_clustering.core.globe import flatten
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.scan import ScanSettings, scan
from spacetime_clustering.tests.support.datasets import DATA, on_globe, seconds

DAY = 86_400


def crimes():
    table = pd.read_csv(DATA / "events/dc_crime_30days_2019.csv")
    return Points.of(table[["XBLOCK", "YBLOCK"]], seconds(table.REPORT_DAT))


def burglaries():
    table = pd.read_csv(DATA / "events/chicago_burglaries.csv.gz").dropna()
    return Points.of(table[["X", "Y"]], seconds(table.date))


def calls(about):
    """Without those that have no address."""
    table = pd.read_csv(DATA / f"events/boston_311/{about}.csv.gz").dropna().query("LATITUDE != 42.3594")
    return Points.of(flatten(on_globe(table.LONGITUDE, table.LATITUDE)), seconds(table.OPEN_DT))


def first_days(points, days):
    return points[points.time < (points.time.min() // DAY + days) * DAY]


def with_outbreak(points, seed):
    """The layer with its times dealt afresh, and last 10 to 25 more cases near one of its own, within a week."""
    rng = np.random.default_rng(seed)
    cases, radius, days = rng.integers(10, 26), rng.uniform(200, 1000), rng.integers(1, 8)
    around = radius * np.sqrt(rng.random(cases)) * np.exp(2j * np.pi * rng.random(cases))
    places = points.coords[rng.integers(len(points))] + np.column_stack([around.real, around.imag])
    start = DAY * rng.integers(points.time.min() // DAY, points.time.max() // DAY - days + 2)
    times = np.append(rng.permutation(points.time), start + DAY * days * rng.random(cases))
    return Points.of(np.vstack([points.coords, places]), times), cases


def _published(rows, dated=True, **settings):
    return scan(rows, ScanSettings(published=True, **settings), dated=dated)


def _fever():
    """The places with no case have no date."""
    table = pd.read_csv(DATA / "events/scan/nyc_fever.csv")
    rows = Points.of_lonlat(table.lon, table.lat, seconds(table.date.bfill().ffill()), count=table.cases.fillna(0))
    return _published(rows, mode="ongoing", distance=3000, window=7 * DAY)


def _lymphoma():
    import geopandas

    table = geopandas.read_file(DATA / "events/burkitt/burkitt.shp")
    return _published(Points.of(table[["X", "Y"]], table["T"]), False, time_step=30)


def _leukaemia():
    table = pd.read_csv(DATA / "events/scan/humberside.csv")
    return _published(Points.of(table[["x", "y"]], count=table.cases, controls=table.controls))


def _brain_cancer():
    table = pd.read_csv(DATA / "events/scan/new_mexico.csv")
    rows = Points.of_lonlat(table.lon, table.lat, table.year, count=table.cases, population=table.population)
    return _published(rows, False)


# Each has its scan, and SaTScan's LLR and p-value.
SAMPLES = {
    "Crimes in Washington, 99 replications": (lambda: _published(crimes(), replications=99), (17.937, 0.01)),
    "Fever in New York, ongoing": (_fever, (3.845, 0.24)),
    "Burkitt's lymphoma in Uganda": (_lymphoma, (7.731, 0.36)),
    "Leukaemia in Humberside, Bernoulli": (_leukaemia, (4.8365, 0.36)),
    "Brain cancer in New Mexico, Poisson": (_brain_cancer, (11.711, 0.007)),
}
