"""Work in threads. numpy, scipy and GDAL release the GIL, so threads serve."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from typing import ParamSpec, TypeVar

from ..types import Progress, silent

Given = ParamSpec("Given")
Result = TypeVar("Result")

_THREADS = min(os.cpu_count() or 1, 8)
# With fewer rows, numpy holds the GIL for most of the time.
WORTH_THREADS = 20_000
_TICK_SECONDS, _CREEP_IN_A_TICK, _MOST_AHEAD = 0.2, 0.001, 0.2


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


def attended(work: Callable[[Progress], Result], progress: Progress) -> Result:
    """Do the work in a thread, so that `progress` is heard and can cancel even during one long library call.

    Between the work's own reports, the share creeps on a little. Cancelled work is left to stop at its next report.
    """
    reported, shown, is_wanted = 0.0, 0.0, True

    def report(done: float) -> None:
        nonlocal reported
        if not is_wanted:
            raise CancelledError
        reported = done

    progress(0)
    pool = ThreadPoolExecutor(1)
    future = pool.submit(work, report)
    try:
        while not wait([future], _TICK_SECONDS).done:
            shown = min(max(reported, shown + _CREEP_IN_A_TICK), reported + _MOST_AHEAD, 1)
            progress(shown)
    finally:
        is_wanted = False
        pool.shutdown(wait=False)
    return future.result()


def awaited(progress: Progress, call: Callable[Given, Result], /, *args: Given.args, **named: Given.kwargs) -> Result:
    """As `attended`, for a call that makes no reports."""
    return attended(lambda _report: call(*args, **named), progress)
