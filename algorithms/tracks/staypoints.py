from typing import Any

from ...core.settings.stays import StayPointSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class StayPoints(Tool):
    """Finds the runs of fixes that keep within a distance of their first fix for long enough.

    Use it when you need this simple and widely used rule. One spike ends a stay, so for noisy tracks ST-CFSFDP
    does better. Blank thresholds are chosen from the data.

    Method: stay points (Li, Zheng and others 2008), who used 200 m and 30 min.
    """

    title = "Find stays (stay points)"
    keywords = "stay point, stop, dwell, visit, trip, track, trajectory, gps, gpx, mobility, geolife"
    bytes_in_a_row = 300
    settings = StayPointSettings

    def inputs(self) -> list[p.Parameter]:
        return [*p.dated_points(tracks=True), *p.declared(self.settings), *p.stay_layers()]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.stays import stay_points
        from ..inputs.tracks import read_tracks, stay_settings
        from ..outputs.stays import write_stays

        layer = read_tracks(job)
        stays = job.compute(stay_points, layer.points, stay_settings(job, self.settings, layer))
        return write_stays(job, writer, layer, stays)
