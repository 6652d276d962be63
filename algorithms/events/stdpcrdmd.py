from ...core.settings.events import RdmdSettings
from .shared import PeakTool


class StDpcRdmd(PeakTool):
    """Finds bursts of events that are close in space and time, such as earthquake sequences or outbreaks.

    Choose the layer and its time field. All else is chosen from the data, and the log says what was used.

    A cluster is a place and a period in which events are at least twice as dense as usual, and more so than chance
    would explain. Clusters may differ in size, density and shape. A place that is always busy is not a cluster, and
    neither is a season or any other rhythm that the whole map shares.

    Method: the default is our own, in the frame of ST-DPC-RDMD ("Spatial-temporal density peaks clustering algorithm
    with relative density and Mahalanobis distance"). PUBLISHED, under Advanced, runs the paper's method.
    """

    title = "Find event clusters (ST-DPC-RDMD)"
    keywords = "cluster, spatio-temporal, time, density peaks, burst, hotspot, earthquake, aftershock, outbreak"
    settings = RdmdSettings
    method = "rdmd:event_clusters"
