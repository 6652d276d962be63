from functools import partial
from typing import Any

from qgis.core import QgsProcessingOutputDefinition

from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer
from . import parameters as shared

REPRESENTATIONS = ("distributions", "raw series", "averages over time", "spline coefficients", "principal components")
_SETTINGS = (
    "CLUSTER_COUNT",
    "MIN_SITES",
    "TREND",
    "VALUE_BANDWIDTH",
    "TIME_BANDWIDTH",
    "CRITERION",
    "BALANCE_WEIGHT",
    "MAX_CLUSTERS",
)


class Fdca(Tool):
    """Finds connected regions of sensors, road links or districts whose readings behave alike over time.

    It compares whole distributions, so it also tells apart regions that share a mean and differ in spread or in
    having two modes. Gaps and unequal clocks are fine. All thresholds are chosen from the data when blank.

    Neighbours come from the geometry. For points that is a triangulation, which joins opposite carriageways: give
    the roads to link sensors along them instead.

    Method: functional distributional clustering (FDCA; Venkatasubramaniam, Evers, Thakuriah and Ampountolas 2023).
    """

    title = "Find regions of similar time series (FDCA)"
    keywords = "regionalisation, regionalization, zones, time series, sensors, traffic, contiguous, skater, redcap"
    bytes_in_a_row = 100

    def inputs(self) -> list[p.Parameter]:
        return [
            *shared.sites(),
            *shared.readings(),
            *shared.links(),
            p.integer("CLUSTER_COUNT", "Number of regions", "Blank: as many as the data show.", least=1),
            p.duration("PERIOD", "Fold time into a period", "A day compares daily profiles.", "1 d"),
            p.switch("SHAPE", "Compare shapes, not levels", "Scales each site's readings by its own mean and spread."),
            *p.advanced(
                p.integer("MIN_SITES", "Fewest sites in a region", "Blank: a fifth of the root of all sites.", least=1),
                p.choice(
                    "TREND", "Trend that all sites share", "Blank: removed if it swamps them.", ["keep", "remove"]
                ),
                p.number("VALUE_BANDWIDTH", "Value bandwidth", "In the readings' unit. Blank: by cross-validation."),
                p.duration("TIME_BANDWIDTH", "Time bandwidth", "Blank: by cross-validation.", "15 min"),
                p.choice("CRITERION", "Rule for the number of regions", "Blank: drop.", ["drop", "balance", "gap"]),
                p.number("BALANCE_WEIGHT", "Weight in the balance (alpha)", "Lower gives fewer regions.", most=1),
                p.integer("MAX_CLUSTERS", "Most regions to try", "Blank: 20.", least=1, most=1000),
                p.choice(
                    "REPRESENTATION", "Compare sites by", "For comparisons.", REPRESENTATIONS, default="distributions"
                ),
                p.published(),
            ),
            *p.cluster_layers(
                "Sites by region", "Regions", "Region areas", [p.optional_table("TREE", "Merge tree", by_default=False)]
            ),
        ]

    def results(self) -> list[QgsProcessingOutputDefinition]:
        return p.counts_and_settings(self.inputs(), *_SETTINGS)

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.fdca import Settings, similar_regions
        from ..inputs.links import read_links
        from ..inputs.readings import read_series
        from ..outputs.charts.series import fdca_charts
        from ..outputs.regions import write_regions, write_tree

        series = read_series(job)
        given = Settings(
            value_bandwidth=job.positive("VALUE_BANDWIDTH"),
            time_bandwidth=series.clock.duration(job, "TIME_BANDWIDTH"),
            cluster_count=job.integer("CLUSTER_COUNT"),
            min_sites=job.integer("MIN_SITES"),
            max_clusters=job.integer("MAX_CLUSTERS"),
            criterion=job.text("CRITERION"),
            balance_weight=job.positive("BALANCE_WEIGHT"),
            trend=job.text("TREND"),
        )
        found = job.compute(
            similar_regions,
            series.readings,
            read_links(job, series.sites, series.known, job.progress(0.22, 0.25)),
            given,
            representation=job.raw("REPRESENTATION"),
            by_shape=job.flag("SHAPE"),
            period=series.clock.duration(job, "PERIOD"),
            published=job.flag("PUBLISHED"),
        )
        if writer.wants("TREE"):
            write_tree(writer, series, found.tree())
        charts = partial(fdca_charts, found, series.clock)
        return write_regions(
            job, writer, series, found.labels, settings=vars(found.settings), charts=charts, notices=found.notices
        )
