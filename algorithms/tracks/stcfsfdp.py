from typing import Any

from ...core.settings.stays import Settings
from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class StCfsfdp(Tool):
    """Finds who stopped where and for how long, in tracks from phones, vehicles, ships or indoor WiFi.

    Choose the layer, its time field and the field that tells the tracks apart. All else is chosen from the data.

    Spikes, brief exits and silences do not split a stay, and the approach and the departure count as travel.

    Method: density peaks in time (ST-CFSFDP; Wang, Zhang, Wang and Wu 2019), with stays that are bounded in space.
    """

    title = "Find stays (ST-CFSFDP)"
    keywords = "stay, stop, dwell, visit, trip, track, trajectory, gps, gpx, wifi, mobility, density peaks"
    bytes_in_a_row = 300
    settings = Settings

    def inputs(self) -> list[p.Parameter]:
        return [*p.dated_points(tracks=True), *p.declared(self.settings), *p.stay_layers()]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.stays import peak_stays
        from ..inputs.tracks import read_tracks, stay_settings
        from ..outputs.stays import write_stays

        layer = read_tracks(job)
        stays = job.compute(peak_stays, layer.points, stay_settings(job, self.settings, layer))
        return write_stays(job, writer, layer, stays)
