import gc
import time

import pytest
from qgis.core import QgsProcessingContext, QgsProject, QgsVectorLayer
from qgis.PyQt import sip

from spacetime_clustering import classFactory


@pytest.fixture(scope="session", autouse=True)
def plugin(qgis_processing):
    loaded = classFactory(None)
    loaded.initGui()
    yield loaded
    loaded.unload()
    # QGIS keeps the frames of a test in which a tool raised. A layer that outlives GDAL there crashes the process.
    for each in gc.get_objects():
        if type(each) in (QgsVectorLayer, QgsProcessingContext) and sip.ispyowned(each) and not sip.isdeleted(each):
            sip.delete(each)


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
