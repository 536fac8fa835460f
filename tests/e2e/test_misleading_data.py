"""Real servers whose data would give a wrong count if it were taken as it is."""

import contextlib
import email.utils
import json
import math
import threading
import time

import pytest
import yaml
from harness import STALE, FaultProxy, Prometheus, VictoriaMetrics
from harness.foresail import Foresail, counter, gauge, rule_file, run

LATENESS = [10, 30, 60, 120]
RANGES = ["1m", "2m", "5m"]
SPACING = 15


@contextlib.contextmanager
def arriving(server, lateness):
    """Writes each series' counter, of 100 a second, that many seconds after it was scraped."""
    begin = int(time.time()) - 2700
    due = {series: begin + 4 * number % SPACING for number, series in enumerate(lateness)}
    done = threading.Event()

    def write():
        news = {series: range(at, int(time.time()) - lateness[series] + 1, SPACING) for series, at in due.items()}
        if news := {series: times for series, times in news.items() if times}:
            server.write({series: [(at, 100 * (at - begin + 1000)) for at in times] for series, times in news.items()})
        due.update({series: times[-1] + SPACING for series, times in news.items()})

    def keep_writing():
        while not done.wait(0.5):
            write()

    write()
    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        yield
    finally:
        done.set()
        writer.join()


def scrapes_of_one_scrape_interval(foresail):
    foresail.scrape_when(lambda s: 1 not in s.values("foresail_forecast_state", state="warming"))
    end = time.monotonic() + SPACING + 1
    while time.monotonic() < end:
        yield foresail.scrape()
        time.sleep(0.25)


@pytest.mark.parametrize(
    ("backend", "read", "flags"),
    [
        (Prometheus, "remote_read", []),
        (Prometheus, "query_range", []),
        (VictoriaMetrics, "auto", []),
        (VictoriaMetrics, "auto", ["-search.latencyOffset=2m"]),
    ],
)
def test_late_samples_give_the_true_load_and_their_lag(tmp_path, backend, read, flags):
    lateness = {f'requests_total{{late="{late}",pod="{pod}"}}': late for late in LATENESS for pod in range(3)}
    lateness |= {f'lone_total{{late="{late}"}}': late for late in LATENESS}
    exprs = {f"all_{window}": (f"sum by (late) (rate(requests_total[{window}]))", 300) for window in RANGES}
    exprs |= {f"lone_{window}": (f"rate(lone_total[{window}])", 100) for window in RANGES}
    exprs["doubled"] = ("2 * sum by (late) (rate(requests_total[1m]))", 600)
    exprs["by_server"] = ("sum by (late) (2 * rate(requests_total[1m]))", 600)
    rules = [{"name": name, "expr": expr, "model": "holt", "scale": {"target": 7}} for name, (expr, _) in exprs.items()]
    with (
        backend(tmp_path / "server", flags=flags) as server,
        arriving(server, lateness),
        Foresail(tmp_path, rule_file(server.url, *rules, interval="1s", read=read)) as foresail,
    ):
        worst = 0
        for scrape in scrapes_of_one_scrape_interval(foresail):
            for name, (_, truth) in exprs.items():
                for late in LATENESS:
                    labels = {"rule": name, "late": str(late)}
                    assert scrape.value("foresail_load", **labels) == pytest.approx(truth, rel=0.05), labels
                    assert scrape.value("foresail_forecast_state", state="ready", **labels) == 1
                    assert scrape.value("foresail_lag_seconds", **labels) == pytest.approx(late, abs=1.2 * SPACING)
                    worst = max(worst, abs(scrape.value("foresail_load", **labels) / truth - 1))
        assert not any(scrape.values("foresail_evaluation_failures_total"))
        print(f"worst_error={worst:.4f}")


