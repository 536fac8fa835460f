"""`foresail whatif`, against textbook formulas in decimal arithmetic and a real Prometheus."""

import json
import math
from decimal import Decimal

import pytest
import yaml
from harness import Prometheus, free_port
from harness.foresail import Foresail, gauge, rule_file, run

SERVICE = "--service-time 200ms"
SURGE = f"--rate 50 {SERVICE} --slo 2s --replicas 14 --ready 8 --backlog 500"


def whatif(flags, *more):
    done = run("whatif", *flags.split(), *more, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def weights(erlangs, servers, places=0):
    """Of each count of jobs. Decimals have 28 digits, and do not overflow."""
    terms = [Decimal(1)]
    for jobs in range(1, servers + places + 1):
        terms.append(terms[-1] * Decimal(erlangs) / min(jobs, servers))
    return terms


def erlang_c_response(rate, servers, time=0.2):
    erlangs = rate * time
    if erlangs >= servers:
        return math.inf
    *free, full = weights(erlangs, servers)
    waiting = full * servers / (servers - Decimal(erlangs))
    return time + float(waiting / (sum(free) + waiting)) * time / (servers - erlangs)


def fewest(rate, goal, time=0.2):
    return next(n for n in range(int(rate * time) + 1, 10**5) if erlang_c_response(rate, n, time) <= goal)


def figures(answer):
    return [answer[key] for key in ("response_time_seconds", "throughput_per_second", "jobs")]


@pytest.mark.parametrize("replicas", [1, 2, 11, 100, 1000, 10_000])
def test_agrees_with_erlang_c(replicas):
    for utilisation in (0.3, 0.9, 0.999):
        rate = 5 * replicas * utilisation
        response = erlang_c_response(rate, replicas)
        answer = whatif(f"--rate {rate} {SERVICE} --replicas {replicas}")
        assert figures(answer) == pytest.approx([response, rate, rate * response], rel=1e-6)
    assert whatif(f"--rate {rate} {SERVICE} --slo 205ms")["replicas"] == fewest(rate, 0.205)


@pytest.mark.parametrize("solver", ["formula", "net"])
@pytest.mark.parametrize(("replicas", "places"), [(8, 0), (8, 1), (8, 25), (11, 5)])
def test_a_limited_queue_agrees_with_its_states(solver, replicas, places):
    terms = weights(10, replicas, places)
    throughput = 50 * float(1 - terms[-1] / sum(terms))
    jobs = float(sum(count * term for count, term in enumerate(terms)) / sum(terms))
    answer = whatif(f"--rate 50 {SERVICE} --replicas {replicas} --queue {places} --solver {solver}")
    assert figures(answer) == pytest.approx([jobs / throughput, throughput, jobs], rel=1e-6)


def test_dropping_requests_does_not_meet_a_goal():
    flags = f"--rate 50 {SERVICE} --slo 2s --queue 5"
    answer = whatif(flags)
    below = answer["neighbours"][1]
    assert (below["replicas"], below["meets_goal"]) == (answer["replicas"] - 1, False)
    assert below["latency_seconds"] < 2
    assert answer["lost_share"] <= 0.01 < below["lost_share"]
    assert below["breaking_load"] < 50 < answer["breaking_load"]
    assert whatif(f"{flags} --objective 90%")["replicas"] < answer["replicas"]


def test_takes_the_other_settings_of_a_goal():
    one_pod = f"--rate 4 {SERVICE} --replicas 1"
    assert whatif(f"{one_pod} --percentile p99")["latency_seconds"] == pytest.approx(math.log(100))
    assert whatif(f"{one_pod} --variation 0")["response_time_seconds"] == pytest.approx(0.6)
    assert whatif(f"{one_pod} --concurrency 3")["response_time_seconds"] == pytest.approx(erlang_c_response(4, 3))
    assert whatif(f"--rate 4 {SERVICE} --slo 2s --min 3")["replicas"] == 3
    assert figures(whatif(f"--rate 0 {SERVICE} --slo 2s")) == [0.2, 0, 0]


def test_follows_a_backlog():
    # It grows by 10 a second for 2 minutes, and then falls by 20 a second to the 126 that 14 pods clear in 1.8 s.
    transient = whatif(SURGE)["transient"]
    assert transient["peak_backlog"] == pytest.approx(1700, rel=1e-3)
    assert transient["drain_seconds"] == pytest.approx(120 + (1700 - 126) / 20, rel=0.01)
    text = run("whatif", *SURGE.split()).stdout
    assert "peaks at 1700" in text
    assert [line.split()[1] for line in text.splitlines() if line.startswith(">")] == ["14"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (f"--rate 50 {SERVICE} --slo 200ms", "with no queueing at all"),
        (f"--rate 50 {SERVICE} --slo 100ms --queue 5", "with no queueing at all"),
        (f"--rate 50 {SERVICE} --slo 900ms --percentile 99", "p99 latency of 921ms"),
        (f"--rate 50 {SERVICE} --slo 2s --max 10", "needs 11 replicas, and max is 10"),
        (f"--rate 1e9 {SERVICE} --slo 2s", "limit of 100000"),
        (f"--rate 1e9 {SERVICE} --slo 2s --queue 5", "limit of 100000"),
        (f"--rate 50 {SERVICE} --replicas 10", "at least 11 are needed"),
        ("--rate 100 --service-time 290ms --replicas 29", "at least 30 are needed"),
        (f"--rate 50 {SERVICE}", "give --slo"),
        ("--rate 50 --slo 2s", "give --service-time"),
        (f"{SERVICE} --slo 2s", "give --rate"),
        (f"--rate nan {SERVICE} --slo 2s", "--rate: it cannot be nan"),
        (f"--rate -1 {SERVICE} --slo 2s", "--rate: it cannot be -1"),
        ("--rate 50 --service-time 0s --slo 2s", "--service-time: it cannot be 0s"),
        (f"--rate 50 {SERVICE} --replicas 0", "--replicas: it cannot be 0"),
        (f"--rate 50 {SERVICE} --slo 2s --min 5 --max 4", "min 5 is above max 4"),
        (f"--rate 50 {SERVICE} --slo 2s --percentile 95 --queue 5", "leave out"),
        (f"--rate 50 {SERVICE} --slo 2s --startup 1m", "needs --ready"),
        (f"{SURGE} --queue 100", "--backlog: it cannot be 500"),
        (f"--rate 50 {SERVICE} --slo 2s --ready 8 --backlog 5000000", "states, and the limit is 1000000"),
        (f"--rate 50000 {SERVICE} --slo 2s --ready 9900", "too long to solve"),
    ],
)
def test_bad_input_exits_with_2_and_the_reason(flags, message):
    done = run("whatif", *flags.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    values = {"load": (50, 20), "pods": (8, 6), "waiting": (500, 0), "took": (0.2, 0.1)}
    history = {
        f'{name}{{app="{app}"}}': gauge(lambda _, value=value: value, past=600)
        for name, pair in values.items()
        for app, value in zip("ab", pair, strict=True)
    }
    with Prometheus(tmp_path_factory.mktemp("prometheus"), history) as server:
        yield server


def save(folder, config):
    (folder / "rules.yml").write_text(yaml.safe_dump(config))
    return f"--config.file={folder / 'rules.yml'}"


def live_rule(**slo):
    slo = {"latency": "2s", "service_time": "took", "ready": "pods", "queue_length": "waiting", **slo}
    return {"name": "web", "expr": "load", "model": "naive", "scale": {"max": 30, "startup": "1m", "slo": slo}}


def test_answers_for_each_series_of_a_rule(prometheus, tmp_path):
    file = save(tmp_path, rule_file(prometheus.url, live_rule()))
    answer = whatif("--rule web --factor 2", file)
    a, b = answer["series"]
    assert (a["labels"]["app"], a["replicas"], b["replicas"]) == ("a", fewest(100, 2), fewest(40, 2, time=0.1))
    assert answer["replicas"] == a["replicas"] + b["replicas"]
    assert answer["response_time_seconds"] == pytest.approx((a["jobs"] + b["jobs"]) / 140)
    assert a["transient"]["peak_backlog"] == pytest.approx(500 + 60 * (100 - 40), rel=1e-3)
    assert b["transient"]["drain_seconds"] == 0

    done = run("whatif", file, "--factor=4", "--format=json")
    a, b = json.loads(done.stdout)["series"]
    assert (done.returncode, b["replicas"]) == (2, 9)
    assert "needs 41 replicas, and max is 30" in a["problem"]
    assert a["problem"] in done.stderr


def test_flags_override_a_rule(prometheus, tmp_path):
    file = save(tmp_path, rule_file(prometheus.url, live_rule(service_time="missing")))
    assert run("whatif", file).returncode == 2
    answer = whatif("--service-time 1s --slo 1.1s --max 99", file)
    assert [one["replicas"] for one in answer["series"]] == [fewest(rate, 1.1, time=1) for rate in (50, 20)]


def test_answers_for_a_rule_with_a_target_or_a_capacity(prometheus, tmp_path):
    for scale, counts, capacity in (({"target": 7}, [15, 6], 10), ({"capacity": 8, "min": 6}, [13, 6], 8)):
        file = save(tmp_path, rule_file(prometheus.url, {"name": "web", "expr": "load", "scale": scale}))
        answer = whatif("--factor 2", file)
        assert [one["replicas"] for one in answer["series"]] == counts
        assert answer["series"][0]["utilisation"] == pytest.approx(100 / counts[0] / capacity)
        assert (answer["replicas"], answer["response_time_seconds"]) == (sum(counts), None)
        assert [one["meets_goal"] for one in whatif("--replicas 3", file)["series"]] == [False, True]
        assert whatif(f"{SERVICE} --slo 2s", file)["series"][0]["replicas"] == fewest(50, 2)
        assert "need a model of the requests" in run("whatif", file, "--backlog=9").stderr
    assert whatif("--target 5", file)["series"][0]["capacity"] == 8
    assert "capacity of 8 is below the target of 9" in run("whatif", file, "--target=9").stderr


def test_answers_for_a_capacity_alone():
    assert whatif("--rate 910 --capacity 70")["replicas"] == 13
    assert "needs 14 replicas at a capacity of 70" in run("whatif", "--rate=911", "--capacity=70").stdout
    assert "needs 13 replicas, and max is 9" in run("whatif", "--rate=910", "--capacity=70", "--max=9").stderr


def test_splits_a_groups_goal(prometheus, tmp_path):
    rules = [{"name": app, "expr": f'load{{app="{app}"}}', "scale": {"slo": {"service_time": "took"}}} for app in "ab"]
    config = rule_file(prometheus.url, *rules)
    config["groups"][0]["slo"] = {"latency": "180ms"}
    file = save(tmp_path, config)

    def meets(a, b):
        return 50 * erlang_c_response(50, a) + 20 * erlang_c_response(20, b, time=0.1) <= 70 * 0.18

    counts = [whatif(f"--rule {app}", file)["replicas"] for app in "ab"]
    assert meets(*counts)
    assert sum(counts) == min(a + b for a in range(11, 25) for b in range(3, 15) if meets(a, b))
    assert "group's goal of 180ms is out of reach" in run("whatif", file, "--rule=a", "--factor=3").stderr
    assert "one of its rules: a, b" in run("whatif", file).stderr


def test_a_dead_prometheus_exits_with_1(tmp_path):
    assert run("whatif", save(tmp_path, rule_file(f"http://127.0.0.1:{free_port()}", live_rule()))).returncode == 1


def test_serve_exports_the_same_drain_time(prometheus, tmp_path):
    with Foresail(tmp_path, rule_file(prometheus.url, live_rule())) as foresail:
        scrape = foresail.scrape_when(lambda scrape: scrape.value("foresail_twin_drain_seconds", app="a"))
    desired = int(scrape.value("foresail_desired_replicas", app="a"))
    expected = whatif(f"--replicas {desired}", f"--config.file={foresail.config_file}")["series"][0]["transient"]
    assert scrape.value("foresail_twin_drain_seconds", app="a") == pytest.approx(expected["drain_seconds"])
    assert scrape.value("foresail_twin_drain_seconds", app="b") is None
