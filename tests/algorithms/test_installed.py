"""The zip, unpacked into a clean profile and run through the real qgis_process."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from zipfile import ZipFile

import pytest
from qgis.core import QgsVectorLayer

from spacetime_clustering import classFactory
from spacetime_clustering.tests.support.datasets import DATA, ROOT
from spacetime_clustering.tests.support.layers import burst_layer, column, run, save


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs a command with nothing of the checkout in reach."""
    home = tmp_path_factory.mktemp("profile")
    subprocess.run([sys.executable, ROOT / "scripts/package.py", home / "plugin.zip"], check=True)
    ZipFile(home / "plugin.zip").extractall(home / "profiles/default/python/plugins")
    links = os.environ.get("QGIS_PLUGINPATH")
    paths = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path != links]
    environment = os.environ | {"QGIS_CUSTOM_CONFIG_PATH": str(home), "QGIS_PLUGINPATH": ""}

    def call(*command, first_on_path="", folder=home):
        env = environment | {"PYTHONPATH": os.pathsep.join([str(first_on_path), *paths])}
        return subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True)

    assert call("qgis_process", "plugins", "enable", "spacetime_clustering").returncode == 0
    return call


@pytest.fixture
def qgis_process(installed):
    return partial(installed, "qgis_process")


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def versions(path):
    """The file as it is today, and as each release had it, if that differs."""
    released = list((ROOT / "tests/released").glob(f"*/{path.name}"))
    assert released
    return {each.read_bytes(): each for each in (path, *released)}.values()


def is_styled(path):
    return (layer := QgsVectorLayer(str(path))).featureCount() > 0 and layer.renderer().type() != "singleSymbol"


@pytest.mark.once
@pytest.mark.parametrize(
    ("page", "output"),
    [
        ("tutorials/events.md", "sequences"),
        ("tutorials/outbreaks.md", "outbreaks"),
        ("tutorials/stays.md", "stays"),
        ("tutorials/hot-regions.md", "hot-areas"),
        ("tutorials/sensors.md", "regions"),
        ("command-line.md", "calls"),
    ],
)
def test_the_commands_in_the_manual_run(installed, tmp_path, page, output):
    done = installed("bash", "-ec", "".join(blocks(page, "sh")), folder=tmp_path)
    assert done.returncode == 0, done.stderr
    assert is_styled(tmp_path / f"{output}.gpkg")


@pytest.mark.parametrize(
    ("model", "kind", "given", "outputs"),
    [
        ("ranked-sequences", "events", "events={} time=time strength=magnitude", "clustered sequences ranking"),
        ("tracks-to-hot-regions", "outdoor tracks", "fixes={} time=time track=track", "areas stays regions"),
        ("roads-to-regions", "traffic sensors", "sensors={} site=site roads=streets.gpkg", "regions areas links"),
        ("two-methods", "events", "events={} time=time", "dense peaks overlaps"),
    ],
)
def test_the_example_models_run_as_each_release_saved_them(qgis_process, tmp_path, model, kind, given, outputs):
    made = run("simulate", KIND=kind, OUTPUT=tmp_path / "in.gpkg", STREETS=tmp_path / "streets.gpkg")["OUTPUT"]
    parameters = [*given.format(made).split(), *(f"{name}={name}.gpkg" for name in outputs.split())]
    for path in versions(ROOT / f"resources/models/{model}.model3"):
        for name in outputs.split():
            (tmp_path / f"{name}.gpkg").unlink(missing_ok=True)
        done = qgis_process("run", path, "--", *parameters, folder=tmp_path)
        assert done.returncode == 0, done.stderr
        assert all(QgsVectorLayer(f"{tmp_path}/{name}.gpkg").featureCount() > 0 for name in outputs.split())
        assert is_styled(tmp_path / f"{outputs.split()[0]}.gpkg")


