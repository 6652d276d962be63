"""Writes docs/speed.md. It needs the peers, the public data sets, and an otherwise idle machine."""

import gzip
import os
import tempfile
from functools import cache
from pathlib import Path

from spacetime_clustering.tests.benchmarks.page import table, write_page
from spacetime_clustering.tests.benchmarks.speed import cores, files, workloads
from spacetime_clustering.tests.benchmarks.speed.timing import measure
from spacetime_clustering.tests.support.datasets import DATA
from spacetime_clustering.tests.support.layers import save_raster

FOLDER, MILLION = tempfile.TemporaryDirectory(), 1_000_000
TIME = {"DATETIME_FIELD": "time"}
TRACKS = TIME | {"GROUP_FIELDS": "track"}
DBSCAN, STAYS = (
    TIME | {"DISTANCE": 300, "WINDOW": "1 d", "MIN_SIZE": 10},
    TRACKS | {"DISTANCE": 50, "MIN_DURATION": "3 min"},
)
NATIVE_DBSCAN = TIME | {"EPS": 300, "EPS2": 86_400_000, "MIN_SIZE": 10}
METHODS = {
    **dict.fromkeys(["stdpcrdmd", "stdbscan", "stoptics", "stsnndpc", "densitypeaks"], ("events", TIME)),
    **dict.fromkeys(["stcfsfdp", "staypoints", "stagnes"], ("tracks", TRACKS)),
    **dict.fromkeys(["hrmksc", "njw", "kmedoids"], ("city", TIME)),
    **dict.fromkeys(["fdca", "spatimeclus"], ("sensors", {})),
}
FAMILY_METHODS = ("etas", "nearest neighbour", "windows")
OTHERS = {
    "adjacency": ("sensors", {"ID_FIELD": "site"}),
    "compare": ("events", {"FIELD_A": "label", "FIELD_B": "track"}),
    "validity": ("events", TIME | {"LABEL_FIELD": "label"}),
    "scorestays": ("tracks", TRACKS | {"FOUND_FIELD": "label", "TRUE_FIELD": "label"}),
    "sweep": ("events", TIME | {"TRUE_FIELD": "label", "DISTANCES": "200,400", "WINDOWS": "1 d,2 d", "SIZES": "10"}),
}


@cache
def layer(kind, size, **options):
    path = Path(FOLDER.name, f"{layer.cache_info().currsize}.gpkg")
    workloads.write_geopackage(path, kind, size, **options)
    return str(path)


def run(name, path, given, **options):
    return measure(files.in_qgis, name=name, path=path, given=given, **options)


def beside(label, ours, peer, theirs):
    return [label, ours, peer, theirs, ours.times_faster_than(theirs)]


def on_arrays():
    yield "The core alone, beside each peer on the same arrays, with thresholds given."
    ours = measure(cores.dbscan, by="us", size=MILLION)
    rows = [
        beside("ST-DBSCAN, a million events", ours, by, measure(cores.dbscan, by=by, size=MILLION))
        for by in ("scikit-learn", "dbscan")
    ]
    ours, theirs = (measure(cores.dbscan, by=by, size=20_000, method="optics") for by in ("us", "scikit-learn"))
    rows.append(beside("ST-OPTICS, 20,000 events", ours, "scikit-learn", theirs))
    rows.append(
        beside("Density peaks, 20,000 points", measure(cores.peaks, by="us"), "pydpc", measure(cores.peaks, by="pydpc"))
    )
    for count in (1, 10_000):
        theirs = measure(cores.stays, by="trackintel", size=MILLION, count=count)
        for by in ("stcfsfdp", "staypoints"):
            label = f"`{by}`, a million fixes in {count:,} {'tracks' if count > 1 else 'track'}"
            rows.append(beside(label, measure(cores.stays, by=by, size=MILLION, count=count), "trackintel", theirs))
    rows.append(
        beside(
            "HRM-KSC, 10,000 stays",
            measure(cores.spectral, by="us"),
            "scikit-learn",
            measure(cores.spectral, by="them"),
        )
    )
    ours, theirs = (measure(cores.medoids, by=by) for by in ("us", "them"))
    rows.append(beside("k-medoids, 10,000 stays", ours, "kmedoids", theirs))
    choosing = []
    for label, data in (("158 simulated sites", "simulated"), ("158 real sites", "real"), ("10,000 sites", 10_000)):
        rows.append(
            beside(
                f"FDCA, {label}",
                given := measure(cores.fdca, by="us", data=data),
                "scikit-learn",
                measure(cores.fdca, by="them", data=data),
            )
        )
        choosing.append(given.times_faster_than(measure(cores.fdca, by="us", data=data, choosing=True)))
    yield table(["Job", "Ours", "Peer", "Theirs", "Times as fast"], rows)
    yield f"""The DBSCAN and OPTICS peers have the axes scaled to a unit ball. FasterPAM is charged for its distance
    matrix, and its medoids are {theirs.result:.1f} m from the stays on average, against our {ours.result:.1f} m. Ward
    is given FDCA's distribution functions, and is charged for them too. The real sites have no clear count, so FDCA
    searches for better regions. Choosing its bandwidths multiplies its three times by {", ".join(choosing)}."""


