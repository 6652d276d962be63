from .shared import HotRegionTool


class Njw(HotRegionTool):
    """Finds hot regions as HRM-KSC does, but with k-means as the last step.

    This classic spectral clustering follows bent and long shapes. Far-off trips and scattered stays are noise.

    Method: Ng, Jordan and Weiss (2002).
    """

    title = "Find hot regions (NJW)"
    keywords = "hotspot, hot spot, hot region, spectral clustering, k-means, stay points"
    method = "spectral:njw_regions"
