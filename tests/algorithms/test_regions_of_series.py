"""Islands, variables, weights and profiles in FDCA, and the tools for moving regions and for rasters."""

from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal
from qgis.core import (
    QgsDateTimeRange,
    QgsFeatureRequest,
    QgsProcessingException,
    QgsRasterLayer,
    QgsVectorLayerTemporalContext,
)

from spacetime_clustering.algorithms.inputs.families import given_families, recognised_families
from spacetime_clustering.core.simulate.sensors import simulate_moving_patch
from spacetime_clustering.tests.support.bursts import MARCH_2021
from spacetime_clustering.tests.support.datasets import DATA
from spacetime_clustering.tests.support.layers import DAY, make_layer, run, save, save_raster, utc
from spacetime_clustering.tests.support.scores import ari, same_partition

ROW, COLUMN = np.divmod(np.arange(36), 6)
XY = np.column_stack([COLUMN, ROW]) * 100.0 + [5e5, 5e6]
NOISE = np.random.default_rng(0).normal(size=(2, 36, 12))
HEAT, RAIN = NOISE[0] + 8 * (ROW[:, None] < 3), 1000 * (NOISE[1] + 8 * (COLUMN[:, None] < 3))
QUARTERS = ROW // 3 * 2 + COLUMN // 3
YEAR_2000 = 946_684_800


def wide(prefix, series):
    return {f"{prefix}_{2001 + at}": values for at, values in enumerate(series.T)}


def test_islands_do_not_use_up_the_count():
    corners = XY + np.where(np.arange(36)[:, None] == 35, 500, 0)
    squares = [f"POLYGON(({x} {y}, {x + 100} {y}, {x + 100} {y + 100}, {x} {y + 100}, {x} {y}))" for x, y in corners]
    found = run("fdca", make_layer(squares, kind="Polygon", **wide("t", HEAT)), CLUSTER_COUNT=2)
    assert same_partition(found.labels, ROW < 3)
    assert "1 islands or separate parts are linked" in found.log


@pytest.mark.parametrize(("fewest", "count"), [(1, 3), (2, 2)])
def test_of_given_links_only_parts_under_min_sites_are_joined(fewest, count):
    starts = [site for site in range(34) if site != 17]
    edges = make_layer([None] * 33, kind="None", FROM_ID=starts, TO_ID=[site + 1 for site in starts])
    layer = make_layer(XY, id=np.arange(36), **wide("t", HEAT))
    assert run("fdca", layer, ID_FIELD="id", EDGES=edges, CLUSTER_COUNT=1, MIN_SITES=fewest)["NUM_CLUSTERS"] == count


@pytest.mark.parametrize("tool", ["fdca", pytest.param("spatimeclus", marks=pytest.mark.once)])
def test_several_variables_of_a_long_table_or_a_wide_one(tool):
    long = make_layer(XY.repeat(12, axis=0), year=[*range(2001, 2013)] * 36, heat=HEAT.ravel(), rain=RAIN.ravel())
    found = run(tool, long, DATETIME_FIELD="year", VALUE_FIELDS=["heat", "rain"], CLUSTERS="memory:")
    assert same_partition(found.labels, QUARTERS.repeat(12))
    assert sorted(found.column("MEAN_HEAT", "CLUSTERS")) == pytest.approx([0, 0, 8, 8], abs=0.3)
    assert same_partition(run(tool, make_layer(XY, **wide("pm10", HEAT), **wide("pm25", RAIN))).labels, QUARTERS)


def test_variables_of_a_long_table_are_not_taken_for_times():
    long = make_layer(XY.repeat(12, axis=0), id=np.arange(36).repeat(12), heat=HEAT.ravel(), rain=RAIN.ravel())
    with pytest.raises(QgsProcessingException, match="DATETIME_FIELD"):
        run("fdca", long, ID_FIELD="id", VALUE_FIELDS=["heat", "rain"])


@pytest.mark.parametrize(
    ("names", "recognised", "given"),
    [
        ("no2_2020 no2_2021 o3_2020 o3_2021", "no2 o3", "no2 o3"),
        ("2020_max 2021_max 2020_min 2021_min", "max min", "max min"),
        ("q1_2020 q2_2020 q3_2020 q4_2020 q1_2021", "q", "q"),
        ("t1 t2 t3 code1 code2", "t", "t code"),
        ("Jan2020 Feb2020 Jan2021 Feb2021", "jan feb", ""),
    ],
)
def test_families_of_fields(names, recognised, given):
    assert [" ".join(each(names.split())) for each in (recognised_families, given_families)] == [recognised, given]


