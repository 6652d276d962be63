from ...core.settings.stays import AgnesSettings
from .shared import StayTool


class StAgnes(StayTool):
    """Finds stays by merging the parts of a track that follow each other and lie close together.

    It is here for comparison: ST-CFSFDP is faster, and parts stays from travel more sharply. Blank thresholds are
    chosen for each track.

    Method: agglomerative clustering in time order (ST-AGNES), as compared by Wang, Zhang, Wang and Wu (2019).
    """

    title = "Find stays (ST-AGNES)"
    keywords = "stay, stop, dwell, track, trajectory, segmentation, hierarchical, agglomerative"
    bytes_in_a_row = 1200
    settings = AgnesSettings
    method = "stays:agnes_stays"
