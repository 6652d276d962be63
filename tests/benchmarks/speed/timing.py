"""Times a case in a process of its own. A case sets its data up, and returns the call that is timed."""

import json
import subprocess
import sys
import time
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float
    result: object

    def __str__(self):
        return f"{self.seconds:.3g} s, {self.gigabytes:.2f} GB"

    def times_faster_than(self, other):
        return f"{other.seconds / self.seconds:.1f}"


def measure(case, **arguments):
    command = [sys.executable, "-m", __name__, case.__module__, case.__name__, json.dumps(arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not (lines := [line for line in done.stdout.splitlines() if line.startswith("timing ")]):
        raise RuntimeError(f"{case.__name__} {arguments} failed:\n{done.stderr[-3000:]}")
    return Timing(*json.loads(lines[0].removeprefix("timing ")))


def _run(module, name, arguments):
    call, seconds = getattr(import_module(module), name)(**json.loads(arguments)), []
    # Quick cases are repeated, and the best counts.
    while sum(seconds) < 1.5 and len(seconds) < 7:
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    # Unlike the peak that getrusage gives, this one is not inherited from the parent.
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**20
    print("timing", json.dumps([min(seconds), peak, result if isinstance(result, float) else None]), flush=True)


if __name__ == "__main__":
    _run(*sys.argv[1:])
