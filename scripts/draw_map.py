"""Draw layers with their saved styles: draw_map.py MAP.png TOP_LAYER [LAYER ...]"""

import sys

from qgis.core import QgsApplication, QgsMapRendererSequentialJob, QgsMapSettings, QgsRasterLayer, QgsVectorLayer
from qgis.PyQt.QtCore import QSize

_LONGER_SIDE = 1100


def draw(picture: str, *paths: str) -> None:
    layers = [(QgsRasterLayer if path.endswith(".tif") else QgsVectorLayer)(path) for path in paths]
    extent = layers[0].extent()
    extent.scale(1.03)
    scale = _LONGER_SIDE / max(extent.width(), extent.height())
    settings = QgsMapSettings()
    settings.setLayers(layers)
    settings.setDestinationCrs(layers[0].crs())
    settings.setOutputSize(QSize(round(extent.width() * scale), round(extent.height() * scale)))
    settings.setExtent(extent)
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    job.renderedImage().save(picture)


if __name__ == "__main__":
    application = QgsApplication([], False)
    application.initQgis()
    draw(*sys.argv[1:])
    application.exitQgis()
