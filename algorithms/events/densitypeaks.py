from ...core.settings.events import CfsfdpSettings
from .shared import PeakTool


class DensityPeaks(PeakTool):
    """Finds clusters of any shape on the map, around the points that are dense and far from anything denser.

    Time plays no part. The distance and the number of clusters are chosen from the data when blank, and the
    report's decision graph lets you pick the centres yourself.

    Method: clustering by fast search and find of density peaks (CFSFDP; Rodriguez and Laio 2014).
    """

    title = "Find clusters on the map (density peaks)"
    keywords = "cluster, density peaks, cfsfdp, dpc, spatial, hotspot, halo, decision graph"
    bytes_in_a_row = 2500
    settings = CfsfdpSettings
    method = "cfsfdp:density_peaks"
    timeless = True
