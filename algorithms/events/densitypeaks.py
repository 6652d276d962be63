from typing import Any

from qgis.core import QgsProcessingOutputDefinition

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

    def inputs(self) -> list[p.Parameter]:
        return [
            *p.dated_points(timeless=True),
            p.number("DISTANCE", "Distance (metres)", "Density is measured over this. Blank: chosen from the data."),
            p.cluster_count(),
            p.peak_field(),
            *p.advanced(
                p.choice("KERNEL", "Density", "A smooth sum, or a count.", ["gaussian", "cutoff"], default="gaussian"),
                p.switch("HALO", "Leave out each cluster's halo", "Points less dense than its border are noise."),
                *p.decision_thresholds(),
                p.published(),
            ),
            *p.cluster_layers(),
        ]

    def results(self) -> list[QgsProcessingOutputDefinition]:
        return p.counts_and_settings(self.inputs(), "DISTANCE", "CLUSTER_COUNT")

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.cfsfdp import density_peaks
        from ..inputs.centres import centre_rule
        from ..inputs.points import read_points
        from ..outputs.peaks import write_peaks

        layer = read_points(job, numbers=["PEAK_FIELD"])
        found = job.compute(
            density_peaks,
            layer.points,
            distance=job.positive("DISTANCE"),
            centres=centre_rule(job),
            gaussian=job.text("KERNEL") == "gaussian",
            halo=job.flag("HALO"),
            published=job.flag("PUBLISHED"),
        )
        return write_peaks(job, writer, layer, found)
