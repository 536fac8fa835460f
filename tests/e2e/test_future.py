"""The forecast beyond now, through a real Prometheus that reads Foresail as `generate prometheus` tells it to."""

import json
import re
import time
import urllib.parse

import pytest
import yaml
from harness import REPO, FaultProxy, Prometheus, wait_for
from harness.foresail import Foresail, gauge, rule_file, run

DAY = 86400
MARKED = 'foresail_forecast{source="foresail"}'
MEDIAN = 'foresail_forecast{source="foresail", bound="p50"}'
RULE = {"name": "requests", "expr": "load", "model": "seasonal"}


def generated(foresail, address=None):
    done = run(
        "generate", "prometheus", "--config.file", foresail.config_file, "--address", address or foresail.address
    )
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)


def without(config, key):
    return {**config, "remote_read": [{k: v for k, v in entry.items() if k != key} for entry in config["remote_read"]]}


def ask(prometheus, route, **form):
    """The whole reply, with any warnings."""
    return json.loads(prometheus.fetch(f"/api/v1/{route}", urllib.parse.urlencode(form).encode()))


def by_minute(series, now):
    return {round((at - now) / 60): float(value) for at, value in series["values"]}


def test_the_future_shows_despite_external_labels_and_two_weeks_of_history(tmp_path):
    external = {"global": {"external_labels": {"cluster": "eu", "replica": "0"}}}
    history = {'load{app="web"}': gauge(lambda _: 100, 14 * DAY, 60, future=0)}
    with (
        Prometheus(tmp_path / "prometheus", history, external) as prometheus,
        Foresail(tmp_path / "foresail", rule_file(prometheus.url, RULE)) as foresail,
    ):
        foresail.scrape_when_ready()
        config = generated(foresail) | external
        prometheus.reload(config)
        now = time.time()
        [series] = prometheus.query_range(MEDIAN, now - 3600, now + 600, 60)
        labels = {"source": "foresail", "rule": "requests", "app": "web", "bound": "p50"}
        assert series["metric"] == {"__name__": "foresail_forecast", **labels}
        assert by_minute(series, now) == pytest.approx(dict.fromkeys(range(11), 100))

        for needed in ("read_recent", "filter_external_labels"):
            prometheus.reload(without(config, needed))
            assert prometheus.query_range(MARKED, now, now + 600, 60) == [], needed


def test_the_outlook_carries_the_curve_on_for_a_day_without_a_gap(tmp_path):
    def load(offset):
        return 500 if 3 * 3600 <= offset % DAY < 5 * 3600 else 100

    with (
        Prometheus(tmp_path / "prometheus", {"load": gauge(load, 4 * DAY, 60, future=0)}) as prometheus,
        Foresail(tmp_path / "foresail", rule_file(prometheus.url, RULE)) as foresail,
    ):
        foresail.scrape_when_ready()
        prometheus.reload(generated(foresail))
        now = time.time()
        [series] = prometheus.query_range(MEDIAN, now, now + 2 * DAY, 60)
    minutes = by_minute(series, now)
    assert list(minutes) == list(range(len(minutes)))
    assert 24 * 60 <= len(minutes) <= 26 * 60
    assert [minutes[at] for at in (5, 120, 240, 420)] == pytest.approx([100, 100, 500, 100], rel=0.05)


