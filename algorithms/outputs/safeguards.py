"""Refusing, before the work starts, any destination that cannot be written without loss."""

import os
from pathlib import Path

from qgis.core import QgsProcessingUtils, QgsProviderRegistry, QgsVectorLayer

from ...core.types import InputError
from ..job import Job
from .containers import check_is_unlocked, is_database, other_content
from .formats import COLLECTIONS, UNFIT_SUFFIXES, sidecars_of
from .moves import is_held_open
from .namesakes import namesakes_of
from .targets import Target, is_same_file, source_of


def check_targets(job: Job, targets: dict[str, Target]) -> None:
    inputs = (each.name() for each in job.tool.parameterDefinitions() if each.type() in ("source", "raster"))
    taken = {name: source for name in inputs if (source := source_of(job, name))}
    for name, target in targets.items():
        if clash := next((other for other, place in taken.items() if target.overlaps(place)), None):
            raise InputError(f"{name} would overwrite {clash}. Choose another file, or another table in it.")
        taken[name] = target
    for name, target in targets.items():
        if target.path:
            _check_path(name, target.path)
            tables = [
                other.layer_name for other in targets.values() if other.path and is_same_file(other.path, target.path)
            ]
            _check_earlier_files(job, name, target, target.path, tables)


def _check_path(name: str, path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"The folder for {name}, {path.parent}, does not exist. Create it first.")
    if path.is_dir():
        raise InputError(f"{name}, {path}, is a folder, and may hold other layers. Give a name that is not taken.")
    if path.suffix.lower().removeprefix(".") in UNFIT_SUFFIXES:
        raise InputError(f"{name} cannot be a {path.suffix} file, which would not keep its fields. Try a GeoPackage.")


def _check_earlier_files(job: Job, name: str, target: Target, path: Path, tables: list[str]) -> None:
    earlier = [file for file in (path, *sidecars_of(path)) if file.exists()]
    if not earlier:
        return
    if not path.exists() and (owners := namesakes_of(path)) and earlier[0].stem == path.stem:
        raise InputError(
            f"{name} would overwrite {earlier[0].name}, which goes with {owners[0].name}. Choose another name."
        )
    if protected := next((file for file in earlier if not os.access(file, os.W_OK)), None):
        raise InputError(f"{name} would replace {protected}, which is read-only. Choose another file.")
    shown = _open_layers(job, target)
    if edited := next((layer for layer in shown if layer.isEditable()), None):
        raise InputError(
            f"{name} would replace the layer '{edited.name()}', which is being edited. Stop editing it first."
        )
    if is_database(path):
        check_is_unlocked(path, tables)
    elif held := next(filter(is_held_open, earlier), None):
        cure = f"Remove the layer '{shown[0].name()}' from the project" if shown else "Close the program that has it"
        raise InputError(f"{name} cannot replace {held} while that is open. {cure}, or choose another file.")
    has_layers = target.driver in COLLECTIONS and path.exists() and path.stat().st_size
    if has_layers and (others := other_content(path, tables)):
        raise InputError(
            f"{name} would replace {path}, which also holds '{others[0]}'. A {path.suffix} file cannot be changed "
            "without losing its other content, such as formulas and formatting. Choose a new file."
        )


def _open_layers(job: Job, target: Target) -> list[QgsVectorLayer]:
    """The project's layers that show what is to be replaced."""
    project = job.context.project()
    layers = QgsProcessingUtils.compatibleVectorLayers(project, [], False) if project else []
    shown = []
    for layer in layers:
        parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
        if parts.get("path") and target.overlaps(Target(layer.source(), Path(parts["path"]), parts.get("layerName"))):
            shown.append(layer)
    return shown
