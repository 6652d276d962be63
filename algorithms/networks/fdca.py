from ...core.settings.series import FdcaSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer
from . import parameters as shared


class Fdca(Tool):
    """Finds connected regions of sensors, road links or districts whose readings behave alike over time.

    It compares whole distributions, so it also tells apart regions that share a mean and differ in spread or in
    having two modes. Gaps, unequal clocks and several variables are fine. All thresholds are chosen from the data
    when blank.

    Neighbours come from the geometry. For points that is a triangulation, which joins opposite carriageways: give
    the roads to link sensors along them instead.

    Method: functional distributional clustering (FDCA; Venkatasubramaniam, Evers, Thakuriah and Ampountolas 2023).
    """

    title = "Find regions of similar time series (FDCA)"
    keywords = "regionalisation, regionalization, zones, time series, sensors, traffic, contiguous, skater, redcap"
    bytes_in_a_row = 100
    settings = FdcaSettings
    method = "fdca:similar_regions"

    def inputs(self) -> list[p.Parameter]:
        tree = p.optional_table("TREE", "Merge tree", by_default=False)
        layers = p.cluster_layers("Sites by region", "Regions", "Region areas", [shared.profiles(), tree])
        series = [*shared.sites(), *shared.readings(), shared.weight()]
        return [*series, *shared.links(), *p.declared(self.settings), *layers]

    def work(self, job: Job, writer: Writer) -> Results:
        from ..inputs.links import read_links, with_islands_linked
        from ..inputs.readings import read_series
        from ..inputs.sites import site_weights
        from ..outputs.charts.series import fdca_charts
        from ..outputs.regions import write_regions, write_tree

        series = read_series(job)
        sites, known = series.sites, series.known
        given, links = job.given(self.settings, series.clock.duration), None
        if given.connected:
            links = read_links(job, sites, known, job.progress(0.22, 0.25))
            if not given.published:
                links = with_islands_linked(job, sites.coords[known], links, given.fewest_sites(len(known)))
        found = self.cluster(job, series.variables, links, given, weights=site_weights(job, sites, known))
        if writer.wants("TREE"):
            write_tree(writer, series, found)
        return write_regions(job, writer, series, found, fdca_charts)
