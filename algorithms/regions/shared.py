"""What the three hot-region tools share. They differ only in their method."""

from ...core.settings.stays import RegionSettings, SpectralSettings, StayLimits
from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer


class HotRegionTool(Tool):
    settings: type[RegionSettings] = SpectralSettings

    def inputs(self) -> list[p.Parameter]:
        layer, *reading = p.dated_points(timeless=True)
        return [
            layer,
            p.choice(
                "INPUT_KIND", "The layer holds", "Stay points, or raw fixes.", ["points", "tracks"], default="points"
            ),
            p.field("VISITOR_FIELD", "Visitor field", "Tells tracks apart, and counts each region's visitors."),
            *reading,
            p.field("WEIGHT_FIELD", "Weight field", "Ranks the regions, in place of their number of visits."),
            *p.declared(self.settings),
            *p.advanced(
                p.field(
                    "DURATION_FIELD", "Duration field", "Adds up to the time spent. Blank: DURATION, if there is one."
                ),
                *p.declared(StayLimits),
            ),
            *p.cluster_layers("Visits by region", "Hot regions", "Hot region areas"),
        ]

    def results(self) -> list[p.Output]:
        return [*super().results(), *p.values_used(StayLimits), *p.numbers_out(SILHOUETTE="Silhouette")]

    def work(self, job: Job, writer: Writer) -> Results:
        from ..inputs.visits import read_visits
        from ..outputs.hot_regions import write_hot_regions

        read = read_visits(job)
        found = self.cluster(job, read.visits.points, job.given(self.settings, read.layer.clock.duration))
        return write_hot_regions(job, writer, read, found)
