"""The data that is timed, as arrays and as GeoPackages."""

import numpy as np
import pyarrow as pa
from scipy.ndimage import gaussian_filter

from spacetime_clustering.core.points import Points
from spacetime_clustering.core.simulate.city import simulate_city
from spacetime_clustering.core.simulate.sensors import simulate_sensors
from spacetime_clustering.core.simulate.tracks import simulate_tracks

DAY, START = 86_400, 1_600_000_000


def bands(*, is_smooth):
    """100 bands of 500 by 500 cells: four random fields that each have a cycle, or six blocks."""
    rng, time = np.random.default_rng(0), np.linspace(0, 1, 100)[:, None, None]
    if is_smooth:
        fields = gaussian_filter(rng.normal(size=(4, 500, 500)), (0, 25, 25))
        return rng.normal(
            sum(each / each.std() * np.sin(3 * at * time + at + 1) for at, each in enumerate(fields)), 0.05
        )
    row, column = np.indices((500, 500))
    return rng.normal(np.sin(9 * time + column // 170 + 3 * (row // 250)), 0.7)


def events(size):
    """A 200 km square over 347 days, with 80% of the points in bursts of 1,600."""
    rng, box = np.random.default_rng(size), np.array([2e5, 2e5, 347 * DAY])
    labels = np.where(rng.random(size) < 0.8, rng.integers(max(size // 2000, 1), size=size), -1)
    bursts = rng.random((labels.max() + 1, 3))[labels] * box + rng.normal(size=(size, 3)) * [400, 400, 2.3 * DAY]
    values = np.where(labels[:, None] < 0, rng.random((size, 3)) * box, bursts)
    return Points.of(values[:, :2], values[:, 2].round()), labels


def tracks(size):
    made = simulate_tracks(indoor=False, size=size, rng=size)
    return Points.of(made.xy, made.time, made.track), made.labels


def city(size):
    made = simulate_city(size=size, rng=size)
    return Points.of(made.xy, made.time), made.labels


def sensors(sites, times=288):
    return simulate_sensors(same_mean=True, sites=sites, regions=4, times=times, rng=sites)


def write_geopackage(path, kind, size, *, piled=False, degrees=False, time="UTC"):
    """`time` is UTC, zoneless or text. Sensors have 100 readings each, which count towards the size."""
    import shapely
    from osgeo import gdal, ogr, osr

    gdal.UseExceptions()
    if kind == "sensors":
        grid = sensors(max(size // 100, 10), 100)
        xy, columns = (
            grid.xy,
            {"site": np.arange(len(grid.xy))} | {f"t{at}": each for at, each in enumerate(grid.series.T)},
        )
    else:
        points, labels = {"events": events, "tracks": tracks, "city": city}[kind](size)
        stamps = (START + points.time).astype("datetime64[s]")
        times = (
            np.datetime_as_string(stamps)
            if time == "text"
            else pa.array(stamps, pa.timestamp("s", "UTC" if time == "UTC" else None))
        )
        xy, columns = points.coords, {"time": times, "track": points.group, "label": labels}
    if piled:
        step = np.ptp(np.quantile(xy, [0.01, 0.99], axis=0), axis=0) / 4
        xy = np.round(xy / step) * step
    xy = xy / 111_000 + [10, 0] if degrees else np.add(xy, [4e5, 5e6])
    shapes = pa.concat_arrays(
        [pa.array(shapely.to_wkb(shapely.points(part)), pa.binary()) for part in np.array_split(xy, 20)]
    )
    table = pa.table(columns | {"geom": shapes})
    with ogr.GetDriverByName("GPKG").CreateDataSource(str(path)) as file:
        layer = file.CreateLayer("rows", osr.SpatialReference(epsg=4326 if degrees else 32633), ogr.wkbPoint)
        for field in table.drop_columns("geom").schema:
            layer.CreateFieldFromPyArrowSchema(field)
        file.StartTransaction()
        layer.WritePyArrow(table, ["GEOMETRY_NAME=geom"])
        file.CommitTransaction()
