from .shared import HotRegionTool


class Njw(HotRegionTool):
    """Finds hot regions from the same links as HRM-KSC, but cuts them all at once with k-means.

    This classic spectral clustering follows bent and long shapes. Far-off trips and thin ground are noise.

    Method: Ng, Jordan and Weiss (2002).
    """

    title = "Find hot regions (NJW)"
    keywords = "hotspot, hot spot, hot region, spectral clustering, k-means, stay points"
    method = "spectral:njw_regions"
