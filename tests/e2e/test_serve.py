"""`foresail serve` against real servers, when all goes well."""

import gzip
import math
import random
import re
import signal
import subprocess
import time

import pytest
from harness import FaultProxy, Prometheus, VictoriaMetrics, wait_for
from harness.foresail import Foresail, counter, gauge, rule_file, run

DAY = 86400
REQUESTS = {
    "name": "requests",
    "expr": "sum by (namespace, deployment) (rate(http_requests_total[1m]))",
    "model": "seasonal",
    "scale": {"target": 10, "current": "spec_replicas", "match_on": ["namespace", "deployment"]},
}


def shop():
    return {
        'http_requests_total{namespace="a",deployment="web",pod="1"}': counter(lambda _: 40, 7200),
        'http_requests_total{namespace="a",deployment="web",pod="2"}': counter(lambda _: 55, 7200),
        'http_requests_total{namespace="b",deployment="web",pod="1"}': counter(lambda _: 300, 7200),
        'http_requests_total{namespace="c",deployment="orphan",pod="1"}': counter(lambda _: 5, 7200),
        'spec_replicas{namespace="a",deployment="web",job="ksm"}': gauge(lambda _: 3, 600),
        'spec_replicas{namespace="b",deployment="web",job="ksm"}': gauge(lambda _: 7, 600),
    }


@pytest.fixture
def prometheus(tmp_path):
    with Prometheus(tmp_path / "prometheus", shop()) as server:
        yield server


def test_the_network_trains_is_scraped_and_survives_a_restart(tmp_path):
    history = {
        'http_requests_total{job="web"}': counter(lambda t: 100 + 50 * math.sin(t / 190), 2 * DAY, future=600),
        'memory_bytes{job="web"}': gauge(lambda t: 1e9 + t, 2 * DAY, 60, future=600),
    }
    rule = {
        "name": "requests",
        "expr": "rate(http_requests_total[1m])",
        "record": "job:requests:predicted",
        "inputs": {"memory": "memory_bytes"},
        "scale": {"target": 10, "max": 40, "current": 5},
    }
    with (
        Prometheus(tmp_path / "prometheus", history) as prometheus,
        Foresail(tmp_path / "foresail", rule_file(prometheus.url, rule)) as foresail,
    ):
        scrape = foresail.scrape_when(lambda s: s.values("foresail_model_weight", model="linear"), timeout=180)
        assert scrape.value("foresail_forecast_error") < scrape.value("foresail_naive_error")
        assert 50 <= scrape.value("job:requests:predicted", exported_job="web") <= 151

        ours = "".join(line for line in scrape.text.splitlines(True) if "job:requests" not in line)
        lint = subprocess.run(["promtool", "check", "metrics"], input=ours, capture_output=True, text=True, check=False)
        assert (lint.returncode, lint.stdout + lint.stderr) == (0, "")
        assert b"foresail_load{" in gzip.decompress(foresail.fetch("/metrics", headers={"Accept-Encoding": "gzip"}))

        target = {"job_name": "foresail", "honor_labels": True, "static_configs": [{"targets": [foresail.address]}]}
        with Prometheus(tmp_path / "scraper", config={"scrape_configs": [target]}) as scraper:
            [answer] = wait_for(lambda: scraper.query("foresail_desired_replicas"), timeout=30)
        assert 5 <= float(answer["value"][1]) <= 17

        foresail.stop()
        assert foresail.process.returncode == 0
        [checkpoint] = foresail.folder.rglob("*.checkpoint")
        checkpoint.unlink()  # So the error is that of the stored models alone.
        foresail.start()
        scrape = foresail.scrape_when_ready()
        assert scrape.values("foresail_model_weight", model="linear")
        assert scrape.value("foresail_forecast_error") < 0.1 * scrape.value("foresail_naive_error")
        assert scrape.value("foresail_trainings_total") == 0


def test_victoriametrics_is_read_by_query_range(tmp_path):
    with VictoriaMetrics(tmp_path / "vm", shop()) as server:
        with Foresail(tmp_path / "auto", rule_file(server.url, REQUESTS)) as foresail:
            scrape = foresail.scrape_when_ready(namespace="b")
            assert scrape.value("foresail_predictive_replicas", namespace="b") == 30
            foresail.scrape_when(lambda s: s.value("foresail_evaluations_total") > 4)
            assert foresail.log().count("query_range") == 1
        with Foresail(tmp_path / "strict", rule_file(server.url, REQUESTS, read="remote_read")) as foresail:
            foresail.scrape_when(lambda s: s.value("foresail_evaluation_failures_total"))
            assert "query_range" in foresail.forecasts()[0]["problem"]


