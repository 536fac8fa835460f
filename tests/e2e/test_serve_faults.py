"""`foresail serve` when its source fails."""

import math
import signal
import time

import pytest
from harness import STALE, FaultProxy, Prometheus
from harness.foresail import Foresail, gauge, rule_file

RULE = {"name": "requests", "expr": "load", "model": "holt", "keep_for": "5s", "scale": {"target": 10, "max": 50}}


@pytest.fixture
def prometheus(tmp_path):
    with Prometheus(tmp_path / "prometheus") as server:
        server.write({"load": gauge(lambda _: 400, 3000, future=0)})
        yield server


@pytest.mark.parametrize(
    ("cause", "words", "fault"),
    [
        ("unreachable", "refused", lambda proxy: proxy.refuse()),
        ("unauthorized", "401", lambda proxy: proxy.answer(401)),
        ("broken_reply", "", lambda proxy: proxy.cut(path="/api/v1/read")),
    ],
)
def test_a_fault_is_loud_and_the_count_is_held_then_withdrawn(tmp_path, prometheus, cause, words, fault):
    with FaultProxy(prometheus.url) as proxy, Foresail(tmp_path, rule_file(proxy.url, RULE)) as foresail:
        foresail.scrape_when_ready()
        fault(proxy)
        shown = []
        foresail.scrape_when(lambda s: shown.append(s.value("foresail_desired_replicas")) or shown[-1] is None)
        assert set(shown) == {40, None}
        scrape = foresail.scrape_when(lambda s: s.value("foresail_read_failures_total", cause=cause))
        assert scrape.value("foresail_forecast_state", state="stale") == 1
        assert scrape.value("foresail_load") is None
        problem = foresail.forecasts()[0]["problem"]
        assert words in problem
        assert problem in foresail.log()
        assert "rule failing" in foresail.fetch("/").decode()

        proxy.heal()
        assert foresail.scrape_when_ready().value("foresail_desired_replicas") == 40


def test_one_rules_failure_leaves_the_others_alone(tmp_path, prometheus):
    wrong = {"name": "wrong", "expr": "no_such_function(load)"}
    hung = [{"name": f"hung{i}", "expr": "abs(load)"} for i in range(12)]
    with FaultProxy(prometheus.url) as proxy, Foresail(tmp_path, rule_file(proxy.url, RULE, wrong, *hung)) as foresail:
        foresail.scrape_when(lambda s: s.value("foresail_read_failures_total", rule="wrong", cause="rejected"))
        before = foresail.scrape_when_ready(rule="requests").value("foresail_evaluations_total", rule="requests")
        proxy.hang(path="query_range")
        scrape = foresail.scrape_when(lambda s: s.value("foresail_evaluations_total", rule="requests") > before + 5, 20)
        assert scrape.value("foresail_desired_replicas") == 40
        foresail.expect_clean_stop()


def test_a_frozen_prometheus_holds_up_neither_scrapes_nor_shutdown(tmp_path, prometheus):
    with Foresail(tmp_path, rule_file(prometheus.url, RULE)) as foresail:
        foresail.scrape_when_ready()
        prometheus.process.send_signal(signal.SIGSTOP)
        shown = []
        foresail.scrape_when(lambda s: shown.append(s.value("foresail_desired_replicas")) or shown[-1] is None)
        assert set(shown) == {40, None}
        prometheus.process.send_signal(signal.SIGCONT)
        assert foresail.scrape_when_ready().value("foresail_desired_replicas") == 40

        prometheus.process.send_signal(signal.SIGSTOP)
        foresail.scrape_when(lambda s: s.value("foresail_desired_replicas") is None)
        foresail.expect_clean_stop()


def test_a_rule_with_too_many_series_is_refused_and_the_others_go_on(tmp_path, prometheus):
    prometheus.write({f'many{{pod="{pod}"}}': [(time.time(), 1)] for pod in range(11)})
    many = {"name": "many", "expr": "many", "max_series": 10}
    with Foresail(tmp_path, rule_file(prometheus.url, many, RULE)) as foresail:
        foresail.scrape_when(lambda s: s.value("foresail_read_failures_total", rule="many", cause="too_large"))
        scrape = foresail.scrape_when_ready(rule="requests")
        assert scrape.values("foresail_load") == [400]
        assert scrape.value("foresail_desired_replicas") == 40
        assert "raise max_series" in foresail.forecasts()[0]["problem"]


def test_a_label_that_is_not_utf8_fails_its_rule_and_not_the_page(tmp_path, prometheus):
    odd = {"name": "odd", "expr": "label_replace(load, 'city', 'Koeln', '', '')"}
    with FaultProxy(prometheus.url) as proxy:
        proxy.rewrite(lambda body: body.replace(b"Koeln", "K\xf6ln".encode("latin-1")), path="query_range")
        with Foresail(tmp_path, rule_file(proxy.url, odd, RULE)) as foresail:
            foresail.scrape_when(lambda s: s.value("foresail_read_failures_total", rule="odd", cause="broken_reply"))
            assert foresail.scrape_when_ready(rule="requests").value("foresail_desired_replicas") == 40
            assert "the label city is not UTF-8" in foresail.forecasts()[0]["problem"]


def test_a_restarted_prometheus_causes_no_scale_down(tmp_path, prometheus):
    rule = {**RULE, "scale": {"target": 10, "policy": "reactive", "hold": "0s", "rate_window": "1m"}}
    with Foresail(tmp_path, rule_file(prometheus.url, rule)) as foresail:
        foresail.scrape_when_ready()
        prometheus.kill()
        foresail.scrape_when(lambda s: s.value("foresail_evaluation_failures_total"))
        prometheus.start()
        prometheus.write({"load": [(time.time(), 50)]})
        scrape = foresail.scrape_when(lambda s: s.value("foresail_reactive_replicas") == 5)
        assert scrape.value("foresail_desired_replicas") == 40


def test_wild_values_are_no_load(tmp_path, prometheus):
    with Foresail(tmp_path, rule_file(prometheus.url, RULE)) as foresail:
        for wild in (math.nan, math.inf, -math.inf, -3, STALE):
            foresail.scrape_when(lambda s: s.value("foresail_load") == 400)
            prometheus.write({"load": [(time.time(), wild)]})
            scrape = foresail.scrape_when(lambda s: s.value("foresail_load") is None)
            assert scrape.value("foresail_desired_replicas") in (40, None)
            assert all(math.isfinite(value) and value >= 0 for _, _, value in scrape.samples)
            prometheus.write({"load": [(time.time(), 400)]})
