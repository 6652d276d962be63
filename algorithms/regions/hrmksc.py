from .shared import HotRegionTool


class HrmKsc(HotRegionTool):
    """Finds the few regions where people spend their time, and ranks them.

    Give it stay points, such as the stays from a track tool, or raw tracks with their time and visitor fields. The
    number of regions and their scale are chosen from the data. Far-off trips and thin ground are noise.

    Method: spectral clustering with k-medoids (HRM-KSC; Liang, Yuan and Qin 2020).
    """

    title = "Find hot regions (HRM-KSC)"
    keywords = "hotspot, hot spot, hot region, activity centre, visits, stay points, tracks, spectral, planning"
    method = "spectral:hot_regions"
