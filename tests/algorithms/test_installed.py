"""The zip, unpacked into a clean profile and run through the real qgis_process."""

import json
import os
import subprocess
import sys
from zipfile import ZipFile

import pytest
from qgis.core import QgsVectorLayer

from spacetime_clustering.tests.support.datasets import DATA, ROOT
from spacetime_clustering.tests.support.layers import burst_layer, column, save


@pytest.fixture(scope="module")
def qgis_process(tmp_path_factory):
    home = tmp_path_factory.mktemp("profile")
    subprocess.run([sys.executable, ROOT / "scripts/package.py", home / "plugin.zip"], check=True)
    ZipFile(home / "plugin.zip").extractall(home / "profiles/default/python/plugins")
    links = os.environ.get("QGIS_PLUGINPATH")
    paths = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path != links]
    environment = os.environ | {"QGIS_CUSTOM_CONFIG_PATH": str(home), "QGIS_PLUGINPATH": ""}

    def call(*arguments, first_on_path=""):
        env = environment | {"PYTHONPATH": os.pathsep.join([str(first_on_path), *paths])}
        return subprocess.run(["qgis_process", *arguments], env=env, cwd=home, capture_output=True, text=True)

    assert call("plugins", "enable", "spacetime_clustering").returncode == 0
    return call


@pytest.mark.realdata
def test_clusters_the_wenchuan_sequence(qgis_process, tmp_path):
    source = f"delimitedtext://file://{DATA}/events/sequences/20080512062804_eq.csv?xField=Lon&yField=Lat&crs=EPSG:4326"
    done = qgis_process(
        *("--json", "run", "spacetime:stdpcrdmd", "--", f"INPUT={source}", "DATETIME_FIELD=Date"),
        *("TIME_OF_DAY_FIELD=Time", "PEAK_FIELD=Mag", f"OUTPUT={tmp_path}/out.gpkg", f"CLUSTERS={tmp_path}/peaks.gpkg"),
    )
    results = json.loads(done.stdout)["results"]
    assert results["NUM_NOISE"] <= 0.2 * 493
    assert QgsVectorLayer(results["OUTPUT"]).renderer().dump().startswith("CATEGORIZED")
    assert 8.0 in column(QgsVectorLayer(results["CLUSTERS"]), "PEAK_VALUE")


def test_clusters_and_styles_a_file(qgis_process, tmp_path):
    source = save(burst_layer(), tmp_path / "in.gpkg")
    done = qgis_process(
        *("--json", "run", "spacetime:stdpcrdmd", "--", f"INPUT={source}", "DATETIME_FIELD=time", "WINDOW=6 h"),
        *("DATE_ORDER=DMY", f"OUTPUT={tmp_path}/out.gpkg", f"REPORT={tmp_path}/report.html"),
    )
    results = json.loads(done.stdout)["results"]
    assert (results["NUM_CLUSTERS"], results["WINDOW"]) == (3, "6 h")
    assert QgsVectorLayer(results["OUTPUT"]).renderer().dump().startswith("CATEGORIZED")


@pytest.mark.parametrize("library", ["scipy", "shapely"])
def test_without_a_library_the_plugin_loads_and_the_tool_names_the_command(qgis_process, tmp_path, library):
    (tmp_path / "sitecustomize.py").write_text(f"import sys\nsys.modules['{library}'] = None")
    source = save(burst_layer(), tmp_path / "in.gpkg")
    done = qgis_process(
        *("run", "spacetime:stdpcrdmd", "--", f"INPUT={source}", "DATETIME_FIELD=time", "OUTPUT=TEMPORARY_OUTPUT"),
        first_on_path=tmp_path,
    )
    assert f"pip install --upgrade {library}" in done.stderr
    assert "Traceback" not in done.stdout + done.stderr
