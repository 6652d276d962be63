"""Space-Time Clustering, a QGIS Processing plugin. Importing this package loads nothing of QGIS."""

import sys


def classFactory(_iface: object) -> object:
    if sys.version_info < (3, 10):  # noqa: UP036
        from .too_old import Notice

        return Notice()
    from .plugin import Plugin

    return Plugin()
