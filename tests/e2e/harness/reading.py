"""The Prometheus source, through build/read_probe, and generated history for it to read."""

import itertools
import json
import math
import random
import subprocess
import time

import pytest

from harness.servers import REPO
from harness.wire import STALE

DAY = 86400
END = int(time.time()) // 3600 * 3600 - DAY  # Of the history that is loaded in blocks.
START = END - 2 * 3600
CHURN_START = END + 6 * 3600  # Of the 50 minutes that go in by remote write.
LOAD = "sum by (app) (rate(requests_total[1m]))"
READ = "/api/v1/read"
QUERY_RANGE = "/api/v1/query_range"
BUILD_INFO = "/api/v1/status/buildinfo"


class ReadFailed(Exception):
    """Its text is the kind of ReadError, a colon, and the message."""


class Source:
    """One SeriesSource, which keeps its connections and what it has learnt from one read to the next."""

    def __init__(self, log_path, url, **settings):
        self._log_path = log_path
        arguments = [f"{key}={value}" for key, value in {"url": url, **settings}.items()]
        with log_path.open("w") as log:
            self._probe = subprocess.Popen(
                [REPO / "build/read_probe", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )

    def read(self, expr=LOAD, start=START, step=60, count=60, max_series=100, cancel_after=0, threads=1):
        """From each series' sorted labels to its values, with None for a gap."""
        times = {
            "start_ms": round(start * 1000),
            "step_ms": round(step * 1000),
            "cancel_after_ms": round(cancel_after * 1000),
        }
        read = {"expr": expr, "count": count, "max_series": max_series, "threads": threads, **times}
        print(json.dumps(read), file=self._probe.stdin, flush=True)
        answers = [json.loads(self._probe.stdout.readline() or pytest.fail(self.log())) for _ in range(threads)]
        results = [self._result(answer) for answer in answers]
        assert all(result == results[0] for result in results)
        return results[0]

    @staticmethod
    def _result(answer):
        if "error" in answer:
            raise ReadFailed(f"{answer['kind']}: {answer['error']}")
        identities = [tuple(series["labels"].items()) for series in answer["series"]]
        assert identities == sorted(set(identities))
        values = ([None if math.isnan(value) else value for value in series["values"]] for series in answer["series"])
        return dict(zip(identities, values, strict=True))

    def log(self):
        return self._log_path.read_text()

    def close(self):
        self._probe.communicate(timeout=10)
        assert self._probe.returncode == 0, self.log()


def own_answer(server, expr=LOAD, start=START, step=60, count=60):
    """What the server itself makes of `expr`, in the form of Source.read."""
    result = {}
    for series in server.query_range(expr, start, start + (count - 1) * step, step):
        values = [None] * count
        for at, text in series["values"]:
            values[round((at - start) / step)] = None if text == "NaN" else float(text)
        if any(value is not None for value in values):
            result[tuple(sorted(series["metric"].items()))] = values
    return result


def assert_agree(ours, theirs):
    assert theirs, "the comparison would prove nothing"
    assert ours.keys() == theirs.keys()
    for labels, values in theirs.items():
        assert ours[labels] == pytest.approx(values, rel=1e-9, abs=0), labels


def scrapes(rng, start, end):
    """Every 15 s, mostly on time, with some jitter, a few misses and one long outage."""
    outage = rng.uniform(start, end)
    for at in range(start, end, 15):
        if rng.random() > 0.05 and not outage < at < outage + 400:
            yield at + rng.choice([0, 0, 0, 0.001, -0.001, round(rng.uniform(-7, 7), 3)])


def counter(rng, times):
    total = 0.0
    for at in times:
        total = rng.choice([0, 3.5]) if rng.random() < 0.03 else total + rng.uniform(0, 100)
        yield at, total


def steady_history():
    rng = random.Random(1)
    history = {}
    for app, pod in itertools.product(["cart", "web.v2"], range(3)):
        labels = f'{{app="{app}",pod="{app}-{pod}"}}'
        history["requests_total" + labels] = list(counter(rng, scrapes(rng, START, END)))
        history["queue" + labels] = [(at, round(rng.uniform(1, 50), 2)) for at in scrapes(rng, START, END)]
    return history


def churn_history():
    """Pods that come and go, leaving stale markers, and now and then report NaN or an infinity."""
    rng = random.Random(2)
    history = {}
    for pod in range(12):
        born = CHURN_START + rng.randrange(0, 1500, 15)
        died = born + rng.randrange(300, 1500, 15)
        samples = [
            (at, rng.choice([STALE, math.nan, math.nan, math.inf]) if rng.random() < 0.06 else value)
            for at, value in counter(rng, scrapes(rng, born, died))
        ]
        history[f'churn_total{{app="app-{pod % 2}",pod="pod-{pod}"}}'] = [*samples, (died + 1, STALE)]
    return history


MONTH = 28 * DAY // 15
MONTH_HISTORY = {"tick": [(END - 28 * DAY + 15 * i, i) for i in range(MONTH)]}
