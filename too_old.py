"""Stands in for the plugin under a Python that cannot load it, as in QGIS 3.40.0 to 3.40.5 for macOS."""

import sys

from qgis.core import Qgis, QgsMessageLog

_TITLE = "Space-Time Clustering"


class Notice:
    def initProcessing(self) -> None:
        print(self._sentence(), file=sys.stderr)

    def initGui(self) -> None:
        from qgis.utils import iface

        QgsMessageLog.logMessage(self._sentence(), _TITLE, Qgis.MessageLevel.Critical)
        iface.messageBar().pushCritical(_TITLE, self._sentence())

    def unload(self) -> None:
        pass

    def _sentence(self) -> str:
        found = ".".join(map(str, sys.version_info[:2]))
        return f"{_TITLE} needs Python 3.10 or later, and this QGIS has {found}: install a newer QGIS."
