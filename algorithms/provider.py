"""The list of tools."""

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from .base import RESOURCES
from .evaluation.compare import Compare
from .evaluation.scorestays import ScoreStays
from .evaluation.simulate import Simulate
from .evaluation.sweep import Sweep
from .evaluation.validity import Validity
from .events.densitypeaks import DensityPeaks
from .events.families import Families
from .events.scan import Scan
from .events.stdbscan import StDbscan
from .events.stdpcrdmd import StDpcRdmd
from .events.stoptics import StOptics
from .events.stsnndpc import StSnnDpc
from .networks.adjacency import Adjacency
from .networks.fdca import Fdca
from .networks.movingregions import MovingRegions
from .networks.rasterregions import RasterRegions
from .networks.spatimeclus import SpaTimeClus
from .outputs.formats import offered_suffixes
from .regions.hrmksc import HrmKsc
from .regions.kmedoids import KMedoids
from .regions.njw import Njw
from .tracks.stagnes import StAgnes
from .tracks.staypoints import StayPoints
from .tracks.stcfsfdp import StCfsfdp

TOOLS = (
    *(StDpcRdmd, StDbscan, StOptics, StSnnDpc, DensityPeaks),
    *(Scan, Families),
    *(StCfsfdp, StayPoints, StAgnes),
    *(HrmKsc, Njw, KMedoids),
    *(Fdca, MovingRegions, RasterRegions, SpaTimeClus, Adjacency),
    *(Compare, Validity, ScoreStays, Sweep, Simulate),
)


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "spacetime"

    def name(self) -> str:
        return "Space-Time Clustering"

    def icon(self) -> QIcon:
        return QIcon(str(RESOURCES / "icon.svg"))

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return offered_suffixes()

    def loadAlgorithms(self) -> None:
        for tool in TOOLS:
            self.addAlgorithm(tool())
