"""What the three hot-region tools share. They differ only in the method that their id names."""

from typing import Any

from qgis.core import QgsProcessingOutputDefinition

from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer


class HotRegionTool(Tool):
    is_spectral = True

    def inputs(self) -> list[p.Parameter]:
        sigma = p.number("SIGMA", "Sigma (metres)", "Visits much farther apart are not linked. Blank: from the data.")
        layer, *reading = p.dated_points(timeless=True)
        return [
            layer,
            p.choice(
                "INPUT_KIND", "The layer holds", "Stay points, or raw fixes.", ["points", "tracks"], default="points"
            ),
            p.field("VISITOR_FIELD", "Visitor field", "Tells tracks apart, and counts each region's visitors."),
            *reading,
            p.field("WEIGHT_FIELD", "Weight field", "Ranks the regions, in place of their number of visits."),
            p.cluster_count("regions"),
            *p.advanced(
                *[sigma] * self.is_spectral,
                p.field(
                    "DURATION_FIELD", "Duration field", "Adds up to the time spent. Blank: DURATION, if there is one."
                ),
                *p.stay_thresholds("For the stays in tracks, from their first fix."),
                p.published(),
            ),
            *p.cluster_layers("Visits by region", "Hot regions", "Hot region areas"),
        ]

    def results(self) -> list[QgsProcessingOutputDefinition]:
        used = p.counts_and_settings(self.inputs(), "CLUSTER_COUNT", "SIGMA", "DISTANCE", "MIN_DURATION", "MAX_GAP")
        return [*used, *p.numbers_out(SILHOUETTE="Silhouette")]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.spectral import hot_regions
        from ..inputs.visits import read_visits
        from ..outputs.hot_regions import write_hot_regions

        read = read_visits(job)
        found = job.compute(
            hot_regions,
            read.visits.points,
            method=self.name(),
            count=job.integer("CLUSTER_COUNT"),
            sigma=job.positive("SIGMA"),
            weights=read.visits.weight,
            published=job.flag("PUBLISHED"),
        )
        return write_hot_regions(job, writer, read, found)