def large_arrays():
    cases = {
        "ST-DBSCAN, a million events, thresholds 100 times as wide": (
            cores.dbscan,
            {"by": "us", "size": MILLION, "widen": 100},
        ),
        "ST-OPTICS, 200,000 events": (cores.dbscan, {"by": "us", "size": 200_000, "method": "optics"}),
        **{
            f"`{tool}`, 200,000 events": (cores.untuned, {"tool": tool, "kind": "events", "size": 200_000})
            for tool in ("stsnndpc", "densitypeaks")
        },
        **{
            f"`{tool}`, one stay of 12 hours at 1 Hz": (cores.long_stay, {"tool": tool})
            for tool in ("stcfsfdp", "staypoints", "stagnes")
        },
        **{
            f"`{tool}`, nothing set, {label}": (cores.short_tracks, {"tool": tool, "count": count})
            for tool in ("stcfsfdp", "staypoints", "stagnes")
            for label, count in (("one track of a million fixes", 1), ("100,000 tracks of ten fixes", 100_000))
        },
        **{
            f"HRM-KSC, {size:,} stays": (cores.untuned, {"tool": "hrmksc", "kind": "city", "size": size})
            for size in (50_000, 500_000)
        },
        "FDCA, 100,000 sites by 288 times": (cores.fdca, {"by": "us", "data": 100_000, "choosing": True}),
    }
    yield table(
        ["Job", "The core"], [[label, measure(case, **arguments)] for label, (case, arguments) in cases.items()]
    )


def file_to_file():
    yield """Through `processing.run`, from one GeoPackage to another. The peers outside QGIS read and write with
    geopandas."""
    rows = []
    for size, time in ((1000, "UTC"), (100_000, "UTC"), (MILLION, "UTC"), (100_000, "zoneless"), (MILLION, "zoneless")):
        path = layer("events", size, time=time)
        theirs = run("native:stdbscanclustering", path, NATIVE_DBSCAN)
        rows.append(
            beside(f"`stdbscan`, {size:,} events, {time} times", run("stdbscan", path, DBSCAN), "QGIS's own", theirs)
        )
    path = layer("events", 100_000)
    rows.append(
        beside(
            "`stdpcrdmd`, 100,000 events",
            run("stdpcrdmd", path, TIME),
            "HDBSCAN",
            measure(files.by_peer, name="hdbscan", path=path),
        )
    )
    path = layer("tracks", MILLION, degrees=True)
    others = {
        "trackintel": measure(files.by_peer, name="trackintel", path=path),
        "A plain copy": run("native:savefeatures", path, {}),
    }
    for tool in ("stcfsfdp", "staypoints"):
        ours = run(tool, path, STAYS)
        rows += [beside(f"`{tool}`, a million fixes in degrees", ours, *other) for other in others.items()]
    yield table(["Job", "Ours", "Peer", "Theirs", "Times as fast"], rows)