@pytest.mark.parametrize(
    ("backend", "read"), [(Prometheus, "remote_read"), (Prometheus, "query_range"), (VictoriaMetrics, "auto")]
)
def test_pods_that_are_no_longer_scraped_scale_nothing_down(tmp_path, backend, read):
    # Both workloads lost half of their series 13 minutes ago. Only `shrunk` was told to.
    history = {}
    for app in "unscraped", "shrunk":
        for pod in range(20):
            samples = counter(lambda _: 50.5, 3000) if pod % 2 else counter(lambda _: 50.5, 3000, future=-780)
            history[f'requests_total{{app="{app}",pod="{pod}"}}'] = samples + [(samples[-1][0] + 15, STALE)] * (
                backend is Prometheus and pod % 4 == 0
            )
        history[f'replicas{{app="{app}"}}'] = gauge(lambda t, app=app: 11 if app == "shrunk" and t > -830 else 21, 3000)
    scale = {"target": 50, "current": "replicas", "hold": "0s", "rate_window": "3s", "policy": "reactive"}
    rule = {"name": "requests", "expr": "sum by (app) (rate(requests_total[1m]))", "model": "holt", "scale": scale}
    with backend(tmp_path / "server") as server:
        server.write(history)
        with Foresail(tmp_path, rule_file(server.url, rule, read=read)) as foresail:
            scrape = foresail.scrape_once_settled()
            assert scrape.values("foresail_reactive_replicas") == [11, 11]
            assert scrape.value("foresail_desired_replicas", app="unscraped") == 21
            assert scrape.value("foresail_desired_replicas", app="shrunk") == 11
            assert scrape.values("foresail_load_in_doubt") == [1]
            assert scrape.value("foresail_load_in_doubt", app="unscraped", doubt="missing_inputs") == 1


def test_a_counter_sample_just_below_the_last_is_followed_only_so_far_and_forgotten(tmp_path):
    samples = [(at, total + 1e8) for at, total in counter(lambda _: 1010, 3000, step=1)]
    slip = 3000 + 8
    samples[slip] = (samples[slip][0], samples[slip - 1][1] - 1)
    rule = {"name": "requests", "expr": "sum(rate(requests_total[6s]))", "model": "holt", "scale": {"target": 50}}
    with Prometheus(tmp_path / "server") as server:
        server.write({"requests_total": samples})
        with Foresail(tmp_path, rule_file(server.url, rule)) as foresail:
            scrape = foresail.scrape_when(lambda s: s.value("foresail_load_in_doubt", doubt="unconfirmed"))
            assert scrape.value("foresail_load") > 1e7
            assert scrape.value("foresail_desired_replicas") == 122
            scrape = foresail.scrape_when(lambda s: s.value("foresail_load") == pytest.approx(1010, rel=0.01))
            assert scrape.value("foresail_desired_replicas") <= 25


