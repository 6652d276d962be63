from functools import partial
from typing import Any

from qgis.core import QgsProcessingOutputDefinition

from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer
from . import parameters as shared


class SpaTimeClus(Tool):
    """Groups sites whose series follow one statistical model, wherever they lie.

    Use it when the groups need not be connected, or to compare with FDCA. It gives each site the probability of
    its group. The model's size is chosen by BIC when blank.

    Method: a mixture of regressions with hidden regimes (SpaTimeClus; Cheam, Marbac and McNicholas 2017).
    """

    title = "Group similar time series (SpaTimeClus)"
    keywords = "time series, sensors, mixture model, model-based, em, regimes, bic"
    bytes_in_a_row = 100

    def inputs(self) -> list[p.Parameter]:
        return [
            *shared.sites(),
            *shared.readings(),
            p.integer("CLUSTER_COUNT", "Number of groups", "Blank: by BIC, up to 10.", least=1, most=100),
            *p.advanced(
                p.integer("REGIMES", "Regimes in each group", "Blank: by BIC, up to 4.", least=1, most=10),
                p.integer("DEGREE", "Degree of the trend in time", "Blank: by BIC, up to 3.", most=6),
                p.integer("SEED", "Random seed", "For the fit's starting points.", default=0),
            ),
            *p.cluster_layers("Sites by group", "Groups", "Group areas"),
        ]

    def results(self) -> list[QgsProcessingOutputDefinition]:
        return p.counts_and_settings(self.inputs(), "CLUSTER_COUNT", "REGIMES", "DEGREE")

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.spatimeclus import model_clusters
        from ..inputs.readings import read_series
        from ..outputs.charts.series import model_charts
        from ..outputs.regions import write_regions

        series = read_series(job)
        found = job.compute(
            model_clusters,
            series.readings,
            count=job.integer("CLUSTER_COUNT"),
            regimes=job.integer("REGIMES"),
            degree=job.integer("DEGREE"),
            seed=job.integer("SEED") or 0,
        )
        charts = partial(model_charts, found, series.readings, series.clock)
        return write_regions(
            job,
            writer,
            series,
            found.labels,
            settings=found.settings,
            charts=charts,
            notices=found.notices,
            PROBABILITY=found.probability,
        )
