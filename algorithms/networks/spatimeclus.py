from ...core.settings.series import ModelSettings
from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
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
    settings = ModelSettings
    method = "spatimeclus:model_clusters"

    def inputs(self) -> list[p.Parameter]:
        layers = p.cluster_layers("Sites by group", "Groups", "Group areas", [shared.profiles()])
        return [*shared.sites(), *shared.readings(), *p.declared(self.settings), *layers]

    def work(self, job: Job, writer: Writer) -> Results:
        from ..inputs.readings import read_series
        from ..outputs.charts.series import model_charts
        from ..outputs.regions import write_regions

        series = read_series(job)
        found = self.cluster(job, series.variables, job.given(self.settings, series.clock.duration))
        return write_regions(job, writer, series, found, model_charts)
