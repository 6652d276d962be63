"""One run of a tool: its parameters' values, its log and its progress."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsFeedback,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsProperty,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt, QVariant

from ..core.numerics.threads import Given, Result, attended
from ..core.settings import Own
from ..core.types import InputError, Progress, part_of, silent

if TYPE_CHECKING:
    from .inputs.sources import Source

# The values of a tool's outputs, by their names.
Results = dict[str, Any]


def is_null(value: object) -> bool:
    """QGIS 3 hands NULL over as a QVariant, and QGIS 4 as None."""
    return value is None or isinstance(value, QVariant)


def file_named(value: object) -> Path | None:
    """The file that a source parameter's value names, if it is one."""
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        value = value.source.staticValue()
    # Unlike pathlib, this raises nothing for the address of a layer that is too long to be a path.
    return Path(value) if isinstance(value, str) and os.path.isfile(value) else None


@contextmanager
def as_feedback(progress: Progress) -> Iterator[QgsFeedback]:
    """For QGIS's own code, through which no exception may pass."""
    feedback = QgsFeedback()

    def report(percent: float) -> None:
        try:
            progress(percent / 100)
        except InputError:
            feedback.cancel()

    feedback.progressChanged.connect(report, Qt.ConnectionType.DirectConnection)
    try:
        yield feedback
        progress(1)
    finally:
        feedback.progressChanged.disconnect(report)
        # PyQt may keep `report` for long, and through it the run's context and every layer that it has opened.
        progress = silent


@dataclass(frozen=True)
class Job:
    """The getters return None, or nothing, for a parameter that is blank."""

    tool: QgsProcessingAlgorithm
    parameters: dict[str, Any]
    context: QgsProcessingContext
    feedback: QgsProcessingFeedback
    warnings: list[str] = field(default_factory=list)
    # The inputs that are open, by parameter.
    sources: dict[str, "Source"] = field(default_factory=dict)
    # What is to be closed or removed when the run ends, however it does.
    closing: ExitStack = field(default_factory=ExitStack)

    def raw(self, name: str) -> Any:
        definition = self.tool.parameterDefinition(name)
        if definition is None:
            return None
        value = self.parameters.get(name)
        if isinstance(value, QgsProperty):
            value = value.value(self.context.expressionContext())[0]
        if is_null(value) or (isinstance(value, str) and not value.strip()):
            value = definition.defaultValue()
        return None if is_null(value) else value

    def text(self, name: str) -> str | None:
        value = self.raw(name)
        return None if value is None else str(value)

    def number(self, name: str) -> float | None:
        try:
            value = None if self.raw(name) is None else float(self.raw(name))
        except ValueError:
            value = math.nan
        if value is not None and not math.isfinite(value):
            raise InputError(f"{name} is '{self.raw(name)}'. Give a number, or leave it blank.")
        return value

    def positive(self, name: str) -> float | None:
        if (value := self.number(name)) is not None and value <= 0:
            raise InputError(f"{name} is {value:g}. Give a number above zero, or leave it blank.")
        return value

    def integer(self, name: str) -> int | None:
        value = self.number(name)
        return None if value is None else round(value)

    def flag(self, name: str) -> bool:
        return self.raw(name) is not None and self.tool.parameterAsBoolean(self.parameters, name, self.context)

    def texts(self, name: str) -> list[str]:
        return [] if self.raw(name) is None else self.tool.parameterAsStrings(self.parameters, name, self.context)

    def choices(self, name: str) -> list[str]:
        return list(dict.fromkeys(self.tool.parameterAsEnumStrings(self.parameters, name, self.context)))

    def given(self, settings: type[Own], duration: Callable[["Job", str], float | None]) -> Own:
        """The values of the parameters that `parameters.declared` made for a method's settings."""
        readers: dict[str, Any] = {"switch": Job.flag, "choice": Job.text, "count": Job.integer, "duration": duration}
        declared = settings.declarations().items()
        return settings(**{name: readers.get(each.kind, Job.number)(self, name.upper()) for name, each in declared})

    def layer(self, name: str) -> QgsVectorLayer | None:
        """The whole layer behind a source."""
        value = self.raw(name)
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            value = value.source.valueAsString(self.context.expressionContext())[0]
        if isinstance(value, str):
            value = QgsProcessingUtils.mapLayerFromString(
                value, self.context, True, QgsProcessingUtils.LayerHint.Vector
            )
        return value if isinstance(value, QgsVectorLayer) else None

    def file(self, name: str) -> Path | None:
        return file_named(self.raw(name))

    def log(self, message: str) -> None:
        self.feedback.pushInfo(message)

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self.feedback.pushWarning(message)

    def progress(self, start: float, end: float) -> Progress:
        """For the step that takes the run from `start` to `end`. It stops the run once that is cancelled."""
        return part_of(self._report, start, end)

    def compute(self, method: Callable[Given, Result], /, *args: Given.args, **named: Given.kwargs) -> Result:
        """Call the tool's method from the core, and give it its `progress`. That runs in a thread: pass no layers."""
        call: Callable[..., Result] = method
        return attended(lambda progress: call(*args, **named, progress=progress), self.progress(0.25, 0.65))

    def _report(self, done: float) -> None:
        if self.feedback.isCanceled():
            raise InputError("Cancelled. No output was changed.")
        if 100 * done > self.feedback.progress():
            self.feedback.setProgress(100 * done)
