"""`capacity: auto` against real workers, sped up, and against a history in a real Prometheus."""

import json
import math

import pytest
import yaml
from harness import Prometheus, wait_for
from harness.browser import Browser
from harness.foresail import Foresail, gauge, rule_file, run
from harness.worker_pool import WorkerPool

RATE = 60
SERVICE_TIME = 0.2
TRUE_CAPACITY = 1 / SERVICE_TIME
QUEUE_LIMIT = 20
DAY = 86400

SPED_UP = {
    "name": "web",
    "expr": 'sum(rate(haproxy_frontend_http_requests_total{proxy="web"}[2s]))',
    "model": "holt",
    "step": "1s",
    "horizon": "5s",
    "history": "10m",
    "scale": {
        "capacity": "auto",
        "search": {"every": "4s"},
        "goal": {"query": 'sum(avg_over_time(haproxy_backend_current_queue{proxy="web"}[2s]))', "below": QUEUE_LIMIT},
        "ready": 'sum(haproxy_backend_active_servers{proxy="web"})',
        "current": 'sum(haproxy_backend_active_servers{proxy="web"})',
        "startup": "1s",
        "delay": "1s",
        "hold": "2s",
        "max": 36,
    },
}


def test_it_finds_the_room_in_real_workers_and_backs_off_when_they_slow_down(tmp_path):
    with WorkerPool(tmp_path / "pool", 36, SERVICE_TIME) as pool:
        pool.scale(round(2 * RATE / TRUE_CAPACITY))
        pool.offer(RATE)
        scraping = {"job_name": "haproxy", "scrape_interval": "250ms", "static_configs": [{"targets": [pool.address]}]}
        scraping["params"] = {"scope": ["frontend", "backend"]}
        with (
            Prometheus(tmp_path / "prometheus", config={"scrape_configs": [scraping]}) as prometheus,
            Foresail(tmp_path / "foresail", rule_file(prometheus.url, SPED_UP)) as foresail,
        ):
            seen = []

            def follow_until(condition, timeout):
                def follow():
                    scrape = foresail.scrape()
                    if desired := scrape.value("foresail_desired_replicas"):
                        pool.scale(int(desired))
                        names = ("capacity", "load_per_replica", "goal_signal")
                        seen.append({name: scrape.value(f"foresail_{name}") or 0 for name in names})
                    return desired and condition(**seen[-1])

                try:
                    wait_for(follow, timeout, interval=0.25)
                except TimeoutError:
                    pytest.fail(foresail.log())
                return seen[-1]["capacity"]

            assert follow_until(lambda **_: True, 60) == pytest.approx(TRUE_CAPACITY / 2, rel=0.15)

            found = follow_until(
                lambda load_per_replica, **_: (
                    load_per_replica >= 0.8 * TRUE_CAPACITY and seen[-1]["capacity"] >= 0.8 * TRUE_CAPACITY
                ),
                180,
            )
            assert found == pytest.approx(TRUE_CAPACITY, rel=0.2)

            pool.set_service_time(1.6 * SERVICE_TIME)
            slower = TRUE_CAPACITY / 1.6
            follow_until(lambda goal_signal, **_: goal_signal > QUEUE_LIMIT, 30)
            backed_off = follow_until(
                lambda capacity, goal_signal, **_: capacity < 1.1 * slower and goal_signal < QUEUE_LIMIT, 120
            )
            assert backed_off > 0.7 * slower
            assert "the goal is broken, so replicas are added" in foresail.log()


def load_at(offset):
    return 400 + 200 * math.sin(offset * math.tau / DAY)


def ready_at(offset):
    """An HPA that lags, so each replica has from 20 to 30."""
    return math.ceil(load_at(offset) / (25 + 5 * math.sin(offset * math.tau / 7200)))


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """Each replica is a queue with a service time of 20 ms, so it saturates at 50."""
    series = {
        "load": load_at,
        "ready": ready_at,
        "latency": lambda offset: 0.02 / (1 - load_at(offset) / ready_at(offset) / 50),
    }
    history = {f'{name}{{app="web"}}': gauge(value_at, 3 * DAY, 60, future=900) for name, value_at in series.items()}
    with Prometheus(tmp_path_factory.mktemp("past"), history) as prometheus:
        yield prometheus


AUTO = {"capacity": "auto", "ready": "ready", "current": "ready", "goal": {"query": "latency", "below": "100ms"}}


def run_rule(past, tmp_path, scale, *arguments):
    rule = {"name": "web", "expr": "load", "model": "holt", "scale": scale}
    (tmp_path / "rules.yml").write_text(yaml.safe_dump(rule_file(past.url, rule)))
    done = run(*arguments, "--config.file", tmp_path / "rules.yml", "--format", "json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def test_serve_shows_its_evidence_and_does_not_search_in_shadow(past, tmp_path):
    rule = {"name": "web", "expr": "load", "model": "holt", "scale": AUTO}
    with Foresail(tmp_path, rule_file(past.url, rule)) as foresail:
        scrape = foresail.scrape_when(lambda got: got.value("foresail_capacity"))
        assert 28 < scrape.value("foresail_capacity") <= 30
        assert scrape.value("foresail_capacity_source", source="history") == 1
        assert scrape.value("foresail_capacity_search_state", state="not_followed") == 1
        assert scrape.value("foresail_capacity_knee", bound="p50") == pytest.approx(40, rel=0.03)
        assert scrape.value("foresail_goal_limit") == 0.1
        curve = foresail.forecasts()[0]["series"][0]["learnt"]["curve"]
        assert len(curve) > 10
        assert all(point["signal"] == pytest.approx(1 / (50 - point["load"]), rel=0.05) for point in curve)
        with Browser() as browser:
            browser.get(foresail.url)
            browser.find("#fleet a").click()
            page = browser.page_source
    assert "replicas have carried that while the goal held" in page
    assert "Chart of The goal's signal, Its limit, Capacity" in page


def test_check_says_what_was_learnt(past, tmp_path):
    [rule] = run_rule(past, tmp_path, AUTO, "check", "--live")["rules"]
    assert any("The capacity is 29." in note and "gives way at about 40" in note for note in rule["notes"]), rule


def test_replay_judges_by_what_the_history_shows(past, tmp_path):
    [series] = run_rule(past, tmp_path, AUTO, "replay")["series"]
    rows = {row["policy"]: row for row in series["policies"]}
    assert "saturate at 29." in series["summary"]
    assert rows["foresail"]["late_ratio"] < 0.01
    assert rows["foresail"]["mean_replicas"] < rows["actual"]["mean_replicas"]


def test_the_service_time_is_found_though_no_replica_was_ever_quiet(past, tmp_path):
    slo = {"latency": "100ms", "service_time": {"estimate_from": "latency"}, "ready": "ready"}
    [rule] = run_rule(past, tmp_path, {"slo": slo}, "check", "--live")["rules"]
    [note] = (note for note in rule["notes"] if "service time" in note)
    assert float(note.split()[-1].removesuffix("ms.")) == pytest.approx(20, rel=0.05)
