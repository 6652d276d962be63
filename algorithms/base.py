"""What every tool shares: its entry in the toolbox, and how a run starts, fails and ends."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from .. import core
from ..core.clustering import Clustering
from ..core.settings import MethodSettings
from ..core.types import InputError
from .job import Job, Results
from .outputs.writer import Writer
from .parameters import counts, values_used
from .requirements import check_libraries

RESOURCES = Path(__file__).parent.parent / "resources"
_GROUPS = {
    "events": "Events",
    "tracks": "Tracks",
    "regions": "Hot regions",
    "networks": "Sensor networks",
    "evaluation": "Evaluation",
}


class Tool(QgsProcessingAlgorithm):
    """A tool's id and group are the names of its file and folder, and its docstring is its help.

    `work` imports what needs more than numpy, so that the plugin loads quickly and without those libraries.
    """

    title: str
    keywords: str
    # Its method's settings, and the method as "module:function" in the core.
    settings: type[Any] = MethodSettings
    method: str
    # The most memory that the method needs, for refusing a layer that cannot fit.
    bytes_in_a_row = 1000

    def inputs(self) -> list[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def results(self) -> list[QgsProcessingOutputDefinition]:
        """The outputs that are not layers or files. These are a clustering's."""
        return [*counts(), *values_used(self.settings)]

    def work(self, job: Job, writer: Writer) -> Results:
        """Do the work, and return the values of `results`."""
        raise NotImplementedError

    def cluster(self, job: Job, *arguments: Any, **named: Any) -> Clustering:
        """Call the method, which is imported only now."""
        return job.compute(resolve_name(f"{core.__name__}.{self.method}"), *arguments, **named)

    def name(self) -> str:
        return self.__module__.split(".")[-1]

    def displayName(self) -> str:
        return self.title

    def groupId(self) -> str:
        return self.__module__.split(".")[-2]

    def group(self) -> str:
        return _GROUPS[self.groupId()]

    def tags(self) -> list[str]:
        return self.keywords.split(", ")

    def icon(self) -> QIcon:
        return QIcon(str(RESOURCES / "icon.svg"))

    def shortDescription(self) -> str:
        return self.shortHelpString().partition("\n")[0]

    def shortHelpString(self) -> str:
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in (self.__doc__ or "").split("\n\n"))

    def createInstance(self) -> "Tool":
        return type(self)()

    def initAlgorithm(self, _configuration: dict[str, Any] | None = None) -> None:
        for parameter in self.inputs():
            self.addParameter(parameter)
        for result in self.results():
            self.addOutput(result)

    def processAlgorithm(
        self, parameters: dict[str, Any], context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> dict[str, Any]:
        try:
            return self._run(Job(self, parameters, context, feedback or QgsProcessingFeedback()))
        except InputError as error:
            message = str(error)
        except OSError as error:
            message = f"A file could not be written: {error}. Check that its folder is writable and has room."
        # QGIS never lets go of this frame once it has raised, and these hold layers open.
        del parameters, context
        raise QgsProcessingException(message)

    def postProcessAlgorithm(self, context: QgsProcessingContext, _feedback: QgsProcessingFeedback) -> dict[str, Any]:
        self._writer.apply_styles(context)
        # It refers to this tool in turn, so its layers would stay open until garbage is collected.
        del self._writer
        return {}

    def _run(self, job: Job) -> dict[str, Any]:
        check_libraries(for_report=bool(job.raw("REPORT")))
        with job.closing:
            writer = Writer(job)
            results = self.work(job, writer) | writer.commit()
        self._writer = writer
        return results