def test_queries_give_the_snapshots_forecast_and_nothing_more(tmp_path):
    history = {f'load{{app="{app}"}}': gauge(lambda t: 1000 + t / 10, 7200, 60) for app in ("web", "webshop", "cart")}
    rule = {"name": "requests", "expr": "load", "model": "holt", "step": "5m", "horizon": "20m"}
    with (
        Prometheus(tmp_path / "prometheus", history) as prometheus,
        Foresail(tmp_path / "foresail", rule_file(prometheus.url, rule)) as foresail,
    ):
        foresail.scrape_when(lambda scrape: scrape.values("foresail_forecast_state", state="ready") == [1, 1, 1])
        prometheus.reload(generated(foresail))

        def apps(matchers):
            found = prometheus.query(f'foresail_forecast{{source="foresail", bound="p90", {matchers}}}')
            return sorted(series["metric"]["app"] for series in found)

        assert apps('app="web"') == ["web"]
        assert apps('app!="web"') == ["cart", "webshop"]
        assert apps('app=~"web|art"') == ["web"]
        assert apps('app!~"web.*", cluster=""') == ["cart"]
        assert prometheus.query("foresail_forecast") == []
        assert len(prometheus.query(f"{MARKED} offset -10m")) == 9
        assert len(ask(prometheus, "series", **{"match[]": MARKED})["data"]) == 9

        def steps_and_curve():
            """Both from one forecast, though a new step may bring another at any time."""
            steps = foresail.forecasts()[0]["series"][0]["forecast"]
            start = steps[1]["timestamp"]
            curve = prometheus.query_range('{source="foresail", app="cart", bound="p50"}', start, start + 3600, 30)
            return steps == foresail.forecasts()[0]["series"][0]["forecast"] and (steps[1:], curve)

        steps, [curve] = wait_for(steps_and_curve)
        assert len({step["p50"] for step in steps}) > 1
        expected = {step["timestamp"] + late: step["p50"] for step in steps for late in range(0, 300, 30)}
        assert {at: float(value) for at, value in curve["values"]} == pytest.approx(expected)

        too_many = ", ".join(f'label{i}=""' for i in range(64))
        [warning] = ask(prometheus, "query", query=f'{{source="foresail", {too_many}}}')["warnings"]
        assert "over 64 matchers; use fewer" in warning

        shown = re.search(r"```yaml\n(remote_read:.*?)```", (REPO / "docs/reference/routes.md").read_text(), re.DOTALL)[
            1
        ]
        [entry] = generated(foresail, "foresail.monitoring:9477")["remote_read"]
        assert yaml.safe_load(shown)["remote_read"] == [{key: entry[key] for key in entry.keys() - {"name"}}]


def test_other_queries_and_rules_never_wait_for_us(tmp_path):
    rules = tmp_path / "rules.yml"
    rules.write_text(yaml.safe_dump({"groups": [{"name": "own", "rules": [{"record": "total", "expr": "sum(load)"}]}]}))
    with (
        Prometheus(tmp_path / "prometheus", {"load": gauge(lambda _: 100, 7200, future=0)}) as prometheus,
        Foresail(tmp_path / "foresail", rule_file(prometheus.url, RULE)) as foresail,
        FaultProxy(foresail.url) as proxy,
    ):
        foresail.scrape_when_ready()
        config = generated(foresail, f"127.0.0.1:{proxy.port}") | {"rule_files": [str(rules)]}
        prometheus.reload(config)
        assert len(prometheus.query(MARKED)) == 3

        def only_the_forecast_suffers():
            assert "warnings" not in ask(prometheus, "query", query="sum(load)")
            # Prometheus's default is to wait a minute for us, which would fail this query.
            reply = ask(prometheus, "query", query=f"{MARKED} or total", timeout="20s")
            assert reply["warnings"]
            assert [series["metric"]["__name__"] for series in reply["data"]["result"]] == ["total"]

        proxy.hang()
        evaluated_since = f"count_over_time((timestamp(total) > {time.time() + 1})[1m:1s]) >= 3"
        wait_for(lambda: prometheus.query(evaluated_since), timeout=30, interval=0.2)
        only_the_forecast_suffers()
        assert len(proxy.requests_to("/api/v1/read")) == 2, "only the two queries for the forecast may ask us"

        proxy.refuse()
        only_the_forecast_suffers()

        prometheus.reload(without(config, "required_matchers"))
        assert ask(prometheus, "query", query="sum(load)")["warnings"]
