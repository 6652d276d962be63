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
        destination = "For FLOWS, where each row is a journey. Blank: the field that is named as such, like to_lon."
        more = [p.optional_lines("FLOWS", "Flows"), p.optional_table("PROFILES", "Visits by hour", by_default=False)]
        return [
            layer,
            p.choice(
                "INPUT_KIND", "The layer holds", "Stay points, or raw fixes.", ["points", "tracks"], default="points"
            ),
            p.field(
                "VISITOR_FIELD", "Visitor field", "Tells tracks apart. One visitor's many rows then make no region."
            ),
            *reading,
            p.field("WEIGHT_FIELD", "Weight field", "Ranks the regions, in place of their number of visits."),
            *p.declared(self.settings),
            *p.advanced(
                p.field(
                    "DURATION_FIELD", "Duration field", "Adds up to the time spent. Blank: DURATION, if there is one."
                ),
                p.field("TO_X_FIELD", "Destination's x or longitude field", destination),
                p.field("TO_Y_FIELD", "Destination's y or latitude field", destination),
                *p.declared(StayLimits),
            ),
            *p.cluster_layers("Visits by region", "Hot regions", "Hot region areas", more),
        ]

    def results(self) -> list[p.Output]:
        return [*super().results(), *p.values_used(StayLimits), *p.numbers_out(SILHOUETTE="Silhouette")]

    def work(self, job: Job, writer: Writer) -> Results:
        from ..inputs.visits import read_visits
        from ..outputs.hot_regions import write_hot_regions

        read = read_visits(job, with_destinations=writer.wants("FLOWS"))
        found = self.cluster(job, read.visits.points, job.given(self.settings, read.layer.clock.duration))
        return write_hot_regions(job, writer, read, found)
