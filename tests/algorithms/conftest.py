import gc
import time

import pytest
from qgis.core import QgsProject

from spacetime_clustering import classFactory


@pytest.fixture(scope="session", autouse=True)
def plugin(qgis_processing):
    loaded = classFactory(None)
    loaded.initGui()
    yield loaded
    loaded.unload()
    # A layer that is collected after QGIS has closed GDAL crashes the process.
    gc.collect()


@pytest.fixture
def project():
    yield QgsProject.instance()
    QgsProject.instance().clear()


@pytest.fixture
def machine_zone(monkeypatch):
    def switch(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield switch
    monkeypatch.undo()
    time.tzset()