def aftershocks():
    yield """`families` on two real catalogues, with only the time and the magnitude set: on arrays, and from a text
    table to a GeoPackage through `processing.run`."""
    rows = []
    for name, file, fields in (
        ("California, 41,959 events", "scedc_2010", ("time", "mag")),
        ("Italy, 415,078 events", "italy_horus_1960_2019", ("time_string", "M")),
    ):
        path = Path(FOLDER.name, f"{file}.csv")
        path.write_bytes(gzip.decompress((DATA / f"events/{file}.csv.gz").read_bytes()))
        given = dict(zip(("DATETIME_FIELD", "PEAK_FIELD"), fields, strict=True))
        by_method = [measure(cores.families, catalogue=file, method=each) for each in FAMILY_METHODS]
        rows.append([name, *by_method, run("families", str(path), given)])
    yield table(["Catalogue", *(f"`{each}`" for each in FAMILY_METHODS), "`etas`, file to file"], rows)


def routes():
    yield """`stdbscan` with its thresholds given, on 100,000 events, through `processing.run`. Text and memory layers
    are loaded beforehand. The times are in UTC, which is QGIS's best case."""
    rows, path = [], layer("events", 100_000)
    for source in files.SOURCES:
        for label, output in (("a GeoPackage", {}), ("a temporary layer", {"OUTPUT": "TEMPORARY_OUTPUT"})):
            ours = run("stdbscan", path, DBSCAN | output, source=source)
            theirs = run("native:stdbscanclustering", path, NATIVE_DBSCAN | output, source=source)
            rows.append([source, label, ours, theirs, ours.times_faster_than(theirs)])
    yield table(["From", "To", "Ours", "QGIS's own", "Times as fast"], rows)


def every_tool():
    yield """File to file, with thresholds blank. For sensors, the rows are readings. *Piled* moves the points onto
    about 25 addresses. The last column is the longest that a run of a million rows goes without moving the progress
    bar, which also checks for Cancel. Within one long library call, the bar creeps on by the clock."""
    rows = []
    for name, (kind, given) in (METHODS | OTHERS).items():
        small, large, *piled = (
            run(name, layer(kind, size, piled=piled), given) for piled in (False, True) for size in (100_000, MILLION)
        )
        growth = " / ".join(f"{small.times_faster_than(large)}" for small, large in ((small, large), piled))
        rows.append([f"`{name}`", small, large, piled[1], growth, f"{max(large.result, piled[1].result):.1f} s"])
    yield table(["Tool", "100,000 rows", "A million", "A million, piled", "Growth / piled", "Longest wait"], rows)


def scan_statistic():
    yield """`scan` from file to file, with 999 replications and the rest blank, beside QGIS's own ST-DBSCAN as a
    yardstick. SaTScan 10.3.2 took 77 s for 99 replications of the crimes. It searches every circle, as `PUBLISHED`
    does."""
    path = str(DATA / "events/dc_crime_30days_2019.csv")
    crimes = {"DATETIME_FIELD": "REPORT_DAT", "X_FIELD": "XBLOCK", "Y_FIELD": "YBLOCK", "CRS": "EPSG:26985"}
    cases = {
        "QGIS's own ST-DBSCAN, 100,000 events": ("native:stdbscanclustering", layer("events", 100_000), NATIVE_DBSCAN),
        "2,985 crimes in 31 days": ("scan", path, crimes),
        "The same with `PUBLISHED`, and 99 replications": (
            "scan",
            path,
            crimes | {"PUBLISHED": True, "REPLICATIONS": 99},
        ),
        "100,000 events in 347 days": ("scan", layer("events", 100_000), TIME),
        "The same, ongoing": ("scan", layer("events", 100_000), TIME | {"MODE": "ongoing"}),
    }
    timings = {label: run(*case) for label, case in cases.items()}
    yield table(
        ["Job", "File to file", "Longest wait"],
        [[label, each, f"{each.result:.1f} s"] for label, each in timings.items()],
    )


