from ...core.settings.events import Thresholds
from .shared import ReachTool


class StDbscan(ReachTool):
    """Finds clusters of points that have enough neighbours within one distance and one time window.

    Use it when you know those thresholds, or must state them. Left blank, they are chosen together from the data.
    With no time field it is plain DBSCAN. Distances are metres on the ground in any CRS.

    Where clusters differ much in density, or some places are always busy, ST-DPC-RDMD does better.

    Method: ST-DBSCAN (Birant and Kut 2007). A border point joins its nearest core point.
    """

    title = "Find dense clusters (ST-DBSCAN)"
    keywords = "cluster, dbscan, spatio-temporal, time, density, hotspot, noise, outlier, crime"
    bytes_in_a_row = 400
    settings = Thresholds
    method = "dbscan:dbscan"
