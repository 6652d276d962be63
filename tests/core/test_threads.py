from concurrent.futures import CancelledError
from threading import Event

import pytest

from spacetime_clustering.core.numerics.threads import attended
from spacetime_clustering.core.types import InputError


def test_progress_moves_while_the_work_is_silent():
    heard, has_moved = [], Event()

    def progress(done):
        heard.append(done)
        if len(heard) == 3:
            has_moved.set()

    assert attended(lambda _report: has_moved.wait(30), progress)
    assert 0 == heard[0] < heard[1] < heard[2] < 0.1


def test_cancelling_does_not_wait_for_the_work_but_stops_it():
    is_released, has_stopped = Event(), Event()

    def work(report):
        is_released.wait(30)
        with pytest.raises(CancelledError):
            report(0.5)
        has_stopped.set()

    def cancel(done):
        if done:
            raise InputError

    with pytest.raises(InputError):
        attended(work, cancel)
    is_released.set()
    assert has_stopped.wait(30)
