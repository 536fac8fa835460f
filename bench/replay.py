"""Times `foresail replay` of 14 days of generated load, with a target, on one core. It gives the median of 3."""

import argparse
import math
import os
import random
import resource
import statistics
import tempfile
from pathlib import Path

from harness.foresail import run

DAY = 86400
START = 1767571200
RUNS = 3


def write_trace(path: Path) -> None:
    noise = random.Random(1)
    with path.open("w") as file:
        for time in range(START, START + 14 * DAY, 60):
            turn = 2 * math.pi * time / DAY
            load = 1000 * (1 + 0.5 * math.sin(turn) + 0.2 * math.sin(3 * turn)) * noise.gauss(1, 0.05)
            file.write(f"{time},{load:.1f}\n")


def cpu_of_replay(trace: Path) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    run("replay", "--input", trace, "--target", 50).check_returncode()
    return used() - before


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder:
        trace = Path(folder, "load.csv")
        write_trace(trace)
        print(f"replay_cpu_seconds={statistics.median(cpu_of_replay(trace) for _ in range(RUNS)):.2f}")


if __name__ == "__main__":
    main()