def test_both_ways_of_reading_export_the_same(tmp_path):
    rule = {"name": "pods", "expr": "rate(http_requests_total[1m])", "model": "holt"}
    exported = []
    with Prometheus(tmp_path / "prometheus", shop(), {"global": {"external_labels": {"cluster": "eu"}}}) as prometheus:
        for way in ("remote_read", "query_range"):
            with Foresail(tmp_path / way, rule_file(prometheus.url, rule, read=way)) as foresail:
                samples = foresail.scrape_when_ready().samples
                exported.append([sample for sample in samples if sample[0] == "foresail_predicted_load"])
    assert len(exported[0]) == 4 * 6
    assert exported[0] == exported[1]


def test_a_rule_that_matches_nothing_has_a_status(tmp_path, prometheus):
    with Foresail(tmp_path / "foresail", rule_file(prometheus.url, {"name": "typo", "expr": "nothing"})) as foresail:
        assert foresail.scrape().value("foresail_forecast_state", rule="typo", state="warming") == 1
        foresail.scrape_when(lambda s: s.value("foresail_evaluations_total") > 3)
        assert foresail.log().count("rule typo: expr matches no series") == 1
        assert "expr matches no series" in foresail.fetch("/").decode()


def test_the_tenant_and_a_replaced_token_reach_the_server(tmp_path, prometheus):
    token = tmp_path / "token"
    token.write_text("first\n")
    client = {
        "authorization": {"credentials_file": str(token)},
        "http_headers": {"X-Scope-OrgID": {"values": ["shop"]}},
    }
    with FaultProxy(prometheus.url) as proxy, Foresail(tmp_path, rule_file(proxy.url, REQUESTS, **client)) as foresail:
        foresail.scrape_when_ready()
        assert proxy.requests[-1].headers["Authorization"] == "Bearer first"
        token.write_text("second\n")
        wait_for(lambda: proxy.requests[-1].headers["Authorization"] == "Bearer second")
        assert {request.headers["X-Scope-OrgID"] for request in proxy.requests} == {"shop"}


@pytest.mark.parametrize(
    ("expr", "load"),
    [
        ("spec_replicas{namespace='a'}", 3),
        ("sum(rate(http_requests_total[1m]))", 400),
        ("60 * sum(rate(http_requests_total[10m]))", 24_000),
    ],
)
def test_one_request_gives_both_the_load_and_its_lag(tmp_path, prometheus, expr, load):
    def evaluations(scrape):
        return scrape.value("foresail_evaluations_total")

    rule = {"name": "requests", "expr": expr, "model": "naive", "history": "1h"}
    with FaultProxy(prometheus.url) as proxy, Foresail(tmp_path, rule_file(proxy.url, rule)) as foresail:
        wait_for(lambda: "read the history" in foresail.log())
        first = evaluations(foresail.scrape())
        proxy.requests.clear()
        last = foresail.scrape_when(lambda scrape: evaluations(scrape) >= first + 8)
        paths = [request.path for request in proxy.requests]
        assert set(paths) == {"/api/v1/read"}
        assert len(paths) < 1.5 * (evaluations(foresail.scrape()) - first)  # A step may have ended meanwhile.
        assert last.value("foresail_load") == pytest.approx(load)


def test_a_capacity_alone_gets_a_margin_that_fits_the_noise(tmp_path):
    noise = random.Random(1)
    history = {
        'load{app="calm"}': gauge(lambda _: noise.gauss(1000, 5), 86400),
        'load{app="noisy"}': gauge(lambda _: noise.gauss(1000, 100), 86400),
        'load{app="new"}': gauge(lambda _: 980, 300),
    }
    rule = {"name": "requests", "expr": "load", "model": "pretrained", "scale": {"capacity": 10}}
    with (
        Prometheus(tmp_path / "prometheus", history) as prometheus,
        Foresail(tmp_path, rule_file(prometheus.url, rule)) as foresail,
    ):
        scrape = foresail.scrape_when(lambda s: len(s.values("foresail_lateness_price")) == 2)
        calm, noisy = (scrape.value("foresail_predictive_replicas", app=app) for app in ("calm", "noisy"))
        assert 100 < calm < 105 < noisy < 160
        assert scrape.value("foresail_objective_out_of_reach", app="calm") == 0
        assert scrape.value("foresail_reactive_replicas", app="new") == 140


def test_a_fivefold_step_is_a_burst(tmp_path):
    with Prometheus(tmp_path / "prometheus") as prometheus:
        prometheus.write({"load": gauge(lambda _: 100, 3000, future=0)})
        rule = {"name": "requests", "expr": "load", "scale": {"target": 10}}
        with Foresail(tmp_path, rule_file(prometheus.url, rule)) as foresail:
            assert foresail.scrape_when_ready().value("foresail_burst") == 0
            prometheus.write({"load": [(time.time(), 500)]})
            scrape = foresail.scrape_when(lambda s: s.value("foresail_load") == 500)
            assert (scrape.value("foresail_burst"), scrape.value("foresail_reactive_replicas")) == (1, 50)
            assert 50 <= scrape.value("foresail_desired_replicas") <= 60


