from functools import partial
from typing import Any

from ...core.settings.events import CfsfdpSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class DensityPeaks(Tool):
    """Finds clusters of any shape on the map, around the points that are dense and far from anything denser.

    Time plays no part. The distance and the number of clusters are chosen from the data when blank, and the
    report's decision graph lets you pick the centres yourself.

    Method: clustering by fast search and find of density peaks (CFSFDP; Rodriguez and Laio 2014).
    """

    title = "Find clusters on the map (density peaks)"
    keywords = "cluster, density peaks, cfsfdp, dpc, spatial, hotspot, halo, decision graph"
    bytes_in_a_row = 2500
    settings = CfsfdpSettings

    def inputs(self) -> list[p.Parameter]:
        return [*p.dated_points(timeless=True), *p.declared(self.settings), p.peak_field(), *p.cluster_layers()]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.cfsfdp import density_peaks
        from ..inputs.points import read_points
        from ..inputs.settings import read_settings
        from ..outputs.charts.peaks import peak_charts
        from ..outputs.clustering import Look, write_clustering

        layer = read_points(job, numbers=["PEAK_FIELD"])
        found = job.compute(density_peaks, layer.points, read_settings(job, self.settings, layer.clock))
        return write_clustering(job, writer, layer, found, Look(partial(peak_charts, found)))
