from ...core.settings.stays import StayPointSettings
from .shared import StayTool


class StayPoints(StayTool):
    """Finds the runs of fixes that keep within a distance of their first fix for long enough.

    Use it when you need this simple and widely used rule. One stray fix can end a stay, so for noisy tracks
    ST-CFSFDP does better. Blank thresholds are chosen for each track.

    Method: stay points (Li, Zheng and others 2008), who used 200 m and 30 min.
    """

    title = "Find stays (stay points)"
    keywords = "stay point, stop, dwell, visit, trip, track, trajectory, gps, gpx, mobility, geolife"
    settings = StayPointSettings
    method = "stays:stay_points"
