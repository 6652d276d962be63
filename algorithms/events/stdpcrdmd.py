from typing import Any

from qgis.core import QgsProcessingOutputDefinition

from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class StDpcRdmd(Tool):
    """Finds bursts of events that are close in space and time, such as earthquake sequences or outbreaks.

    Choose the layer and its time field. All else is chosen from the data, and the log says what was used.

    A cluster is a place and a period in which events are at least twice as dense as at that place at other
    times. Clusters may differ in size, density and shape. A place that is always busy is not a cluster.

    Method: ST-DPC-RDMD, from the paper "Spatial-temporal density peaks clustering algorithm with relative density
    and Mahalanobis distance", with stages that need no tuning. The paper's own formulas are under Advanced.
    """

    title = "Find event clusters (ST-DPC-RDMD)"
    keywords = "cluster, spatio-temporal, time, density peaks, burst, hotspot, earthquake, aftershock, outbreak"

    def inputs(self) -> list[p.Parameter]:
        return [
            *p.dated_points(),
            p.peak_field(),
            p.cluster_count(),
            *p.advanced(
                p.integer(
                    "NEIGHBOURS", "Neighbours", "Density is measured over this many. More smooth it.", least=1, most=500
                ),
                p.number("DISTANCE", "Distance (metres)", "This far apart counts as much as one time window apart."),
                p.duration("WINDOW", "Time window", "This long apart counts as much as one distance apart."),
                *p.decision_thresholds(),
                p.number("LOF_THRESHOLD", "Largest outlier factor (LOF)", "Events above it are noise. Try 1.5."),
                p.published(),
            ),
            *p.cluster_layers(),
        ]

    def results(self) -> list[QgsProcessingOutputDefinition]:
        return p.counts_and_settings(
            self.inputs(), "CLUSTER_COUNT", "NEIGHBOURS", "DISTANCE", "WINDOW", "LOF_THRESHOLD"
        )

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.rdmd import event_clusters
        from ..inputs.centres import centre_rule
        from ..inputs.points import read_points
        from ..outputs.peaks import write_peaks

        layer = read_points(job, numbers=["PEAK_FIELD"])
        found = job.compute(
            event_clusters,
            layer.points,
            neighbours=job.integer("NEIGHBOURS"),
            distance=job.positive("DISTANCE"),
            window=layer.clock.duration(job, "WINDOW"),
            lof_threshold=job.positive("LOF_THRESHOLD"),
            centres=centre_rule(job),
            published=job.flag("PUBLISHED"),
        )
        return write_peaks(job, writer, layer, found)
