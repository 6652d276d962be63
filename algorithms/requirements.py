"""The libraries that the tools need, and what to say when one is missing or too old."""

import re
from importlib import import_module

from ..core.types import InputError

_OLDEST = {"numpy": (1, 26), "scipy": (1, 12), "shapely": (2, 0)}
_OLDEST_FOR_REPORTS = {"jinja2": (2, 10)}
_OLDEST_GDAL = (3, 8)


def check_libraries(*, for_report: bool) -> None:
    for library, oldest in (_OLDEST | (_OLDEST_FOR_REPORTS if for_report else {})).items():
        if (found := _version_of(library)) < oldest:
            raise InputError(
                f"This tool needs the Python library {library} {_spelt(oldest)} or later, and QGIS has "
                f"{_spelt(found) or 'none that loads'}: run 'python -m pip install --upgrade {library}' with the "
                "Python that QGIS uses, and restart QGIS."
            )
    if (found := _version_of("osgeo.gdal")) < _OLDEST_GDAL:
        raise InputError(
            f"This tool needs GDAL {_spelt(_OLDEST_GDAL)} or later for Python, and QGIS has "
            f"{_spelt(found) or 'none that loads'}: install a newer QGIS."
        )


def _version_of(library: str) -> tuple[int, ...]:
    try:
        version = import_module(library).__version__
    # A library that was built for another numpy may raise either.
    except (ImportError, ValueError):
        return ()
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def _spelt(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
