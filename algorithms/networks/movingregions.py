from dataclasses import replace

from ...core.settings.series import MovingSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer
from . import parameters as shared


class MovingRegions(Tool):
    """Follows regions of like readings as they appear, move and fade, such as traffic jams or the front of an epidemic.

    Time is cut into periods, and the result has a row for each site in each. Play it in the Temporal Controller: a
    region keeps its id and its colour as it moves. The period and the number of regions are chosen when blank.

    Method: FDCA's merging, with each site linked to its neighbours and to itself in the next period.
    """

    title = "Follow regions through time"
    keywords = (
        "dynamic, moving, evolving, regionalisation, regionalization, congestion, animation, sensors, time series"
    )
    bytes_in_a_row = 100
    settings = MovingSettings
    method = "fdca.moving:moving_regions"

    def inputs(self) -> list[p.Parameter]:
        layers = p.cluster_layers("Sites in each period", "Regions", areas=None)
        series = [*shared.sites(), *shared.readings(), shared.weight()]
        return [*series, *shared.links(), *p.declared(self.settings), *layers]

    def work(self, job: Job, writer: Writer) -> Results:
        from ..inputs.links import read_links, with_islands_linked
        from ..inputs.readings import read_series
        from ..inputs.sites import site_weights
        from ..outputs.moving import write_moving_regions

        series = read_series(job, by_wall_clock=True)
        sites, known = series.sites, series.known
        given = job.given(self.settings, replace(series.clock, has_months=True).duration)
        links = read_links(job, sites, known, job.progress(0.22, 0.25))
        # An island of one site would be a region through all its periods.
        links = with_islands_linked(job, sites.coords[known], links, max(given.fewest_sites(len(known)), 2))
        found = self.cluster(job, series.variables, links, given, weights=site_weights(job, sites, known))
        return write_moving_regions(job, writer, series, found)
