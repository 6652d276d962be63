from ...core.settings.stays import Settings
from .shared import StayTool


class StCfsfdp(StayTool):
    """Finds who stopped where and for how long, in tracks from phones, vehicles, ships or indoor WiFi.

    Choose the layer, its time field and the field that tells the tracks apart. All else is chosen from the data.

    Spikes, brief exits and silences do not split a stay, and the approach and the departure count as travel.

    Method: density peaks in time (ST-CFSFDP; Wang, Zhang, Wang and Wu 2019), with stays that are bounded in space.
    """

    title = "Find stays (ST-CFSFDP)"
    keywords = "stay, stop, dwell, visit, trip, track, trajectory, gps, gpx, wifi, mobility, density peaks"
    settings = Settings
    method = "stays:peak_stays"
