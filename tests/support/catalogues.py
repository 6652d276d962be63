"""Public layers of events, as points."""

from functools import cache

import pandas as pd

from spacetime_clustering.core.points import Points
from spacetime_clustering.tests.support.datasets import DATA, on_globe, seconds

DAY = 86_400


def _dated(name, lon, lat, time, time_format=None):
    table = pd.read_csv(DATA / "events" / name).dropna(subset=[lon, lat, time])
    times = pd.to_datetime(table[time], format=time_format) if time_format else table[time]
    return Points.of(on_globe(table[lon], table[lat]), seconds(times)), table


@cache
def fires(name):
    table = pd.read_csv(DATA / f"events/fires/{name}_7d.csv.gz")
    clock = 3600 * (table.acq_time // 100) + 60 * (table.acq_time % 100)
    return Points.of(on_globe(table.longitude, table.latitude), seconds(table.acq_date) + clock)


@cache
def calls(name):
    return _dated(f"boston_311/{name}.csv.gz", "LONGITUDE", "LATITUDE", "OPEN_DT", "%m/%d/%Y %I:%M:%S %p")[0]


@cache
def oklahoma():
    """The earthquakes and their magnitudes."""
    quakes, table = _dated("oklahoma.csv.gz", "longitude", "latitude", "time")
    return quakes, table.mag.fillna(0).to_numpy()


@cache
def sequence(name):
    table = pd.read_csv(DATA / f"events/sequences/{name}_eq.csv")
    return Points.of(on_globe(table.Lon, table.Lat), seconds(table.Date + " " + table.Time))


@cache
def crimes():
    table = pd.read_csv(DATA / "events/dc_crime_30days_2019.csv")
    return Points.of(table[["XBLOCK", "YBLOCK"]], seconds(table.REPORT_DAT))