@pytest.mark.once
def test_the_wheel_is_the_whole_core_and_runs_each_releases_examples_without_qgis(installed, tmp_path):
    shutil.copytree(ROOT / "core", tmp_path / "source/core")
    shutil.copy(ROOT / "pyproject.toml", tmp_path / "source")
    pip = (
        "python",
        "-m",
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--no-build-isolation",
        "--target",
        tmp_path / "site",
    )
    assert installed(*pip, tmp_path / "source").returncode == 0
    ours, theirs = (
        {path.relative_to(root) for path in root.glob("core/**/*.py")}
        for root in (ROOT, tmp_path / "site/spacetime_clustering")
    )
    assert ours == theirs
    for code in {code for page in versions(ROOT / "docs/library.md") for code in blocks(page, "python")}:
        (tmp_path / "example.py").write_text(f"import sys\nsys.modules['qgis'] = None\n{code}")
        done = installed("python", tmp_path / "example.py", first_on_path=tmp_path / "site")
        assert done.returncode == 0, done.stderr


def without(folder, *libraries):
    """A folder that, first on the path, makes them fail on import."""
    for library in libraries:
        (folder / f"{library}.py").write_text("raise ImportError('built for another numpy')")
    return folder


def drawn(report, profile):
    """The page as a browser has it once its scripts have run. It can look up no host."""
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    options = ["--headless", "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={profile}"]
    options += [f"--disable-{each}" for each in quiet] + ["--no-sandbox"] * (os.geteuid() == 0)
    command = ["chromium", *options, "--virtual-time-budget=5000", "--dump-dom", report.as_uri()]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout


@pytest.mark.realdata
def test_clusters_the_wenchuan_sequence_without_plotly_or_pyarrow(qgis_process, tmp_path):
    done = qgis_process(
        *("--json", "run", "spacetime:stdpcrdmd", "--", f"INPUT={DATA}/events/sequences/20080512062804_eq.csv"),
        *("DATETIME_FIELD=Date", "TIME_OF_DAY_FIELD=Time", "PEAK_FIELD=Mag", "REPORT=report.html"),
        *(f"OUTPUT={tmp_path}/out.gpkg", f"CLUSTERS={tmp_path}/peaks.gpkg"),
        first_on_path=without(tmp_path, "plotly", "pyarrow"),
        folder=tmp_path,
    )
    results = json.loads(done.stdout)["results"]
    assert results["NUM_CLUSTERS"] > 0
    assert QgsVectorLayer(results["OUTPUT"]).renderer().dump().startswith("CATEGORIZED")
    assert 8.0 in column(QgsVectorLayer(results["CLUSTERS"]), "PEAK_VALUE")


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_without_plotly_or_pyarrow_a_large_file_gives_a_report_that_draws_offline(qgis_process, tmp_path):
    source = run("simulate", SIZE=10_000, OUTPUT=tmp_path / "in.gpkg")["OUTPUT"]
    done = qgis_process(
        *("run", "spacetime:stdpcrdmd", "--", f"INPUT={source}", "DATETIME_FIELD=time"),
        *(f"OUTPUT={tmp_path}/out.gpkg", f"REPORT={tmp_path}/report.html"),
        first_on_path=without(tmp_path, "plotly", "pyarrow"),
    )
    assert done.returncode == 0, done.stderr
    assert drawn(tmp_path / "report.html", tmp_path / "browser").count('<svg class="main-svg"') >= 4


@pytest.mark.once
@pytest.mark.parametrize(
    ("library", "code"), [("scipy", "raise ImportError"), ("shapely", "__version__ = '1.8.5'")], ids=["missing", "old"]
)
def test_without_a_library_the_plugin_loads_and_the_tool_names_the_command(qgis_process, tmp_path, library, code):
    (tmp_path / f"{library}.py").write_text(code)
    source = save(burst_layer(), tmp_path / "in.gpkg")
    done = qgis_process(
        *("run", "spacetime:stdpcrdmd", "--", f"INPUT={source}", "DATETIME_FIELD=time", "OUTPUT=TEMPORARY_OUTPUT"),
        first_on_path=tmp_path,
    )
    assert f"pip install --upgrade {library}" in done.stderr
    assert "Traceback" not in done.stdout + done.stderr


def test_an_old_python_gives_one_sentence(monkeypatch, capsys):
    for name in ("__init__.py", "too_old.py"):
        ast.parse((ROOT / name).read_text(), feature_version=(3, 9))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 9, 5))
        classFactory(None).initProcessing()
    assert "needs Python 3.10 or later, and this QGIS has 3.9: install" in capsys.readouterr().err