def interfaces():
    yield "Seconds for 1,000 / 100,000 rows, with thresholds blank. `qgis_process` includes the start of QGIS."
    ways, rows = ("processing.run", "model", "qgis_process"), []
    for name, (kind, given) in METHODS.items():
        by_size = [
            [
                measure(cores.untuned, tool=name, kind=kind, size=size),
                *(run(name, layer(kind, size), given, through=way) for way in ways),
            ]
            for size in (1000, 100_000)
        ]
        rows.append(
            [f"`{name}`", *(" / ".join(f"{each.seconds:.2g}" for each in pair) for pair in zip(*by_size, strict=True))]
        )
    yield table(["Tool", "Core", "`processing.run`", "A model", "`qgis_process`"], rows)
    yield f"""Loading the plugin adds {1000 * measure(files.loading, path=layer("events", 1000)).result:.0f} ms to the
    start of QGIS."""


def other_layers():
    real = {"California": ("scedc_2010", "time"), "Italy": ("italy_horus_1960_2019", "time_string")}
    cases = {
        "`stdbscan`, a million events in degrees": ("stdbscan", layer("events", MILLION, degrees=True), DBSCAN),
        "`stdbscan`, a million events with times as text": ("stdbscan", layer("events", MILLION, time="text"), DBSCAN),
        **{
            f"`stdpcrdmd`, the catalogue of {place}": (
                "stdpcrdmd",
                str(DATA / f"events/{name}.csv.gz"),
                {"DATETIME_FIELD": field},
            )
            for place, (name, field) in real.items()
        },
        "`stcfsfdp`, GeoLife": (
            "stcfsfdp",
            str(DATA / "tracks/geolife_11_users.csv.gz"),
            TIME | {"GROUP_FIELDS": "user"},
        ),
        "`stdbscan`, ten million events": ("stdbscan", layer("events", 10 * MILLION), DBSCAN),
        "`stcfsfdp`, ten million fixes": ("stcfsfdp", layer("tracks", 10 * MILLION), TRACKS),
    }
    yield table(["Job", "File to file"], [[label, run(*case)] for label, case in cases.items()])


def rasters_and_periods():
    yield """Through `processing.run`, with nothing set. The rasters have 500 by 500 cells and 100 bands, and their runs
    also write `AREAS`, `PROFILES` and the report."""
    folder, rows = Path(FOLDER.name), []
    outputs = {"OUTPUT": "out.tif", "AREAS": "areas.gpkg", "PROFILES": "profiles.csv", "REPORT": "report.html"}
    for kind in ("six noisy blocks", "a smooth field"):
        path = save_raster(workloads.bands(is_smooth="smooth" in kind), folder / "bands.tif")
        timing = run("rasterregions", path, {name: str(folder / file) for name, file in outputs.items()})
        rows.append([f"`rasterregions`, {kind}", timing])
    counties = str(DATA / "sensors/us_counties_covid.gpkg")
    rows.append(["`movingregions`, 3,142 US counties in 33 weeks", run("movingregions", counties, {})])
    yield table(["Job", "File to file"], rows)


write_page(
    "speed.md",
    "Speed and memory",
    f"""`make bench` writes this page, here on {os.cpu_count()} cores. Each case runs in a process of its own, and
    memory is that process's peak, its data included. Cases under 1.5 s are repeated, and the best counts. Events lie
    in a 200 km square over 347 days, 80% of them in bursts of 1,600, and their given thresholds are 300 m, 1 day and
    10. Tracks, cities and sensors come from the [simulator](simulate.md).""",
    {
        "Beside the peers, file to file": file_to_file,
        "Each route in and out": routes,
        "Beside the peers, on arrays": on_arrays,
        "Every tool": every_tool,
        "The scan statistic": scan_statistic,
        "Each way of running a tool": interfaces,
        "Aftershocks and repeats": aftershocks,
        "Rasters and moving regions": rasters_and_periods,
        "Other layers": other_layers,
        "Large jobs on arrays": large_arrays,
    },
)
