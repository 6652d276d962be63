"""Writes docs/quality.md. It needs the public data sets and the peers."""

from spacetime_clustering.tests.benchmarks.page import write_page
from spacetime_clustering.tests.benchmarks.quality import d1, events, families, regions, scan, sensors, shapes, stays

write_page(
    "quality.md",
    "Quality",
    """`make quality` writes this page, with the same figures on every run. A tool is *untuned* unless said: ours get
    only the layer, its time and its tracks, and peers keep their own defaults. *Tuned* is the best of a grid of
    settings for each layer and score, judged by the truth, which users do not have. **† marks data that our defaults
    were developed on.** The unmarked rows are the better guide to your own data. The adjusted Rand index (ARI) is 1 for
    full agreement and 0 for chance, with noise as one class. The frozen sets are simulated, but not by this plugin's
    simulator.""",
    {
        "Real events": events.real_events,
        "Known events": events.known_events,
        "Moving the constants": events.moved_constants,
        "Real aftershocks and repeats": families.real_families,
        "The scan statistic's usual samples": scan.scan_samples,
        "The scan statistic's false alarms": scan.scan_false_alarms,
        "The scan statistic's power": scan.scan_power,
        "Real tracks": stays.real_stays,
        "Places, trips and sparse tracks": stays.places_and_trips,
        "Real visits": regions.real_regions,
        "Real sensor networks": sensors.real_sensors,
        "Simulated events": events.simulated_events,
        "What a sweep adds": events.swept_events,
        "Simulated aftershocks": families.simulated_families,
        "Simulated tracks": stays.simulated_stays,
        "Simulated cities": regions.simulated_regions,
        "Simulated sensors": sensors.simulated_sensors,
        "Series with known groups": sensors.series_of_known_groups,
        "Regions that move": sensors.regions_that_move,
        "Shapes on the map": shapes.shapes,
        "The ST-DPC-RDMD paper": d1.rdmd_paper,
        "The ST-CFSFDP paper": stays.cfsfdp_paper,
        "The HRM-KSC paper": regions.hrmksc_paper,
        "The FDCA paper": sensors.fdca_paper,
    },
)
