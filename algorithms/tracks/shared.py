"""What the stay finders share."""

from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer


class StayTool(Tool):
    bytes_in_a_row = 300

    def inputs(self) -> list[p.Parameter]:
        ways = [p.optional_lines("TRIPS", "Trips"), p.optional_lines("GAPS", "Gaps")]
        more = [p.optional_points("PLACES", "Places"), *ways]
        layers = p.cluster_layers("Labelled fixes", "Stays", "Stay areas", more)
        return [*p.dated_points(tracks=True), *p.declared(self.settings), *layers]

    def work(self, job: Job, writer: Writer) -> Results:
        from ..inputs.tracks import read_tracks, stay_settings
        from ..outputs.stays import write_stays

        layer = read_tracks(job)
        stays = self.cluster(job, layer.points, stay_settings(job, self.settings, layer))
        return write_stays(job, writer, layer, stays)
