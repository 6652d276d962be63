from ...core.settings.events import SnnSettings
from .shared import PeakTool


class StSnnDpc(PeakTool):
    """Finds event clusters around the points that share the most neighbours in space and time.

    It is here for comparison: ST-DPC-RDMD usually does better. Blank settings are chosen from the data.

    Method: STSNN-DPC. Only its abstract is public, so this is a reconstruction: SNN-DPC (Liu, Wang and Yu 2018)
    on the nearest neighbours within a time window.
    """

    title = "Find event clusters (STSNN-DPC)"
    keywords = "cluster, spatio-temporal, time, shared nearest neighbours, snn, density peaks"
    bytes_in_a_row = 2000
    settings = SnnSettings
    method = "snn:shared_neighbour_peaks"
