"""Putting all of a run's staged files in place, or none."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from .containers import check_is_unlocked, is_database, merge, other_content, tables_added
from .formats import sidecars_of
from .moves import is_held_open, moved_in
from .targets import Target, is_same_file


@contextmanager
def landed(staged: dict[Target, Path]) -> Iterator[None]:
    """The files are in place after the block. An error, here or in it, leaves everything as it was."""
    files = _by_file(staged)
    in_use = [path for path, tables in files.items() if _must_stay(path, list(tables))]
    for path in in_use:
        check_is_unlocked(path, list(files[path]))
    with ExitStack() as steps:
        for path, tables in files.items():
            if path not in in_use:
                (_, first), *rest = tables.items()
                for table, file in rest:
                    merge(file, table, into=first)
                steps.enter_context(moved_in(first.parent, sidecars_of(path)))
        # Last, so that they commit while the moves can still be undone.
        for path in in_use:
            steps.enter_context(tables_added(path, files[path]))
        yield


def _by_file(staged: dict[Target, Path]) -> dict[Path, dict[str, Path]]:
    """For each destination, the staged file of each of its tables."""
    files: dict[Path, dict[str, Path]] = {}
    for target, file in staged.items():
        if target.path:
            path = next((other for other in files if is_same_file(other, target.path)), target.path)
            files.setdefault(path, {})[target.layer_name] = file
    return files


def _must_stay(path: Path, tables: list[str]) -> bool:
    """Whether it is a database that is open or holds something else. Otherwise a move is quicker than a copy."""
    if not is_database(path):
        return False
    is_open = Path(f"{path}-wal").exists() or is_held_open(path)
    return is_open or bool(other_content(path, tables))
