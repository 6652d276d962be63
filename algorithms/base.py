"""What every tool shares: its entry in the toolbox, and how a run starts, fails and ends."""

from pathlib import Path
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

from ..core.settings import MethodSettings
from ..core.types import InputError
from .job import Job
from .outputs.writer import Writer
from .parameters import counts, values_used

RESOURCES = Path(__file__).parent.parent / "resources"
_GROUPS = {
    "events": "Events",
    "tracks": "Tracks",
    "regions": "Hot regions",
    "networks": "Sensor networks",
    "evaluation": "Evaluation",
}
_LIBRARIES = ("scipy", "shapely", "plotly", "jinja2")


class Tool(QgsProcessingAlgorithm):
    """A tool's id and group are the names of its file and folder, and its docstring is its help.

    `work` imports what needs more than numpy, so that the plugin loads quickly and without those libraries.
    """

    title: str
    keywords: str
    settings: type[MethodSettings] = MethodSettings
    # The most memory that the method needs, for refusing a layer that cannot fit.
    bytes_in_a_row = 1000

    def inputs(self) -> list[QgsProcessingParameterDefinition]:
        raise NotImplementedError

    def results(self) -> list[QgsProcessingOutputDefinition]:
        """The outputs that are not layers or files. These are a clustering's."""
        return [*counts(), *values_used(self.settings)]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        """Do the work, and return the values of `results`."""
        raise NotImplementedError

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
        job = Job(self, parameters, context, feedback or QgsProcessingFeedback())
        try:
            with Writer(job) as self._writer:
                return self.work(job, self._writer) | self._writer.commit()
        except InputError as error:
            message = str(error)
        except OSError as error:
            message = f"A file could not be written: {error}. Check that its folder is writable and has room."
        except ImportError as error:
            library = (error.name or "").partition(".")[0]
            if library not in _LIBRARIES:
                raise
            message = (
                f"This tool needs the Python library {library}. Install it for the Python that QGIS uses, with "
                f"'python -m pip install --upgrade {library}' or, on Debian and Ubuntu, "
                f"'sudo apt install python3-{library}'. Then restart QGIS."
            )
        raise QgsProcessingException(message)

    def postProcessAlgorithm(self, context: QgsProcessingContext, _feedback: QgsProcessingFeedback) -> dict[str, Any]:
        self._writer.apply_styles(context)
        return {}
