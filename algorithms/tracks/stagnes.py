from typing import Any

from ...core.settings.stays import AgnesSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class StAgnes(Tool):
    """Finds stays by merging the parts of a track that follow each other and lie close together.

    It is here for comparison: ST-CFSFDP is faster, and parts stays from travel more sharply. Blank thresholds are
    chosen from the data.

    Method: agglomerative clustering in time order (ST-AGNES), as compared by Wang, Zhang, Wang and Wu (2019).
    """

    title = "Find stays (ST-AGNES)"
    keywords = "stay, stop, dwell, track, trajectory, segmentation, hierarchical, agglomerative"
    bytes_in_a_row = 1200
    settings = AgnesSettings

    def inputs(self) -> list[p.Parameter]:
        return [*p.dated_points(tracks=True), *p.declared(self.settings), *p.stay_layers()]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.stays import agnes_stays
        from ..inputs.tracks import read_tracks, stay_settings
        from ..outputs.stays import write_stays

        layer = read_tracks(job)
        stays = job.compute(agnes_stays, layer.points, stay_settings(job, self.settings, layer))
        return write_stays(job, writer, layer, stays)
