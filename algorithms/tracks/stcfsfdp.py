from ...core.settings.stays import Settings
from .shared import StayTool


class StCfsfdp(StayTool):
    """Finds who stopped where and for how long, in tracks from phones, vehicles, ships, animals or indoor WiFi.

    Choose the layer, its time field and the field that tells the tracks apart. All else is chosen for each track.

    Spikes, brief exits and silences do not split a stay, and the approach and the departure count as travel.
    It also gives the places that stays return to, the trips that were seen, and the gaps that were not.

    Method: density peaks in time (ST-CFSFDP; Wang, Zhang, Wang and Wu 2019), with stays that are bounded in space.
    """

    title = "Find stays (ST-CFSFDP)"
    keywords = "stay, stop, dwell, visit, place, trip, track, trajectory, gps, gpx, ais, wifi, mobility, density peaks"
    settings = Settings
    method = "stays:peak_stays"
