"""Whole runs from one GeoPackage to another, by each way of calling a tool, and by the peers."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from spacetime_clustering.core.points import Points
from spacetime_clustering.tests.benchmarks import peers

FOLDER = tempfile.TemporaryDirectory()
SOURCES = ("GeoPackage", "Shapefile", "Delimited text", "Memory")


def _start_qgis(folder):
    os.environ["QGIS_CUSTOM_CONFIG_PATH"] = str(folder / "profile")
    from qgis.core import QgsApplication

    (application := QgsApplication([], False)).initQgis()
    from processing.core.Processing import Processing

    Processing.initialize()
    return application


def _load_plugin():
    from spacetime_clustering import classFactory

    (plugin := classFactory(None)).initProcessing()
    return plugin


def _as_source(path, source):
    from qgis.core import QgsFeatureRequest, QgsVectorLayer

    from spacetime_clustering.tests.support.layers import save

    if source == "GeoPackage":
        return path
    layer, copy = QgsVectorLayer(path), Path(tempfile.mkdtemp(dir=FOLDER.name), "in")
    if source == "Memory":
        return layer.materialize(QgsFeatureRequest())
    lines = ["x,y,time,label"]
    for row in layer.getFeatures():
        x, y = row.geometry().asPoint()
        lines.append(f"{x:.2f},{y:.2f},{row['time'].toString('yyyy-MM-ddTHH:mm:ssZ')},{row['label']}")
    copy.write_text("\n".join(lines))
    address = f"{copy.as_uri()}?type=csv&xField=x&yField=y&crs={layer.crs().authid()}"
    if source == "Delimited text":
        return QgsVectorLayer(address, "in", "delimitedtext")
    return save(QgsVectorLayer(f"{address}&field=time:text", "in", "delimitedtext"), copy.with_suffix(".shp"))


def loading(path):
    """The call returns the seconds that the first load took."""
    application, start = _start_qgis(Path(path).parent), time.perf_counter()
    kept = _load_plugin(), application, time.perf_counter() - start
    return lambda: kept[-1]


def in_qgis(name, path, given, through="processing.run", source="GeoPackage"):
    """The call returns the longest wait between two moves of the progress bar. Each move checks for Cancel."""
    folder, full_name = Path(FOLDER.name), name if ":" in name else f"spacetime:{name}"
    parameters = {"INPUT": path} | ({} if name == "validity" else {"OUTPUT": str(folder / "out.gpkg")}) | given
    if through == "qgis_process":
        os.environ["QGIS_CUSTOM_CONFIG_PATH"] = str(folder / "profile")
        subprocess.run(["qgis_process", "plugins", "enable", "spacetime_clustering"], capture_output=True, check=False)
        command = ["qgis_process", "run", full_name, "--", *(f"{key}={value}" for key, value in parameters.items())]
        return lambda: subprocess.run(command, capture_output=True, check=True)
    kept = [_start_qgis(folder), _load_plugin()]
    from qgis import processing
    from qgis.core import QgsProcessingFeedback

    from spacetime_clustering.tests.support.layers import model_of

    parameters["INPUT"] = _as_source(path, source)

    def call():
        kept[2:] = [time.perf_counter()]
        if through == "model":
            return processing.run(model_of(name, parameters), {})
        feedback = QgsProcessingFeedback()
        feedback.progressChanged.connect(lambda _done: kept.append(time.perf_counter()))
        processing.run(full_name, parameters, feedback=feedback)
        return float(np.diff([*kept[2:], time.perf_counter()]).max())

    return call


def by_peer(name, path):
    import geopandas
    import sklearn.cluster  # noqa: F401
    import trackintel

    def call():
        table = geopandas.read_file(path)
        if name == "hdbscan":
            table["CLUSTER_ID"] = peers.hdbscan(Points.of(table.get_coordinates(), table.time.astype("int64")))
        else:
            fixes = trackintel.Positionfixes(table.rename(columns={"track": "user_id", "time": "tracked_at"}))
            table = peers.trackintel_stays(fixes, 50, 3)[0]
        geopandas.GeoDataFrame(table).to_file(Path(path).with_name("peer.gpkg"))

    return call