@pytest.mark.parametrize("stop", ["expect_stop", "kill"])
def test_no_scrape_after_a_restart_shows_fewer_than_the_ramp_needs(tmp_path, stop):
    """The ramp begins with a step, in one to two minutes. With no `current`, only a forecast asks for it."""
    minute = int(time.time()) // 60 * 60
    times = range(minute - 4 * DAY, minute + 240, 60)
    history = {"load": [(at, 500 if (at - minute - 120) % DAY < 8 * 3600 else 100) for at in times]}
    rule = {"name": "requests", "expr": "load", "model": "seasonal", "scale": {"target": 10}}
    with (
        Prometheus(tmp_path / "prometheus", history) as prometheus,
        Foresail(tmp_path, rule_file(prometheus.url, rule)) as foresail,
    ):
        foresail.scrape_when(lambda s: s.values("foresail_checkpoint_size_bytes"))
        getattr(foresail, stop)()
        foresail.start()
        shown = []
        scrape = foresail.scrape_when(lambda s: shown.extend(s.values("foresail_desired_replicas")) or len(shown) > 20)
        assert min(shown) >= 50
        assert scrape.value("foresail_reactive_replicas") == 10
        assert scrape.value("foresail_predictive_replicas") >= 50
        assert scrape.value("foresail_decision_cause", cause="forecast") == 1
        assert "going on from the checkpoint" in foresail.log()


def test_each_change_of_a_count_is_logged_with_its_reason(tmp_path):
    with Prometheus(tmp_path / "prometheus", {"load": gauge(lambda _: 100, 3600, future=0)}) as prometheus:
        rule = {"name": "requests", "expr": "load", "model": "naive", "scale": {"target": 10, "max": 30}}
        with Foresail(tmp_path, rule_file(prometheus.url, rule)) as foresail:
            foresail.scrape_when(lambda s: s.value("foresail_decision_cause", cause="live_load") == 1)
            prometheus.write({"load": [(time.time(), 500)]})
            foresail.scrape_when(lambda s: s.value("foresail_decision_cause", cause="max") == 1)
            assert re.findall(r"rule requests: \{\} (.*)", foresail.log()) == [
                "10 replicas, because the load is 100 and one replica carries 10.",
                "had 10. 30 replicas, because that is the maximum; the load needs 50.",
            ]


def test_nothing_is_crossed_and_check_names_the_orphan(tmp_path, prometheus):
    with Foresail(tmp_path, rule_file(prometheus.url, REQUESTS)) as foresail:
        scrape = foresail.scrape_when_ready()
        assert [scrape.value("foresail_current_replicas", namespace=name) for name in "abc"] == [3, 7, None]
        assert [scrape.value("foresail_desired_replicas", namespace=name) for name in "abc"] == [10, 30, None]
        assert scrape.values("foresail_recommendation_missing") == [1, 0, 0]
    assert run("check", "--config.file", foresail.config_file).returncode == 0
    live = run("check", "--config.file", foresail.config_file, "--live")
    assert live.returncode == 2
    assert "orphan" in live.stdout
    assert '"web"' not in live.stdout


def test_a_reload_swaps_in_only_a_valid_file_and_keeps_models(tmp_path):
    learnt = {"name": "learnt", "expr": "load", "model": "linear", "scale": {"target": 10}}
    kept = {"name": "kept", "expr": "load", "model": "linear"}
    with (
        Prometheus(tmp_path / "prometheus", {"load": gauge(lambda _: 100, DAY, 60)}) as prometheus,
        Foresail(tmp_path, rule_file(prometheus.url, learnt, kept), ["--web.enable-lifecycle"]) as foresail,
    ):
        foresail.scrape_when(lambda s: len(s.values("foresail_model_weight", model="linear")) == 2)
        foresail.configure(rule_file(prometheus.url, {**learnt, "stepp": "1m"}))
        with pytest.raises(OSError, match=r"500.*foresail.yml:\d+: unknown key"):
            foresail.fetch("/-/reload", b"")
        scrape = foresail.scrape()
        assert scrape.value("foresail_config_last_reload_successful") == 0
        assert scrape.value("foresail_desired_replicas") == 10

        for model in (tmp_path / "models").iterdir():
            model.unlink()
        foresail.configure(rule_file(prometheus.url, {**learnt, "scale": {"target": 5}}, kept))
        foresail.process.send_signal(signal.SIGHUP)
        scrape = foresail.scrape_when(lambda s: s.value("foresail_desired_replicas") == 20)
        assert scrape.value("foresail_config_last_reload_successful") == 1
        assert scrape.values("foresail_model_weight", model="linear") == [1, 1]
        assert scrape.values("foresail_trainings_total") == [0, 1]
