"""Runs Foresail for 30 minutes against a real Prometheus, with series churn, reloads and retraining, under wrk.

Of 50 live series, one is replaced every second. The rule file is reloaded every 10 seconds, and one rule in it is
changed, and so trains anew, whenever it has trained. wrk asks for /metrics and /api/v1/read, and Prometheus scrapes
too. It fails if a request does, if nothing is retrained, or if memory in the run's last sixth is 5% above the third.
"""

import argparse
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import STALE, Prometheus
from harness.foresail import Foresail, gauge, rule_file
from harness.wire import read_request
from stage import resident_mib

DAY = 86400
LIVE_SERIES = 50
RELOAD_EVERY = 10
MOST_GROWTH = 1.05
LEAST_REPLY_WITH_A_CURVE = 200  # Bytes, packed.

# Trainers have the lowest priority, so requests without a pause would leave them nothing on a small machine.
WRK_PAUSE = "function delay() return 100 end"
WRK_CONNECTIONS = 4


def rules(prometheus: Any, version: int) -> Any:
    scale = {"target": 50, "startup": "10s", "delay": "5s"}
    # Silent series are kept for days, so it is `max_series` that must bound them.
    churning: dict[str, Any] = {"expr": "pod_load", "step": "1s", "horizon": "30s", "history": "1h", "max_series": 300}
    excluded = {"from": version, "to": version + 1}
    learning: dict[str, Any] = {"expr": "service_load", "history": "2d", "exclude": [excluded]}
    both = dict(churning, name="churning", scale=scale), dict(learning, name="learning", scale=scale)
    config = rule_file(prometheus.url, *both, interval="1s")
    web = {"service": "web", "machine": "a", "memory": 1}
    config["groups"][0]["placement"] = {
        "machines": [{"name": "a", "cpu": 16, "memory": 16}],
        "instances": [dict(web, name=f"web-{cpu}", cpu=f"vector({cpu})") for cpu in (4, 8)],
        "classes": [{"name": "buy", "load": {"rule": "learning"}, "chain": [{"service": "web", "work": 0.01}]}],
    }
    return config


def service_load(at: float) -> float:
    return (500 + 300 * math.sin(2 * math.pi * at / DAY)) * random.gauss(1, 0.05)


def write_live_load(prometheus: Any, second: int) -> None:
    now = time.time()
    pods = {f'pod_load{{pod="{second + i}"}}': [(now, service_load(now))] for i in range(1, LIVE_SERIES + 1)}
    gone = {f'pod_load{{pod="{second}"}}': [(now, STALE)]}
    prometheus.write({"service_load": [(now, service_load(now))], **pods, **gone})


def start_wrk(url: str, seconds: int, script: Path, body: bytes = b"") -> subprocess.Popen[str]:
    escaped = "".join(f"\\{byte:03}" for byte in body)
    script.write_text(f'{WRK_PAUSE}\nwrk.method = "POST"\nwrk.body = "{escaped}"' if body else WRK_PAUSE)
    flags = ["--threads=1", f"--connections={WRK_CONNECTIONS}", f"--duration={seconds}s", "--timeout=10s"]
    return subprocess.Popen(["wrk", *flags, f"--script={script}", url], stdout=subprocess.PIPE, text=True)


def count_requests(wrk: subprocess.Popen[str]) -> tuple[int, int]:
    """All of them, and those that failed."""
    report = wrk.communicate()[0]
    print(report)
    [requests] = re.findall(r"(\d+) requests in", report)
    failures = re.findall(r"(?:connect|read|write|timeout|responses:) (\d+)", report)
    return int(requests), sum(map(int, failures))


def churn(foresail: Any, prometheus: Any, seconds: int) -> tuple[list[float], int]:
    """Returns the memory at each second, and how often the changing rule was trained."""
    began = time.monotonic()
    memory, trainings = [], 0
    for second in range(seconds):
        time.sleep(max(0, began + second - time.monotonic()))
        write_live_load(prometheus, second)
        memory.append(resident_mib(foresail))
        if second % RELOAD_EVERY == 0:
            trainings += bool(foresail.scrape().values("foresail_model_weight", rule="learning", model="linear"))
            foresail.configure(rules(prometheus, trainings))
            foresail.fetch("/-/reload", b"")
    return memory, trainings


def check_still_at_work(foresail: Any, read: bytes) -> None:
    """Empty answers would not fail, and would take no memory."""
    scrape = foresail.scrape()
    counts = scrape.values("foresail_desired_replicas", rule="churning")
    if len(counts) < LIVE_SERIES or not scrape.values("foresail_route_weight"):
        raise RuntimeError(f"values are missing:\n{scrape.text}")
    if len(foresail.fetch("/api/v1/read", read)) < LEAST_REPLY_WITH_A_CURVE:
        raise RuntimeError("remote read gives no forecast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=30)
    seconds = 60 * parser.parse_args().minutes
    history = {"service_load": gauge(lambda offset: service_load(time.time() + offset), 2 * DAY, 60, future=0)}
    with (
        tempfile.TemporaryDirectory() as folder,
        Prometheus(Path(folder, "prometheus"), history) as prometheus,
        Foresail(folder, rules(prometheus, 0), ["--web.enable-lifecycle"]) as foresail,
    ):
        job = {"job_name": "foresail", "scrape_interval": "5s", "static_configs": [{"targets": [foresail.address]}]}
        prometheus.reload({"scrape_configs": [job]})
        curves = {"__name__": "foresail_forecast", "source": "foresail", "rule": "learning"}
        read = read_request(time.time(), time.time() + seconds + 900, curves)
        with (
            start_wrk(f"{foresail.url}/metrics", seconds, Path(folder, "metrics.lua")) as scraper,
            start_wrk(f"{foresail.url}/api/v1/read", seconds, Path(folder, "read.lua"), read) as reader,
        ):
            memory, trainings = churn(foresail, prometheus, seconds)
            (scrapes, failed_scrapes), (reads, failed_reads) = count_requests(scraper), count_requests(reader)
        [up] = prometheus.query(f"up[{seconds}s]")
        check_still_at_work(foresail, read)
        foresail.expect_clean_stop()

    failed_scrapes += sum(value != "1" for _, value in up["values"])
    sixths = [statistics.median(memory[i * seconds // 6 : (i + 1) * seconds // 6]) for i in range(6)]
    growth = sixths[5] / sixths[2]
    print("Median resident MiB in each sixth:", *(f"{mib:.1f}" for mib in sixths))
    print(
        f"scrapes={scrapes + len(up['values'])} failed_scrapes={failed_scrapes} reads={reads}",
        f"failed_reads={failed_reads} reloads={seconds // RELOAD_EVERY} trainings={trainings}",
        f"memory_growth={growth:.3f}",
    )
    sys.exit(
        failed_scrapes + failed_reads > 0 or min(scrapes, reads) < seconds or growth > MOST_GROWTH or trainings < 2
    )


if __name__ == "__main__":
    main()
