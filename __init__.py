"""Space-Time Clustering, a QGIS Processing plugin. Importing this package loads nothing of QGIS."""


def classFactory(_iface: object) -> object:
    from .plugin import Plugin

    return Plugin()
