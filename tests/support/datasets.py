"""The public data sets, which lie beside the checkout and are not part of it."""

from pathlib import Path

import numpy as np
import pandas as pd

from spacetime_clustering.core.adjacency import bridges, triangulated
from spacetime_clustering.core.evaluate.stays import diary_labels
from spacetime_clustering.core.globe import Ellipsoid
from spacetime_clustering.core.numerics.graphs import as_matrix, tidy
from spacetime_clustering.core.points import Points
from spacetime_clustering.core.series.readings import Readings
from spacetime_clustering.core.series.variables import Variables
from spacetime_clustering.core.simulate.sensors import traffic

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"


def seconds(texts):
    return (pd.to_datetime(texts, utc=True, format="mixed") - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()


def on_globe(lon, lat):
    return Ellipsoid().to_geocentric(np.column_stack([lon, lat]))


def labelled(table):
    return Points.of(table[["x", "y"]], table.get("t")), table.label.to_numpy()


def d1():
    return labelled(pd.read_csv(DATA / "tracks/d1.csv"))


def simulated(name):
    return {key: labelled(table) for key, table in pd.read_csv(DATA / f"simulated/{name}.csv.gz").groupby("set")}


def stacked_sequences():
    files = sorted((DATA / "events/sequences").glob("*.csv"))
    table = pd.concat([pd.read_csv(file).assign(label=index) for index, file in enumerate(files)])
    return Points.of(on_globe(table.Lon, table.Lat), seconds(table.Date + " " + table.Time)), table.label.to_numpy()


def storm_reports():
    """Labelled by the weather service's episodes."""
    table = pd.read_csv(DATA / "events/kentucky_storms.csv")
    clock = 3600 * (table.BEGIN_TIME // 100) + 60 * (table.BEGIN_TIME % 100)
    reports = Points.of(on_globe(table.BEGIN_LON, table.BEGIN_LAT), seconds(table.BEGIN_DATE) + clock)
    return reports, pd.factorize(table.EPISODE_ID)[0]


def as_tracks(sets):
    """Several labelled tracks as the groups of one layer."""
    points, labels = zip(*sets, strict=True)
    track = np.repeat(np.arange(len(points)), [len(each) for each in points])
    coords, time = (np.concatenate([getattr(each, name) for each in points]) for name in ("coords", "time"))
    return Points.of(coords, time, track), np.concatenate(labels)


def diaries():
    """Four tracks, labelled 0 where their carriers' diaries say that they stopped."""
    tracks = []
    for file in sorted((DATA / "tracks/diary").iterdir()):
        table = pd.read_csv(file).rename(columns={"ts": "timestamp"})
        stops = table.stop if "stop" in table else table.diary_label == "stop"
        tracks.append(
            (Points.of(on_globe(table.longitude, table.latitude), seconds(table.timestamp)), stops.to_numpy(int) - 1)
        )
    return tracks


def ships():
    """Ships at the Suez Canal, labelled by their spells at anchor."""
    table, spells = (pd.read_csv(DATA / "tracks/suez" / name) for name in ("fixes.csv.gz", "spells.csv"))
    fixes = Points.of(on_globe(table.lon, table.lat), seconds(table.time), np.unique(table.id, return_inverse=True)[1])
    ship = np.searchsorted(np.unique(table.id), spells.id)
    return fixes, diary_labels(fixes, ship, seconds(spells.start), seconds(spells.end))


def _animals(table):
    return Points.of(on_globe(table.lon, table.lat), seconds(table.time), np.unique(table.id, return_inverse=True)[1])


def kestrels():
    """The birds' fixes, and their nests as found in the field."""
    nests = pd.read_csv(DATA / "tracks/kestrels/nests.csv").sort_values("id")
    return _animals(pd.read_csv(DATA / "tracks/kestrels/fixes.csv.gz").dropna()), on_globe(nests.lon, nests.lat)


def pumas():
    return _animals(pd.read_csv(DATA / "tracks/pumas.csv.gz").dropna())


def taxi_pick_ups():
    table = pd.read_csv(DATA / "visits/nyc_taxis.csv.gz")
    return Points.of(on_globe(table.lon, table.lat))


def crime_places():
    return Points.of(pd.read_csv(DATA / "events/dc_crime_30days_2019.csv")[["XBLOCK", "YBLOCK"]])


def geolife():
    table = pd.read_csv(DATA / "tracks/geolife_11_users.csv.gz")
    return Points.of(on_globe(table.lon, table.lat), seconds(table.time), table.user)


def buses():
    table = pd.read_csv(DATA / "tracks/route14_outbound.csv")
    return Points.of(on_globe(table.longitude, table.latitude), seconds(table.timestamp), table.vehicle_id)


def california():
    """The events and their magnitudes."""
    table = pd.read_csv(DATA / "events/scedc_2010.csv.gz")
    return Points.of(on_globe(table.lon, table.lat), seconds(table.time)), table.mag.to_numpy()


def sensor_grids():
    """For each grid: its sites' places, their series and their true regions."""
    tables = [pd.read_csv(file) for file in sorted((DATA / "simulated/grids").iterdir())]
    return [(table[["x", "y"]].to_numpy(), table.iloc[:, 4:].to_numpy(), table.label.to_numpy()) for table in tables]


def _bridged(coords, pairs):
    """With the links that the tools add for islands."""
    links = tidy(len(coords), *pairs)
    return tidy(len(coords), *np.hstack([links, bridges(coords, links)]))


def los_loop():
    """The links between the sensors, and their speeds."""
    folder = DATA / "sensors/los_loop"
    matrix, sensors = (
        pd.read_csv(folder / "los_adj.csv", header=None),
        pd.read_csv(folder / "graph_sensor_locations.csv"),
    )
    links = _bridged(on_globe(sensors.longitude, sensors.latitude), matrix.to_numpy().nonzero())
    return links, pd.read_csv(folder / "los_speed.csv.gz").to_numpy().T


def counties():
    """The links between US counties that touch, and their weekly cases of COVID-19 in 100,000."""
    import geopandas

    table = geopandas.read_file(DATA / "sensors/us_counties_covid.gpkg")
    table = table[table.filter(like="w_").notna().any(axis=1)]
    middles = table.representative_point()
    links = _bridged(on_globe(middles.x, middles.y), table.sindex.query(table.geometry, "intersects"))
    return links, table.filter(like="w_").to_numpy()


def melbourne():
    """The links between roads that touch, and their densities."""
    import geopandas

    roads = geopandas.read_file(DATA / "sensors/melbourne_roads.gpkg")
    links = _bridged(roads.centroid.get_coordinates().to_numpy(), roads.sindex.query(roads.geometry, "touches"))
    return links, roads.filter(like=":").to_numpy()


def canada():
    """The links between the weather stations, and their daily temperatures."""
    stations, daily = (pd.read_csv(DATA / "sensors/canada" / name) for name in ("stations.csv", "daily.csv.gz"))
    series = daily.pivot_table("temp", "name", "date").loc[stations.name].to_numpy()
    return triangulated(on_globe(stations.lon, stations.lat)), series


def canadian_climate():
    """The stations' daily temperatures and rain, and the climate zones that the authors gave them."""
    stations, daily = (pd.read_csv(DATA / "sensors/canada" / name) for name in ("stations.csv", "daily.csv.gz"))
    tables = {name: daily.pivot_table(name, "name", "date").loc[stations.name] for name in ("temp", "precip")}
    return Variables.of({name: Readings.of_series(table) for name, table in tables.items()}), stations.zone


def influenza():
    """The links between the districts that touch, and their weekly rates."""
    import geopandas

    districts = geopandas.read_file(DATA / "sensors/flu/districts.gpkg")
    weekly = pd.read_csv(DATA / "sensors/flu/weekly.csv.gz").pivot_table("rate", "ags", "week")
    links = tidy(len(districts), *districts.sindex.query(districts.geometry, "intersects"))
    return links, weekly.loc[districts.ags.astype(int)].to_numpy()


def san_francisco():
    """The links between junctions, the junction at which each road starts, and the junctions' true regions."""
    roads, junctions = (pd.read_csv(DATA / f"sensors/san_francisco/{name}.csv") for name in ("links", "junctions"))
    origin, end = roads.from_junction.to_numpy() - 1, roads.to_junction.to_numpy() - 1
    return tidy(len(junctions), origin, end), origin, junctions.sort_values("junction").region.to_numpy() - 1


def occupancy(seconds_averaged):
    """San Francisco's readings, with a row for each road."""
    roads = pd.read_csv(DATA / "sensors/san_francisco/links.csv").section_id.astype(str)
    series = pd.read_csv(DATA / "sensors/san_francisco/occupancy_wide.csv.gz")[roads].to_numpy().T
    return series.reshape(len(series), -1, seconds_averaged // 10).mean(axis=2)


def pooled(origin, series):
    """Each junction's readings: those of the roads that start there."""
    times = series.shape[1]
    return Readings.of(np.repeat(origin, times), np.tile(np.arange(times), len(origin)), series.ravel())


def paper_simulation(seeds):
    """The FDCA paper's simulation on its own network: the roads' series for each seed."""
    links, origin, regions = san_francisco()
    neighbours = as_matrix(len(regions), links)[origin][:, origin]
    return [traffic(np.random.default_rng(seed), neighbours, regions[origin]) for seed in seeds]


def shape(name):
    table = pd.read_csv(DATA / f"shapes/{name}.csv")
    return Points.of(table.iloc[:, :2]), table.labels0.to_numpy()
