from typing import Any

from qgis.core import QgsProcessingParameterFeatureSink

from .. import parameters as p
from ..base import Tool
from ..job import Job
from ..outputs.writer import Writer

# Spelt out, since importing the simulator would slow the start of QGIS. A test holds them to it.
SHAPES = ("mixed", "uneven", "revisited", "simultaneous", "drifting", "decaying", "touching", "curved")


class Simulate(Tool):
    """Makes sample data whose true clusters are known, to try the tools on and to score them.

    Each event has a time, a magnitude and a label, which is its true cluster and NULL for the background.
    The same settings and seed give the same layer.
    """

    title = "Simulate sample data"
    keywords = "sample, example, synthetic, random, test data, demo"

    def inputs(self) -> list[p.Parameter]:
        return [
            p.choice("KIND", "Kind of data", "What to simulate.", ["events"], default="events"),
            p.choice("SHAPE", "Clusters are", "Their shape, or how they lie to each other.", SHAPES, default="mixed"),
            p.integer("SIZE", "Number of rows", "Clusters and background.", default=5000, least=1, most=10_000_000),
            p.integer("CLUSTER_COUNT", "Number of clusters", "0 gives only background.", default=12, most=10_000),
            p.integer("SEED", "Random seed", "Another seed gives another layer.", default=0),
            *p.advanced(
                p.number("NOISE_SHARE", "Share of background", "From 0 to 1.", default=0.25, most=1),
                p.choice("BACKGROUND", "Background", "Patches last throughout.", ["even", "patchy"], default="even"),
                p.number("WIDTH", "Width of the area (metres)", "The side of a square.", default=100_000, most=1e6),
                p.text("DURATION", "Length of the record", "With a unit, such as 12 h or 365 d.", default="365 d"),
            ),
            QgsProcessingParameterFeatureSink("OUTPUT", "Simulated"),
        ]

    def work(self, job: Job, writer: Writer) -> dict[str, Any]:
        from ...core.simulate.events import simulate_events
        from ..inputs.clock import Clock
        from ..outputs.samples import write_catalogue

        catalogue = simulate_events(
            kind=job.raw("SHAPE"),
            size=job.integer("SIZE") or 0,
            clusters=job.integer("CLUSTER_COUNT") or 0,
            noise_share=job.number("NOISE_SHARE") or 0,
            patchy=job.text("BACKGROUND") == "patchy",
            width=job.positive("WIDTH") or 0,
            duration=Clock().duration(job, "DURATION") or 0,
            rng=job.integer("SEED") or 0,
        )
        write_catalogue(job, writer, catalogue)
        return {}
