"""Putting finished files in place of earlier ones, in a way that can be undone. Nothing here needs QGIS."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from secrets import token_hex


def new_folder_beside(path: Path) -> Path:
    """Beside it, since a move is atomic only within one file system.

    Not by `mkdtemp`. On Windows that retries almost for ever in a folder that it may not write to, and makes a
    private folder, whose files stay private when they are moved out.
    """
    folder = path.with_name(f".spacetime-{token_hex(4)}")
    folder.mkdir()
    return folder


def is_held_open(path: Path) -> bool:
    """Windows refuses to rename a file that is open, even to its own name. Other systems have no such limit."""
    try:
        os.rename(path, path)
    except PermissionError:
        return True
    return False


@contextmanager
def moved_in(staging: Path, outdated: Iterable[Path]) -> Iterator[None]:
    """Move a staging folder's files to the folder above, and remove the outdated ones. An error puts all back."""
    moves = {file: staging.with_name(file.name) for file in sorted(staging.iterdir())}
    # Apart from the staging folder, which is always removed: should a file fail to return, it survives here.
    aside = new_folder_beside(staging)
    with ExitStack() as undo:

        def move(source: Path, destination: Path) -> None:
            os.replace(source, destination)
            undo.callback(os.replace, destination, source)

        undo.callback(aside.rmdir)
        for file, place in moves.items():
            if place.is_file():
                shutil.copymode(place, file)
        for earlier in [*moves.values(), *outdated]:
            if earlier.exists():
                move(earlier, aside / earlier.name)
        for file, place in moves.items():
            move(file, place)
        yield
        undo.pop_all()
    shutil.rmtree(aside, ignore_errors=True)
