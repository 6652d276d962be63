from ...core.settings.events import OpticsSettings
from .shared import ReachTool


class StOptics(ReachTool):
    """Orders points by how easily each is reached from the others, which shows the clusters at every distance.

    The report draws that order as a plot with a valley for each cluster. It is cut at one distance, as in
    ST-DBSCAN. Give a steepness to take the valleys instead, and find dense and sparse clusters in one run.

    Blank thresholds are chosen from the data. With no time field it is plain OPTICS.

    Method: OPTICS (Ankerst and others 1999) with a time window (Agrawal and others 2016).
    """

    title = "Find clusters at every density (ST-OPTICS)"
    keywords = "cluster, optics, dbscan, spatio-temporal, time, density, reachability, hierarchy, hotspot"
    bytes_in_a_row = 1500
    settings = OpticsSettings
    method = "dbscan:optics"
