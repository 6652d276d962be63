"""Moving files into place. These need no QGIS, so they run under Wine too."""

import os
import sys

import pytest

from spacetime_clustering.algorithms.outputs.moves import is_held_open, moved_in, new_folder_beside

EARLIER = {"out.shp": "earlier", "out.dbf": "earlier", "out.qix": "outdated", "other.txt": "other"}
on_windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows holds on to open files")


@pytest.fixture
def staging(tmp_path):
    for name, text in EARLIER.items():
        (tmp_path / name).write_text(text)
    folder = new_folder_beside(tmp_path / "out.shp")
    for name in ("out.shp", "out.dbf", "out.prj"):
        (folder / name).write_text("new")
    return folder


def beside(staging):
    return {path.name: path.read_text() for path in staging.parent.iterdir() if path != staging}


def test_new_files_replace_the_earlier_and_the_outdated_go(staging):
    with moved_in(staging, [staging.with_name("out.qix")]):
        pass
    assert beside(staging) == {"out.shp": "new", "out.dbf": "new", "out.prj": "new", "other.txt": "other"}


@pytest.mark.parametrize("failing", range(6))
def test_a_failure_at_any_move_puts_all_back(staging, monkeypatch, failing):
    moves, replace = iter(range(99)), os.replace

    def faulty(source, destination):
        if next(moves) == failing:
            raise PermissionError
        replace(source, destination)

    monkeypatch.setattr(os, "replace", faulty)
    with pytest.raises(PermissionError), moved_in(staging, [staging.with_name("out.qix")]):
        pass
    assert beside(staging) == EARLIER


def test_a_file_is_held_only_on_windows_and_only_while_it_is_open(staging):
    path = staging.with_name("out.dbf")
    with path.open():
        assert is_held_open(path) == (sys.platform == "win32")
    assert not is_held_open(path)


@on_windows
@pytest.mark.parametrize("name", ["out.shp", "out.dbf", "out.qix"])
def test_a_file_that_is_opened_meanwhile_leaves_all_as_it_was(staging, name):
    outdated = [staging.with_name("out.qix")]
    with staging.with_name(name).open(), pytest.raises(PermissionError), moved_in(staging, outdated):
        pass
    assert beside(staging) == EARLIER
