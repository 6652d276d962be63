"""One run of a tool: its parameters' values, its log and its progress."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsProperty,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QVariant

from ..core.numerics.threads import Given, Result, attended
from ..core.types import InputError, Progress, part_of


def is_null(value: object) -> bool:
    """QGIS 3 hands NULL over as a QVariant, and QGIS 4 as None."""
    return value is None or isinstance(value, QVariant)


@dataclass(frozen=True)
class Job:
    """The getters return None, or nothing, for a parameter that is blank."""

    tool: QgsProcessingAlgorithm
    parameters: dict[str, Any]
    context: QgsProcessingContext
    feedback: QgsProcessingFeedback
    warnings: list[str] = field(default_factory=list)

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

    def layer(self, name: str) -> QgsVectorLayer | None:
        """The whole layer behind a source."""
        value = self.raw(name)
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            value = value.source.valueAsString(self.context.expressionContext())[0]
        layer = QgsProcessingUtils.mapLayerFromString(value, self.context) if isinstance(value, str) else value
        return layer if isinstance(layer, QgsVectorLayer) else None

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
