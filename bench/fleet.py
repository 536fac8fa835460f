"""Runs Foresail on one core, against a real Prometheus with 14 days of a generated fleet. It takes most of an hour.

The shape `series` is one rule with 10,000 series. The shape `rules` is 300 rules, each the request rate of 30 pods that
are replaced daily. Each also runs at a tenth of the size. Every workload runs four times the replicas it needs, and the
start is over when each has the network's forecast and has been told to scale down. The steady figures are taken once
all are tuned and trained too. The last line has the first shape's figures at the full size.
"""

import argparse
import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from harness.foresail import Foresail, rule_file
from stage import cpu_seconds, peak_resident_mib, prometheus_with_fleet

SIZES = {"series": 10_000, "rules": 300}
INTERVAL = 15
STEP = 60
STEADY_STEPS = 5  # From one checkpoint to the next.
GIVE_UP_AFTER = 7200


def count(page: bytes, line: str) -> int:
    return page.count(f"\n{line}".encode())


def with_network(page: bytes) -> int:
    return max(count(page, f'foresail_model_weight{{model="{model}"') for model in ("mlp", "wtt"))


def scaling_down(page: bytes) -> int:
    desired, current = (
        dict(re.findall(rb"\nforesail_%s_replicas(\{.*\}) (\S+)" % kind, page)) for kind in (b"desired", b"current")
    )
    return sum(float(desired[labels]) < 0.9 * float(current[labels]) for labels in desired.keys() & current.keys())


def finished(page: bytes) -> int:
    """Only a tuned series says whether its objective is out of reach. A release with no MLP has no tuning."""
    trained = count(page, 'foresail_model_weight{model="linear"')
    has_mlp = b'model="mlp"' in page
    return min(trained, count(page, "foresail_objective_out_of_reach{")) if has_mlp else trained


@dataclass
class Costs:
    recommended: float = field(default=0, metadata={"name": "Until all have a recommendation, s"})
    forecast: float = field(default=0, metadata={"name": "Until all have the network's forecast, s"})
    forecast_prometheus_cpu: float = field(default=0, metadata={"name": "Prometheus's CPU until then, s"})
    start: float = field(default=0, metadata={"name": "Until all scale down too, s"})
    start_cpu: float = field(default=0, metadata={"name": "CPU until then, s"})
    start_prometheus_cpu: float = field(default=0, metadata={"name": "Prometheus's CPU until then, s"})
    finish_cpu: float = field(default=0, metadata={"name": "CPU until all are tuned and trained, s"})
    evaluation_cpu: float = field(default=0, metadata={"name": "CPU of the interval with new forecasts, s"})
    steady_cpu: float = field(default=0, metadata={"name": "CPU a minute, without scrapes, s"})
    steady_prometheus_cpu: float = field(default=0, metadata={"name": "Prometheus's CPU a minute, s"})
    scrape: float = field(default=0, metadata={"name": "Scrape, s"})
    page: float = field(default=0, metadata={"name": "Page, MiB"})
    status_page: float = field(default=0, metadata={"name": "Status page, s"})
    resident: float = field(default=0, metadata={"name": "Peak resident memory, MiB"})


def rules_of(shape: str, size: int) -> list[dict[str, Any]]:
    rate = 'sum(rate(requests_total{{service="service-{:05}"}}[4m]))'
    exprs = ["service_load"] if shape == "series" else [rate.format(i) for i in range(size)]
    return [
        {"name": f"load_{i}", "expr": expr, "scale": {"target": 50, "current": f"4 * ceil({expr} / 50)"}}
        for i, expr in enumerate(exprs)
    ]


def timed_fetch(foresail: Any, path: str = "/metrics") -> tuple[bytes, float]:
    began = time.monotonic()
    return foresail.fetch(path), time.monotonic() - began


def wait_for_all(foresail: Any, size: int, *counters: Callable[[bytes], int]) -> None:
    """Until one page shows each of them for every series."""
    began = time.monotonic()
    while time.monotonic() - began < GIVE_UP_AFTER:
        page, seconds = timed_fetch(foresail)
        if all(counter(page) == size for counter in counters):
            return
        time.sleep(max(0.1, 15 * seconds))  # Scrapes take the same share at any size.
    raise TimeoutError(foresail.log()[-4000:])


def follow_start(foresail: Any, prometheus: Any, size: int, costs: Costs) -> None:
    began, prometheus_before = time.monotonic(), cpu_seconds(prometheus)
    wait_for_all(foresail, size, lambda page: count(page, "foresail_desired_replicas{"))
    costs.recommended = time.monotonic() - began
    wait_for_all(foresail, size, with_network)
    costs.forecast = time.monotonic() - began
    costs.forecast_prometheus_cpu = cpu_seconds(prometheus) - prometheus_before
    wait_for_all(foresail, size, with_network, scaling_down)
    costs.start = time.monotonic() - began
    costs.start_cpu = cpu_seconds(foresail)
    costs.start_prometheus_cpu = cpu_seconds(prometheus) - prometheus_before
    wait_for_all(foresail, size, finished)
    costs.finish_cpu = cpu_seconds(foresail)


def follow_steady_state(foresail: Any, prometheus: Any, costs: Costs) -> None:
    """A rule is evaluated once in any interval, so the costliest interval of a step has its new forecasts.

    That is not so in the step with the checkpoint, which the median leaves out.
    """
    prometheus_before = cpu_seconds(prometheus)
    began = time.monotonic()
    cpu = []
    for second in range(STEADY_STEPS * STEP + 1):
        time.sleep(max(0, began + second - time.monotonic()))
        cpu.append(cpu_seconds(foresail))
    # A second short of the interval, so that no two evaluations share a span.
    spans = [after - before for before, after in zip(cpu, cpu[INTERVAL - 1 :], strict=False)]
    costs.evaluation_cpu = statistics.median(max(spans[first : first + STEP]) for first in range(0, len(spans), STEP))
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
        with foresail:
            os.sched_setaffinity(0, cpus)
            follow_start(foresail, prometheus, size, costs)
            follow_steady_state(foresail, prometheus, costs)
            scrapes = [timed_fetch(foresail) for _ in range(5)]
            if finished(scrapes[-1][0]) != size:
                raise RuntimeError(f"some series have lost their forecasts:\n{foresail.log()[-4000:]}")
            costs.scrape = statistics.median(seconds for _, seconds in scrapes)
            costs.page = len(scrapes[-1][0]) / 2**20
            costs.status_page = statistics.median(timed_fetch(foresail, "/")[1] for _ in range(5))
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
    first = results[0]
    print(
        f"start_cpu_seconds={first.start_cpu:.1f} finish_cpu_seconds={first.finish_cpu:.1f}",
        f"evaluation_cpu_seconds={first.evaluation_cpu:.3f} steady_cpu_seconds={first.steady_cpu:.3f}",
        f"scrape_seconds={first.scrape:.3f} resident_mib={first.resident:.0f}",
    )


if __name__ == "__main__":
    main()
