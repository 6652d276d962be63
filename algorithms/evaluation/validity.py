from ...core.settings.events import Scale
from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer


class Validity(Tool):
    """Scores how compact and how well parted clusters are, with no truth to go by.

    Distances are on the ground, and in time too if a time field is given. Noise is left out.

    Higher is better, except for Davies-Bouldin. All four favour round clusters, and a run that calls more points
    noise. To choose settings, use the sweep instead.
    """

    title = "Score clusters without a truth"
    keywords = "evaluate, validity, quality, silhouette, davies-bouldin, calinski-harabasz, dunn"
    settings = Scale

    def inputs(self) -> list[p.Parameter]:
        return [
            *(each for each in p.dated_points(timeless=True) if each.name() != "GROUP_FIELDS"),
            p.field("LABEL_FIELD", "Label field", "Each point's cluster. Blank: CLUSTER_ID."),
            p.noise_rule("left out"),
            *p.declared(self.settings),
        ]

    def results(self) -> list[p.Output]:
        scores = p.numbers_out(
            SILHOUETTE="Silhouette",
            SILHOUETTE_ERROR="Standard error of a sampled silhouette",
            DAVIES_BOULDIN="Davies-Bouldin index",
            CALINSKI_HARABASZ="Calinski-Harabasz index",
            DUNN="Dunn index",
            NOISE_SHARE="Share of noise",
        )
        return [*scores, *p.values_used(self.settings)]

    def work(self, job: Job, writer: Writer) -> Results:
        from ...core.evaluate.validity import in_space_and_time, validity
        from ..inputs.labels import class_labels, counted_rows, noise_share, with_label_field
        from ..inputs.points import read_points
        from ..outputs.scores import state_scores
        from ..outputs.settings import state_settings

        layer = read_points(with_label_field(job, "LABEL_FIELD"), others=["LABEL_FIELD"])
        labels = class_labels(layer.others["LABEL_FIELD"])[0][layer.usable]
        given = job.given(self.settings, layer.clock.duration)
        places, scale = in_space_and_time(layer.points, given, progress=job.progress(0.2, 0.25))
        settings = state_settings(job, layer.frame.unit, scale, layer.clock)
        rows = counted_rows(job, labels)
        found = job.compute(validity, places[rows], labels[rows])
        return {setting.name: setting.value for setting in settings} | state_scores(
            job,
            SILHOUETTE=found.silhouettes.mean,
            SILHOUETTE_ERROR=found.silhouettes.error,
            DAVIES_BOULDIN=found.davies_bouldin,
            CALINSKI_HARABASZ=found.calinski_harabasz,
            DUNN=found.dunn,
            NOISE_SHARE=noise_share(labels),
        )