def test_weights_and_groups_that_are_not_connected():
    series = NOISE[0] + 8 * (ROW[:, None] % 2)
    layer = make_layer(XY, people=[None, *[2.0] * 35], **wide("t", series))
    found = run("fdca", layer, CONNECTED=False, WEIGHT_FIELD="people", CLUSTERS="memory:")
    assert same_partition(found.labels, ROW % 2)
    assert found.column("WEIGHT", "CLUSTERS") == [36, 36]
    assert min(found.column("FIT")) > 0.5


def test_a_site_that_moves_far_is_named():
    places = np.vstack([XY, XY[:2] + np.array([[3, 0], [5000, 0]])])
    layer = make_layer(places, id=[f"s{site}" for site in (*range(36), 0, 1)], **wide("t", np.vstack([HEAT, HEAT[:2]])))
    (warning,) = run("fdca", layer, ID_FIELD="id").warnings
    assert ("'s1' (5,000 m)" in warning, "s0" in warning) == (True, False)


def test_profiles_and_what_the_report_says_of_them():
    found = run("fdca", make_layer(XY, **wide("t", HEAT)), PROFILES="memory:", REPORT="TEMPORARY_OUTPUT")
    assert found.column("TIME", "PROFILES") == [*range(2001, 2013)] * 2
    for name, share in (("Q1", 0.25), ("MEDIAN", 0.5), ("Q3", 0.75)):
        quantiles = [np.quantile(HEAT[found.labels == region], share, axis=0) for region in (0, 1)]
        assert found.column(name, "PROFILES") == pytest.approx(np.ravel(quantiles))
    report = Path(found["REPORT"]).read_text("utf-8")
    assert report.count("higher than elsewhere") == report.count("lower than elsewhere") == 1


def shown_at(layer, seconds):
    context = QgsVectorLayerTemporalContext()
    context.setLayer(layer)
    expression = layer.temporalProperties().createFilterString(context, QgsDateTimeRange(*utc([seconds, seconds + 1])))
    return len(list(layer.getFeatures(QgsFeatureRequest().setFilterExpression(expression))))


def test_moving_regions_have_a_row_for_each_site_and_period_and_play(tmp_path):
    made = simulate_moving_patch(side=10, periods=5)
    fields = {f"t{at}": [*values.tolist(), 0.0] for at, values in enumerate(made.series.T)}
    sites = save(make_layer([*np.add(made.xy, [5e5, 5e6]), None], **fields), tmp_path / "sites.gpkg")
    found = run(
        "movingregions", sites, TIME_STEP="5 min", WINDOW="30 min", OUTPUT=tmp_path / "o.gpkg", CLUSTERS="memory:"
    )
    assert ari(made.labels.ravel(), found.labels[:-1]) > 0.9
    assert found.column("t0") == [*made.series[:, 0].repeat(5), 0]
    assert found.column("START_TIME") == [0, 1800, 3600, 5400, 7200] * 100 + [None]
    assert found.column("CLUSTER_ROLE")[-1] == "no geometry"
    assert found.column("END_TIME", "CLUSTERS") == [9000, 9000]
    assert found.column("MAX_SITES", "CLUSTERS")[1] == found.labels[:-1].reshape(100, 5).sum(axis=0).max()
    found.layer().loadDefaultStyle()
    assert shown_at(found.layer(), YEAR_2000 + 1800) == 100


def test_moving_regions_of_a_long_table_by_months_in_a_zone():
    days = [f"2021-{month:02}-{day:02} 00:30" for month in (3, 4) for day in range(1, 7)]
    values = np.where((np.arange(36)[:, None] == 0) & (np.arange(12) >= 6), None, HEAT).ravel().tolist()
    layer = make_layer(XY.repeat(12, axis=0), day=days * 36, heat=values)
    found = run(
        "movingregions", layer, DATETIME_FIELD="day", VALUE_FIELD="heat", WINDOW="1 month", TIME_ZONE="Europe/Berlin"
    )
    assert found.column("START_TIME") == utc([MARCH_2021 - 3600, MARCH_2021 + 31 * DAY - 7200]) * 36
    assert (found["WINDOW"], found.column("CLUSTER_ROLE")[:3]) == ("1 mo", ["member", "no readings", "member"])
    assert same_partition(found.labels[2:], (ROW < 3).repeat(2)[2:])
    assert shown_at(found.layer(), MARCH_2021 + 31 * DAY - 7200) == 36


def cells_of(path):
    with gdal.ExceptionMgr(useExceptions=True):
        return gdal.Open(str(path)).ReadAsArray().astype(int)


