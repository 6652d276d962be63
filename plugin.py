"""What QGIS calls to load and unload the plugin."""

from qgis.core import QgsApplication

from .algorithms.provider import Provider


class Plugin:
    def initProcessing(self) -> None:
        self.provider = Provider()
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self.provider)
