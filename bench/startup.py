"""Starts Foresail on one core against a real Prometheus that holds 14 days of one generated counter.

It reports the seconds from starting the process to the first recommendation that rests on a forecast, and to the first
forecast with the trained models; the peak resident memory; and the seconds to that forecast after a restart.
"""

import argparse
import math
import os
import random
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import Prometheus
from harness.foresail import Foresail, counter, rule_file
from stage import peak_resident_mib

DAY = 86400
RULE = {"name": "requests", "expr": "sum(rate(http_requests_total[1m]))", "scale": {"target": 50}}


def request_rate(offset: int) -> float:
    return (500 + 300 * math.sin(2 * math.pi * offset / DAY)) * random.gauss(1, 0.05)


def seconds_until(foresail: Any, began: float, metric: str, **labels: str) -> float:
    foresail.scrape_when(lambda scrape: scrape.values(metric, **labels), timeout=600)
    return time.monotonic() - began


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    random.seed(1)
    history = {"http_requests_total": counter(request_rate, 14 * DAY, future=900)}
    with tempfile.TemporaryDirectory() as folder, Prometheus(Path(folder, "prometheus"), history) as prometheus:
        # Foresail inherits this, and so shares its one core with the polling below.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        began = time.monotonic()
        with Foresail(folder, rule_file(prometheus.url, RULE, interval="15s")) as foresail:
            first = seconds_until(foresail, began, "foresail_predictive_replicas")
            trained = seconds_until(foresail, began, "foresail_model_weight", model="linear")
            training = foresail.scrape().value("foresail_last_training_duration_seconds")
            resident = peak_resident_mib(foresail)
            foresail.stop()
            began = time.monotonic()
            foresail.start()
            restart = seconds_until(foresail, began, "foresail_model_weight", model="linear")
    print(
        f"first_recommendation_seconds={first:.2f} trained_seconds={trained:.1f} training_seconds={training:.1f} "
        f"resident_mib={resident:.0f} restart_seconds={restart:.2f}"
    )


if __name__ == "__main__":
    main()
