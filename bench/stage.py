"""What the benchmarks of the running product share: a Prometheus with generated history, and meters for a process."""

import ctypes
import re
import subprocess
import time
from pathlib import Path
from typing import Any

from harness import REPO, Prometheus

# Compacting the generated blocks would count as Prometheus's work for us.
NO_COMPACTION = ["--storage.tsdb.min-block-duration=2h", "--storage.tsdb.max-block-duration=2h"]


def prometheus_with_fleet(folder: Path, services: int, pods: int, scrape_interval: str) -> Any:
    """bench/history/main.cc says what it holds."""
    arguments = [str(folder / "data"), str(services), str(pods), scrape_interval]
    subprocess.run([str(REPO / "build" / "generate_history"), *arguments], check=True)
    return Prometheus(folder, flags=NO_COMPACTION)


def cpu_seconds(server: Any) -> float:
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(server.process.pid, ctypes.byref(clock)):
        raise RuntimeError(f"the process has ended:\n{server.log()}")
    return time.clock_gettime(clock.value)


def resident_mib(server: Any, figure: str = "VmRSS") -> float:
    [kib] = re.findall(rf"{figure}:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())
    return int(kib) / 1024


def peak_resident_mib(server: Any) -> float:
    return resident_mib(server, "VmHWM")
