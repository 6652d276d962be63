"""Writes docs/quality.md. It needs the public data sets and the peers."""

from spacetime_clustering.tests.benchmarks.page import write_page
from spacetime_clustering.tests.benchmarks.quality import events, regions, sensors, stays

write_page(
    "quality.md",
    "Quality",
    """`make quality` writes this page. *Untuned* sets nothing but the layer and its time. *Tuned* is the best of a grid
    of settings, judged by the truth, which users do not have. The adjusted Rand index (ARI) is 1 for full agreement and
    0 for chance, with noise as one class. The frozen sets are simulated, but not by this plugin's simulator.""",
    {
        "Events": events.events,
        "Clusters on the map": events.shapes,
        "Stays": stays.stays,
        "Hot regions": regions.regions,
        "Regions of time series": sensors.sensors,
    },
)
