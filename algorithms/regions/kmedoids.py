from ...core.settings.stays import RegionSettings
from .shared import HotRegionTool


class KMedoids(HotRegionTool):
    """Picks the visits that serve best as centres, and gives each other visit to the nearest.

    Use it for compact regions, or to site a number of facilities. For bent or long regions HRM-KSC does better.
    Far-off trips and thin ground are noise.

    Method: k-medoids from the seeds of least variance (Liang, Yuan and Qin 2020).
    """

    title = "Find hot regions (k-medoids)"
    keywords = "hotspot, hot spot, hot region, k-medoids, pam, k-means, partition, centres, p-median"
    settings = RegionSettings
    method = "spectral:medoid_regions"
