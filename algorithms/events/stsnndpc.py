from typing import Any

from qgis.core import QgsProcessingOutputDefinition

from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class StSnnDpc(Tool):
    """Finds event clusters around the points that share the most neighbours in space and time.

    It is here for comparison: ST-DPC-RDMD usually does better. Blank settings are chosen from the data.

    Method: STSNN-DPC. Only its abstract is public, so this is a reconstruction: SNN-DPC (Liu, Wang and Yu 2018)
    on the nearest neighbours within a time window.
    """

    title = "Find event clusters (STSNN-DPC)"
    keywords = "cluster, spatio-temporal, time, shared nearest neighbours, snn, density peaks"
    bytes_in_a_row = 2000

    def inputs(self) -> list[p.Parameter]:
        return [
            *p.dated_points(),
            p.integer("NEIGHBOURS", "Neighbours", "With the point itself. Blank: up to 20.", least=2, most=200),
            p.duration("WINDOW", "Time window", "Neighbours are at most this long apart."),
            p.cluster_count(),
            p.peak_field(),
            *p.advanced(*p.decision_thresholds(), p.published()),
            *p.cluster_layers(),
        ]

    def results(self) -> list[QgsProcessingOutputDefinition]:
        return p.counts_and_settings(self.inputs(), "NEIGHBOURS", "WINDOW", "CLUSTER_COUNT")

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.snn import shared_neighbour_peaks
        from ..inputs.centres import centre_rule
        from ..inputs.points import read_points
        from ..outputs.peaks import write_peaks

        layer = read_points(job, numbers=["PEAK_FIELD"])
        found = job.compute(
            shared_neighbour_peaks,
            layer.points,
            neighbours=job.integer("NEIGHBOURS"),
            window=layer.clock.duration(job, "WINDOW"),
            centres=centre_rule(job),
            published=job.flag("PUBLISHED"),
        )
        return write_peaks(job, writer, layer, found)