def daily(seconds):
    return 500 + 300 * math.sin(seconds / 3000)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    def replicas(seconds):
        return math.ceil(daily(seconds // 600 * 600) / 50)

    past = 12 * 3600
    history = {
        'replicas{app="web"}': gauge(replicas, past, step=30, future=600),
        'in_flight{app="web"}': gauge(daily, past, step=30, future=600),
        'in_flight_each{app="web"}': gauge(lambda t: daily(t) / replicas(t), past, step=30, future=600),
        'served{app="web"}': counter(daily, past, step=30, future=600),
        'requests_total{app="web"}': counter(daily, past, future=600),
        'requests_total{app="slow"}': counter(daily, past, step=60, future=600),
        'requests_total{app="slowish"}': counter(daily, past, step=40, future=600),
        'requests_total{app="mixed",pod="a"}': counter(daily, past, future=600),
        'requests_total{app="mixed",pod="b"}': counter(daily, past, step=60, future=600),
        'app:requests:rate2m{app="web"}': gauge(daily, past, step=30, future=600),
    }
    with Prometheus(tmp_path_factory.mktemp("cluster"), history) as server:
        yield server


def scaling(expr, **scale):
    return {"name": "load", "expr": expr, "model": "holt", "scale": {"target": 50, **scale}}


def check(folder, config, *flags):
    (folder / "rules.yml").write_text(yaml.safe_dump(config))
    done = run("check", "--config.file", folder / "rules.yml", "--format", "json", *flags)
    return done.returncode, json.loads(done.stdout)["rules"][0]


@pytest.mark.parametrize(
    ("expr", "words"),
    [
        ("avg(rate(requests_total[2m]))", "a mean"),
        ("sum(in_flight) / sum(replicas)", "a ratio"),
        ("quantile(0.9, in_flight)", "a quantile"),
        ("sum(requests_total)", "the counter requests_total"),
    ],
)
def test_check_refuses_what_the_text_shows_to_be_no_total(tmp_path, cluster, expr, words):
    for flags in [], ["--live"]:
        code, finding = check(tmp_path, rule_file(cluster.url, scaling(expr)), *flags)
        assert code == 2
        assert [words in problem for problem in finding["problems"]] == [True]
    assert check(tmp_path, rule_file(cluster.url, {"name": "forecast_only", "expr": expr}))[0] == 0


@pytest.mark.parametrize(
    ("metric", "words"), [("in_flight_each", "a load per replica"), ("served", "like a counter's")]
)
def test_values_that_are_no_total_are_named_by_every_command(tmp_path, cluster, metric, words):
    config = rule_file(cluster.url, scaling(f"sum by (app) ({metric})", current="replicas"))
    assert check(tmp_path, config)[0] == 0
    code, finding = check(tmp_path, config, "--live")
    assert code == 2
    assert words in finding["problems"][0]
    for command in "backtest", "replay":
        done = run(command, "--config.file", tmp_path / "rules.yml", "--history", "12h")
        assert done.returncode == 0
        assert words in done.stderr
    with Foresail(tmp_path, config) as foresail:
        foresail.scrape_when(lambda s: s.value("foresail_load_in_doubt", doubt="not_total"))
        assert words.replace("'", "&apos;") in foresail.fetch("/").decode()
        assert words in foresail.log()


def test_a_total_passes_and_check_says_where_its_inputs_cannot_be_counted(tmp_path, cluster):
    config = rule_file(cluster.url, scaling("sum by (app) (in_flight)", current="replicas"), interval="15s")
    code, finding = check(tmp_path, config, "--live")
    assert (code, finding["problems"], finding["notes"]) == (0, [], [])
    code, finding = check(tmp_path, rule_file(cluster.url, scaling("app:requests:rate2m")))
    assert code == 0
    assert "input series cannot be counted" in finding["notes"][0]


@pytest.mark.parametrize("read", ["remote_read", "query_range"])
def test_a_range_too_short_for_the_scrape_interval_is_named_with_its_workloads(tmp_path, cluster, read):
    def problems(expr):
        return check(tmp_path, rule_file(cluster.url, scaling(expr), read=read), "--live")[1]["problems"]

    found = problems("sum by (app) (rate(requests_total[1m]))")
    assert [problem.partition(",")[0] for problem in found] == [
        'part of {app="mixed"} is scraped every 1m',
        '{app="slow"} is scraped every 1m',
        '{app="slowish"} is scraped every 40s',
    ]
    assert "write [2m]" in found[0]
    assert [problem.partition(",")[0] for problem in problems('sum(rate(requests_total{app="slow"}[1m]))')] == [
        "the metric is scraped every 1m"
    ]
    assert problems("sum by (app) (rate(requests_total[2m]))") == []


def test_a_clock_that_is_behind_the_servers_is_named(tmp_path, cluster):
    with FaultProxy(cluster.url) as proxy:
        proxy.add_headers({"Date": email.utils.formatdate(time.time() + 600, usegmt=True)})
        _, finding = check(tmp_path, rule_file(proxy.url, scaling("sum(in_flight)"), interval="15s"), "--live")
    assert finding["notes"] == ["Foresail's clock is over 5s behind the server's; check NTP on both"]
