from dataclasses import replace

from ...core.settings.families import FamilySettings
from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer


class Families(Tool):
    """Tells aftershocks from main shocks, and near repeats from chance.

    Choose the layer, its time field and, for earthquakes, the magnitude. All else is fitted, and the log gives the fit.

    Each event is background, or was triggered by an earlier one. A family is a background event and its descendants.
    The declustered layer keeps one event of each family, and the Knox table counts near repeats.

    Method: the ETAS model (Ogata 1998), which without magnitudes is the self-exciting model of burglary (Mohler and
    others 2011). The rules of Zaliapin and Ben-Zion (2013) and of Gardner and Knopoff (1974) are there to compare.
    """

    title = "Find aftershocks and repeats"
    keywords = "earthquake, aftershock, foreshock, decluster, ETAS, Hawkes, near repeat, Knox, crime, burglary, time"
    settings = FamilySettings
    method = "families:event_families"
    bytes_in_a_row = 2500

    def inputs(self) -> list[p.Parameter]:
        magnitude = p.field(
            "PEAK_FIELD", "Magnitude field", "Stronger events trigger more, and further off. Blank: all are alike."
        )
        more = [
            p.optional_rows("DECLUSTERED", "Declustered"),
            p.optional_lines("LINKS", "Links from parents to children"),
            p.optional_table("KNOX", "Knox table of near repeats", by_default=False),
        ]
        layers = p.cluster_layers("Events by family", "Family summaries", "Family areas", more)
        return [*p.dated_points(), magnitude, *p.declared(self.settings), *layers]

    def results(self) -> list[p.Output]:
        return [*super().results(), *p.numbers_out(NUM_BACKGROUND="Number of background events")]

    def work(self, job: Job, writer: Writer) -> Results:
        from ...core.families.magnitudes import known_magnitudes
        from ..inputs.points import read_points
        from ..outputs.families import write_families

        layer = read_points(job, numbers=["PEAK_FIELD"])
        layer = replace(layer, numbers={name: known_magnitudes(values) for name, values in layer.numbers.items()})
        events = replace(layer.points, magnitude=layer.numbers.get("PEAK_FIELD"))
        found = self.cluster(job, events, job.given(self.settings, layer.clock.duration))
        return write_families(job, writer, layer, found)