def test_a_raster_gives_a_styled_raster_areas_and_profiles(tmp_path):
    bands = HEAT.T.reshape(12, 6, 6).copy()
    bands[:, :, 4] = -1
    source = save_raster(bands, tmp_path / "heat.tif", [f"heat_2021-03-{day:02}" for day in range(1, 13)], no_data=-1)
    outputs = {"OUTPUT": tmp_path / "out.tif", "AREAS": "memory:", "PROFILES": "memory:", "REPORT": "TEMPORARY_OUTPUT"}
    found = run("rasterregions", source, CONNECTED=False, **outputs)
    ids = cells_of(found["OUTPUT"]).ravel()
    assert same_partition(ids - 1, np.where(COLUMN == 4, -1, ROW < 3))
    assert [area.geometry().area() for area in found.layer("AREAS").getFeatures()] == [15e4, 15e4]
    assert found.column("TIME", "PROFILES")[:2] == utc([MARCH_2021, MARCH_2021 + DAY])
    layer = QgsRasterLayer(found["OUTPUT"])
    assert (layer.extent(), layer.crs()) == (QgsRasterLayer(source).extent(), QgsRasterLayer(source).crs())
    assert [each.label for each in layer.renderer().classes()] == ["1 (15)", "2 (15)"]
    assert run("rasterregions", source, CLUSTER_COUNT=1, **outputs)["NUM_CLUSTERS"] == 1


def test_the_style_of_a_raster_of_the_same_name_is_left_alone(tmp_path):
    (style := tmp_path / "heat.qml").write_text("the input's")
    run("rasterregions", save_raster(HEAT.T.reshape(12, 6, 6), tmp_path / "heat.tiff"), OUTPUT=tmp_path / "heat.tif")
    assert style.read_text() == "the input's"


def test_a_netcdf_files_times_and_scale_are_read(tmp_path):
    with gdal.ExceptionMgr(useExceptions=True):
        file = gdal.Open(save_raster(HEAT.T.reshape(12, 6, 6).round(), tmp_path / "heat.tif"), gdal.GA_Update)
        file.SetMetadata({"time#units": "hours since 2021-3-1 00:00:0.0"})
        for at in range(12):
            file.GetRasterBand(at + 1).SetMetadata({"NETCDF_DIM_time": str(6 * at)})
            file.GetRasterBand(at + 1).SetOffset(100)
        file.Close()
    found = run("rasterregions", str(tmp_path / "heat.tif"), OUTPUT="TEMPORARY_OUTPUT", PROFILES="memory:")
    assert found.column("TIME", "PROFILES")[:2] == utc([MARCH_2021, MARCH_2021 + 6 * 3600])
    assert min(found.column("MEDIAN", "PROFILES")) > 95


@pytest.mark.parametrize(
    ("bands", "output", "cause"),
    [(1, "out.tif", "a band for each"), (3, "in.tif", "overwrite"), (3, "out.png", ".tif")],
)
def test_what_cannot_work_for_a_raster_is_named(tmp_path, bands, output, cause):
    source = save_raster(HEAT.T[:bands].reshape(-1, 6, 6), tmp_path / "in.tif")
    with pytest.raises(QgsProcessingException, match=cause):
        run("rasterregions", source, OUTPUT=tmp_path / output)


@pytest.mark.realdata
@pytest.mark.once
def test_us_counties_give_eight_regions_of_real_size():
    found = run("fdca", str(DATA / "sensors/us_counties_covid.gpkg"), CLUSTER_COUNT=8)
    sizes = np.bincount(found.labels[~np.isin(found.column("STATEFP"), ["02", "15"])])
    assert (found["NUM_CLUSTERS"], np.count_nonzero(sizes >= 20) >= 6) == (8, True)


@pytest.mark.realdata
@pytest.mark.once
def test_britains_temperatures_part_land_from_sea():
    found = run("rasterregions", str(DATA / "sensors/era5_uk_2019_03.grib"), OUTPUT="TEMPORARY_OUTPUT")
    ids = cells_of(found["OUTPUT"])

    def regions_at(*places):
        return {ids[round((58 - lat) * 4), round((lon + 10) * 4)] for lon, lat in places}

    land = regions_at((-1.9, 52.5), (-0.1, 51.5), (-7.9, 53.4), (-4.2, 57), (-3.5, 52.3), (-1.5, 53.8))
    assert not land & regions_at((1, 55.5), (-5, 53.7), (-7, 50.8), (-9, 56.5), (-1, 50.2))
