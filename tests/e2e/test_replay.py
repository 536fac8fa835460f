"""`foresail replay`, from a file and from a rule."""

import csv
import json
import math

import pytest
import yaml
from harness import Prometheus
from harness.browser import render
from harness.foresail import gauge, rule_file, run

DAY = 86400
START = 1767571200
HPA = {
    "apiVersion": "autoscaling/v1",
    "kind": "HorizontalPodAutoscaler",
    "metadata": {"name": "web"},
    "spec": {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": 99},
}


def load(seconds):
    return round(100 + 60 * math.sin(seconds / 400), 2)


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "trace.csv"
    path.write_text("timestamp,load\n" + "".join(f"{START + t},{load(t)}\n" for t in range(0, DAY, 60)))
    return path


def replay(*arguments):
    done = run("replay", *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_figures_are_those_of_the_timeline_that_it_writes(tmp_path, trace):
    out, page, hpa = tmp_path / "timeline.csv", tmp_path / "report.html", tmp_path / "hpa.yml"
    hpa.write_text(yaml.safe_dump(HPA))
    flags = ["--target", "8", "--capacity", "10", "--test-from", str(START + 20 * 3600), "--price", "0.5", "--hpa", hpa]
    result = replay("--input", trace, *flags, "--timeline", out, "--report", page)
    policies = {one["policy"]: one for one in result["policies"]}
    assert " ".join(policies) == "foresail hybrid twin reactive your_hpa hpa50 hpa70 hpa90 best_hpa"
    assert policies["foresail"]["late_ratio"] < policies["your_hpa"]["late_ratio"]

    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert list(rows[0]) == ["timestamp", "policy", "load", "replicas", "ready"]
    for name, figures in policies.items():
        times, loads, replicas, ready = (
            [float(row[key]) for row in rows if row["policy"] == name]
            for key in ("timestamp", "load", "replicas", "ready")
        )
        assert times == list(range(START + 20 * 3600, START + DAY, 15))
        assert loads == [load((time - START) // 60 * 60) for time in times]
        assert ready[8:] == [min(replicas[tick - 8 : tick + 1]) for tick in range(8, len(times))]
        assert figures["cost"] == pytest.approx(0.5 * sum(replicas) / 240)
        late = sum(max(0, offered - 10 * pods) for offered, pods in zip(loads, ready, strict=True))
        assert figures["late_ratio"] == pytest.approx(late / sum(loads))

    shown = render(page.as_uri())
    assert shown.count("Chart of foresail, hybrid") == 2
    assert result["series"][0]["summary"].partition(". ")[0] in shown


def test_a_capacity_alone_counts_all_of_an_overload_as_late(tmp_path, trace):
    out = tmp_path / "timeline.csv"
    result = replay("--input", trace, "--capacity", "5", "--timeline", out)
    policies = {one["policy"]: one for one in result["policies"]}
    rows = [row for row in csv.DictReader(out.read_text().splitlines()) if row["policy"] == "hpa90"]
    late = sum(float(row["load"]) for row in rows if float(row["load"]) > 5 * int(row["ready"]))
    assert policies["hpa90"]["late_ratio"] == pytest.approx(late / sum(float(row["load"]) for row in rows))
    assert policies["foresail"]["late_ratio"] < 0.01 < policies["hpa90"]["late_ratio"]
    assert policies["foresail"]["replica_hours"] < 0.9 * policies["reactive"]["replica_hours"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "say how to size"),
        (["--slo", "1s"], "say how to size"),
        (["--target", "5", "--slo", "1s", "--service-time", "200ms"], "but not both"),
        (["--slo", "100ms", "--service-time", "200ms"], "out of reach"),
        (["--target", "0"], "--target: it cannot be 0"),
        (["--target", "5", "--capacity", "4"], "capacity of 4 is below the target of 5"),
        (["--target", "5", "--min", "9", "--max", "3"], "--min: it cannot be 9"),
        (["--target", "5", "--startup", "20m", "--horizon", "10m"], "give --horizon 21m or more"),
        (["--target", "5", "--hpa", "{trace}"], "trace.csv"),
        (["--target", "5", "--timeline", "{trace}"], "would be lost"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_lost(trace, arguments, words):
    before = trace.read_text()
    done = run("replay", "--input", trace, *(argument.format(trace=trace) for argument in arguments))
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert trace.read_text() == before


def test_a_rule_gives_each_series_its_settings(tmp_path):
    history = {
        'load{app="a"}': gauge(lambda _: 60, DAY // 2, 15),
        'load{app="<b>"}': gauge(lambda _: 60, DAY // 2, 15),
        'each{app="a"}': gauge(lambda _: 10, 600, 15),
        'each{app="<b>"}': gauge(lambda _: 20, 600, 15),
    }
    with Prometheus(tmp_path / "prometheus", history) as prometheus:
        config, page = tmp_path / "foresail.yml", tmp_path / "report.html"
        rule = {"name": "requests", "expr": "load", "model": "holt", "scale": {"target": "each"}}
        config.write_text(yaml.safe_dump(rule_file(prometheus.url, rule)))

        def replicas(*flags):
            result = replay("--config.file", config, *flags)
            return {one["labels"]["app"]: round(one["policies"][0]["mean_replicas"], 6) for one in result["series"]}

        assert replicas("--report", page) == {"a": 6, "<b>": 3}
        assert replicas("--capacity", "30") == {"a": 6, "<b>": 3}
        assert "below the target of 20" in run("replay", "--config.file", config, "--capacity", "15").stderr
        assert replicas("--min", "4") == {"a": 6, "<b>": 4}
        assert "<b>" not in page.read_text().partition("<script>")[0]
