"""Runs Foresail on one core, against a real Prometheus with 14 days of a generated fleet. It takes an hour or more.

The shape `series` is one rule with 10,000 series. The shape `rules` is 300 rules, each the request rate of 30 pods that
are replaced daily. Each also runs at a tenth of the size. The last line has the first shape's CPU time for a whole
evaluation with new forecasts, reads included, and its peak resident memory.
"""

import argparse
import os
import statistics
import tempfile
import time
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from harness.foresail import Foresail, rule_file
from stage import cpu_seconds, peak_resident_mib, prometheus_with_fleet

SIZES = {"series": 10_000, "rules": 300}
INTERVAL = 15
STEP = 60
STEADY_STEPS = 2
GIVE_UP_AFTER = 7200

# Each is reached when every series has such a line.
MILESTONES = {
    "recommended": b"\nforesail_desired_replicas{",
    "forecast": b"\nforesail_predictive_replicas{",
    "trained": b'\nforesail_model_weight{model="linear"',
}


@dataclass
class Costs:
    recommended: float = field(default=0, metadata={"name": "Until all have a recommendation, s"})
    forecast: float = field(default=0, metadata={"name": "Until all have a forecast, s"})
    trained: float = field(default=0, metadata={"name": "Until all are trained, s"})
    start_cpu: float = field(default=0, metadata={"name": "CPU until then, s"})
    start_prometheus_cpu: float = field(default=0, metadata={"name": "Prometheus's CPU until then, s"})
    evaluation_cpu: float = field(default=0, metadata={"name": "CPU of the interval with new forecasts, s"})
    steady_cpu: float = field(default=0, metadata={"name": "CPU a minute, without scrapes, s"})
    steady_prometheus_cpu: float = field(default=0, metadata={"name": "Prometheus's CPU a minute, s"})
    scrape: float = field(default=0, metadata={"name": "Scrape, s"})
    page: float = field(default=0, metadata={"name": "Page, MiB"})
    resident: float = field(default=0, metadata={"name": "Peak resident memory, MiB"})


def rules_of(shape: str, size: int) -> list[dict[str, Any]]:
    rate = 'sum(rate(requests_total{{service="service-{:05}"}}[4m]))'
    exprs = ["service_load"] if shape == "series" else [rate.format(i) for i in range(size)]
    return [
        {"name": f"load_{i}", "expr": expr, "scale": {"target": 50, "current": f"ceil({expr} / 50)"}}
        for i, expr in enumerate(exprs)
    ]


def timed_scrape(foresail: Any) -> tuple[bytes, float]:
    began = time.monotonic()
    return foresail.fetch("/metrics"), time.monotonic() - began


def follow_start(foresail: Any, size: int, began: float, costs: Costs) -> None:
    waiting = dict(MILESTONES)
    while waiting:
        if time.monotonic() - began > GIVE_UP_AFTER:
            raise TimeoutError(f"still waiting for {list(waiting)}:\n{foresail.log()}")
        page, seconds = timed_scrape(foresail)
        for name in [name for name, line in waiting.items() if page.count(line) == size]:
            setattr(costs, name, time.monotonic() - began)
            del waiting[name]
        time.sleep(max(0.2, 15 * seconds) if waiting else 0)  # Scrapes take the same share at any size.


def follow_steady_state(foresail: Any, prometheus: Any, costs: Costs) -> None:
    """A rule is evaluated once in any interval, so the costliest interval of a step has its new forecasts."""
    prometheus_before = cpu_seconds(prometheus)
    began = time.monotonic()
    cpu = []
    for second in range(STEADY_STEPS * STEP + 1):
        time.sleep(max(0, began + second - time.monotonic()))
        cpu.append(cpu_seconds(foresail))
    # A second short of the interval, so that no two evaluations share a span.
    costs.evaluation_cpu = max(after - before for before, after in zip(cpu, cpu[INTERVAL - 1 :], strict=False))
    costs.steady_cpu = (cpu[-1] - cpu[0]) / STEADY_STEPS
    costs.steady_prometheus_cpu = (cpu_seconds(prometheus) - prometheus_before) / STEADY_STEPS


def measure(shape: str, size: int) -> Costs:
    costs = Costs()
    with (
        tempfile.TemporaryDirectory() as folder,
        prometheus_with_fleet(Path(folder, "prometheus"), size, 30 if shape == "rules" else 0, "1m") as prometheus,
    ):
        foresail = Foresail(folder, rule_file(prometheus.url, *rules_of(shape, size), interval=f"{INTERVAL}s"))
        cpus = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {max(cpus)})  # Foresail inherits this.
        began, prometheus_before = time.monotonic(), cpu_seconds(prometheus)
        with foresail:
            os.sched_setaffinity(0, cpus)
            follow_start(foresail, size, began, costs)
            costs.start_cpu = cpu_seconds(foresail)
            costs.start_prometheus_cpu = cpu_seconds(prometheus) - prometheus_before
            follow_steady_state(foresail, prometheus, costs)
            scrapes = [timed_scrape(foresail) for _ in range(5)]
            if scrapes[-1][0].count(MILESTONES["trained"]) != size:
                raise RuntimeError(f"some series have lost their forecasts:\n{foresail.log()}")
            costs.scrape = statistics.median(seconds for _, seconds in scrapes)
            costs.page = len(scrapes[-1][0]) / 2**20
            costs.resident = peak_resident_mib(foresail)
    return costs


def report(shape: str, size: int, tenth: Costs, whole: Costs) -> None:
    print(f"{shape:45}{size // 10:>9}{size:>9}   growth")
    for figure in fields(Costs):
        small, large = getattr(tenth, figure.name), getattr(whole, figure.name)
        print(f"  {figure.metadata['name']:43}{small:9.3f}{large:9.3f}{large / small:9.1f}")
    print(flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", choices=SIZES, help="run only this one")
    parser.add_argument("--scale", type=float, default=1, help="times the size")
    options = parser.parse_args()
    results = []
    for shape in [options.shape] if options.shape else SIZES:
        size = max(10, round(SIZES[shape] * options.scale))
        tenth, whole = measure(shape, size // 10), measure(shape, size)
        report(shape, size, tenth, whole)
        results.append(whole)
    print(f"evaluation_cpu_seconds={results[0].evaluation_cpu:.3f} resident_mib={results[0].resident:.0f}")


if __name__ == "__main__":
    main()
