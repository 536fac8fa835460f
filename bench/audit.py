"""The time, memory and CPU of an audit of 20 and of 200 generated workloads with 14 days of history.

With --against a commit that has no audit, `workload_cpu_seconds` is there that of one replay of a workload's CPU.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import REPO, Prometheus
from harness.foresail import BINARY, commands
from stage import NO_COMPACTION, cpu_seconds, peak_resident_mib

DAYS = 14


def measure(workloads: int, *arguments: str) -> tuple[dict[str, float], Any]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([REPO / "build/generate_cluster", Path(folder) / "data", str(workloads), str(DAYS)], check=True)
        with Prometheus(folder, flags=NO_COMPACTION) as prometheus, tempfile.TemporaryFile() as output:
            line = [str(BINARY), *arguments, "--prometheus.url", prometheus.url, "--format", "json"]
            began, server_before = time.monotonic(), cpu_seconds(prometheus)
            _, status, usage = os.wait4(subprocess.Popen(line, stdout=output).pid, 0)
            if status:
                raise SystemExit(f"{' '.join(line)} failed")
            output.seek(0)
            return {
                "seconds": time.monotonic() - began,
                "cpu_seconds": usage.ru_utime + usage.ru_stime,
                "resident_mib": usage.ru_maxrss / 1024,
                "prometheus_cpu_seconds": cpu_seconds(prometheus) - server_before,
                "prometheus_mib": peak_resident_mib(prometheus),
            }, json.load(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", type=int, default=200, help="the larger size; the smaller is a tenth of it")
    large = parser.parse_args().workloads
    if ("audit",) not in commands():
        load = 'sum(rate(container_cpu_usage_seconds_total{pod=~"web-.*"}[150s]))'
        figures, _ = measure(1, "replay", "--expr", load, "--target", "0.5")
        print(f"workload_cpu_seconds={figures['cpu_seconds']:.2f}")
        return

    runs = []
    for size in (large // 10, large):
        figures, result = measure(size, "audit")
        judged = sum(one["verdict"] != "unknown" for one in result["workloads"])
        print(f"{judged} of {size} judged:", *(f"{name}={value:.1f}" for name, value in figures.items()), flush=True)
        runs.append(figures)
    growth = (f"{name.replace('_mib', '_memory')}_growth={runs[1][name] / runs[0][name]:.2f}" for name in runs[0])
    print(*growth, f"workload_cpu_seconds={runs[1]['cpu_seconds'] / large:.2f}")


if __name__ == "__main__":
    main()
