"""Work on slices of rows with all cores. numpy releases the GIL, so threads serve."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .types import Progress, silent

Result = TypeVar("Result")

_THREADS = min(os.cpu_count() or 1, 8)


def in_slices(work: Callable[[slice], Result], count: int, step: int, progress: Progress = silent) -> Iterator[Result]:
    """The results for each `step` of `count` rows, in order. Only a few are held at a time."""
    if count <= step:
        progress(0)
        yield work(slice(0, count))
        return
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(_THREADS) as pool:
        for start in range(0, count, step):
            progress(start / count)
            running.append(pool.submit(work, slice(start, min(start + step, count))))
            if len(running) > _THREADS:
                yield running.popleft().result()
        yield from (future.result() for future in running)
