from qgis.core import QgsProcessingParameterFeatureSink

from .. import parameters as p
from ..base import Tool
from ..job import Job, Results
from ..outputs.writer import Writer

# The usual number of rows and of clusters.
KINDS = {
    "events": (5000, 12),
    "aftershocks": (5000, 0),
    "indoor tracks": (5000, 8),
    "outdoor tracks": (5000, 8),
    "city": (5000, 6),
    "traffic sensors": (196, 3),
    "sensors with one mean": (196, 4),
}
# Spelt out, since importing the simulator would slow the start of QGIS. A test holds them to it.
SHAPES = ("mixed", "uneven", "revisited", "simultaneous", "drifting", "decaying", "touching", "curved")


class Simulate(Tool):
    """Makes sample data whose true clusters are known, to try the tools on and to score them.

    Each row has a label, which is its true cluster or stay, and NULL for the background or travel.
    The same settings and seed give the same layer.
    """

    title = "Simulate sample data"
    keywords = "sample, example, synthetic, random, test data, demo"

    def inputs(self) -> list[p.Parameter]:
        return [
            p.choice("KIND", "Kind of data", "What to simulate.", KINDS, default="events"),
            p.choice(
                "SHAPE", "Event clusters are", "Their shape, or how they lie to each other.", SHAPES, default="mixed"
            ),
            p.integer("SIZE", "Number of rows", "Blank: 5,000, or 196 sensors.", least=1, most=10_000_000),
            p.integer(
                "CLUSTER_COUNT",
                "Number of clusters",
                "Or of stays in each track. 0 gives only background. Blank: a few.",
                most=10_000,
            ),
            p.integer("SEED", "Random seed", "Another seed gives another layer.", default=0),
            *p.advanced(
                p.number("NOISE_SHARE", "Share of background", "From 0 to 1.", default=0.25, most=1),
                p.choice("BACKGROUND", "Background", "Patches last throughout.", ["even", "patchy"], default="even"),
                p.number("WIDTH", "Width of the area (metres)", "The side of a square.", default=100_000, most=1e6),
                p.text("DURATION", "Length of the record", "With a unit, such as 12 h or 365 d.", default="365 d"),
            ),
            QgsProcessingParameterFeatureSink("OUTPUT", "Simulated"),
            p.optional_lines("STREETS", "Streets between the sensors"),
        ]

    def results(self) -> list[p.Output]:
        return []

    def work(self, job: Job, writer: Writer) -> Results:
        from ...core.numerics.threads import awaited
        from ...core.simulate.aftershocks import simulate_aftershocks
        from ...core.simulate.city import simulate_city
        from ...core.simulate.events import simulate_events
        from ...core.simulate.sensors import simulate_sensors
        from ...core.simulate.tracks import simulate_tracks
        from ..inputs.clock import Clock
        from ..outputs.samples import write_sample, write_sensors

        kind, given, making = job.raw("KIND"), job.integer("CLUSTER_COUNT"), job.progress(0, 0.3)
        size, count = job.integer("SIZE") or KINDS[kind][0], KINDS[kind][1] if given is None else given
        seed, noise = job.integer("SEED") or 0, job.number("NOISE_SHARE") or 0
        if kind == "events":
            events = awaited(
                making,
                simulate_events,
                kind=job.raw("SHAPE"),
                size=size,
                clusters=count,
                noise_share=noise,
                patchy=job.text("BACKGROUND") == "patchy",
                width=job.positive("WIDTH") or 0,
                duration=Clock().duration(job, "DURATION") or 0,
                rng=seed,
            )
            write_sample(job, writer, events.xy, events.time, events.labels, magnitude=events.magnitude)
        elif kind == "aftershocks":
            width, duration = job.positive("WIDTH") or 0, Clock().duration(job, "DURATION") or 0
            quakes = awaited(
                making, simulate_aftershocks, size=size, branching=1 - noise, width=width, duration=duration, rng=seed
            )
            truth = {"magnitude": quakes.magnitude, "background": (quakes.parent < 0).astype(int)}
            write_sample(job, writer, quakes.xy, quakes.time, quakes.labels, **truth)
        elif kind == "city":
            city = awaited(making, simulate_city, size=size, regions=count, scattered=noise, rng=seed)
            write_sample(job, writer, city.xy, city.time, city.labels, duration=city.duration, visitor=city.visitor + 1)
        elif "sensors" in kind:
            grid = awaited(making, simulate_sensors, same_mean="mean" in kind, sites=size, regions=count, rng=seed)
            write_sensors(job, writer, grid)
        else:
            fixes = awaited(making, simulate_tracks, indoor="indoor" in kind, size=size, stays=count, rng=seed)
            write_sample(job, writer, fixes.xy, fixes.time, fixes.labels, track=fixes.track + 1)
        return {}
