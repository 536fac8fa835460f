"""Several processes that split one rule file."""

import contextlib
import time

import pytest
from harness import Prometheus
from harness.foresail import Foresail, counter, gauge, rule_file, run

APPS = [f"app.{number}" for number in range(24)]
LOAD = "sum by (app) (rate(requests_total[1m]))"


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    history = {"replicas": gauge(lambda _: 30, 600, future=900)}
    for number, app in enumerate(APPS):
        history[f'surged{{app="{app}"}}'] = gauge(
            lambda t, n=number: n + (200 if -600 < t < -300 else 5), 3600, future=900
        )
        history[f'requests_total{{app="{app}",pod="a"}}'] = counter(lambda _, n=number: 10 * n + 5, 7200, future=900)
    with Prometheus(tmp_path_factory.mktemp("prometheus"), history) as running:
        yield running


def rule(name, expr, **scale):
    return {"name": name, "expr": expr, "model": "holt", "history": "1h", "scale": scale}


@contextlib.contextmanager
def shards(folder, config, total):
    with contextlib.ExitStack() as stack:
        flags = [[f"--shard={index}", f"--total-shards={total}"] for index in range(total)]
        yield [
            stack.enter_context(Foresail(folder / f"{total}-{index}", config, flags[index])) for index in range(total)
        ]


def settled(server):
    """What it exports for each series, once it has read its history."""
    scrape = server.scrape_once_settled()
    names = {"foresail_desired_replicas", "foresail_forecast_state", "foresail_history_held_seconds"}
    return [(name, sorted(labels.items()), value) for name, labels, value in scrape.samples if name in names]


def test_three_shards_together_export_exactly_what_one_process_does(tmp_path, prometheus):
    config = rule_file(
        prometheus.url,
        rule("streamed", LOAD, target=10),
        rule("queried", f"2 * {LOAD}", target=10),
        rule("single", "sum(rate(requests_total[1m]))", target=10),
    )
    shared = [
        rule(f"shared{n}", f'sum(rate(requests_total{{app="app.{n}"}}[1m]))', slo={"service_time": "200ms"})
        for n in (1, 2, 3)
    ]
    config["groups"].append({"name": "checkout", "interval": "500ms", "slo": {"latency": "300ms"}, "rules": shared})
    with shards(tmp_path, config, 1) as [whole], shards(tmp_path, config, 3) as three:
        parts = [settled(server) for server in three]
        expected = settled(whole)
        exported = [{name for name, _, _ in server.scrape().samples} for server in (whole, *three)]
        assert all("matches no series" not in server.log() for server in three)

    def without_group_counts(samples):  # These depend on which rule was evaluated first, until the hold has passed.
        return sorted((*key, None if "shared" in str(key) else value) for *key, value in samples)

    assert all(parts)
    assert without_group_counts(sample for part in parts for sample in part) == without_group_counts(expected)
    assert exported[0] == set().union(*exported[1:])


def test_a_shard_asks_only_for_its_share_of_the_history(tmp_path, prometheus):
    def sent():
        size = 'prometheus_http_response_size_bytes_sum{handler="/api/v1/read"} '
        return float((prometheus.fetch("/metrics").decode() + size + "0").partition(size)[2].split()[0])

    config = rule_file(prometheus.url, {**rule("streamed", LOAD, target=10), "history": "2h"}, interval="1m")
    used = []
    for flags in ([], ["--shard=0", "--total-shards=6"]):
        before = sent()
        with Foresail(tmp_path / str(len(flags)), config, flags) as server:
            server.scrape_when_ready()
        used.append(sent() - before)
    assert used[1] < 0.7 * used[0]


def test_resharding_lowers_no_recommendation(tmp_path, prometheus):
    """The counts are held for a surge that has passed, which a new owner never saw live."""
    # A tuned bound may also change with a step that ends between the two runs.
    config = rule_file(prometheus.url, rule("streamed", "surged", target=10, hold="30m", bound="p50"))

    def owners_and_counts(servers):
        return {
            dict(labels)["app"]: (index, value)
            for index, server in enumerate(servers)
            for name, labels, value in settled(server)
            if name == "foresail_desired_replicas"
        }

    with shards(tmp_path, config, 2) as two:
        before = owners_and_counts(two)
    with shards(tmp_path, config, 3) as three:
        after = owners_and_counts(three)
        assert [server.scrape().value("foresail_shards", shard=str(i)) for i, server in enumerate(three)] == [3] * 3
        assert b"Shard 2 of 3" in three[2].fetch("/")
    assert {after[app][0] for app in APPS if after[app][0] != before[app][0]} == {2}
    assert [(app, before[app], after[app]) for app in APPS if not after[app][1] >= before[app][1] >= 20] == []


def test_a_new_owner_starts_from_what_runs(tmp_path, prometheus):
    """30 replicas run, and no series needs as many: the new owner comes down only by the scale-down limit."""
    current = f"0 * {LOAD} + on () group_left () replicas"
    config = rule_file(prometheus.url, rule("streamed", LOAD, target=10, current=current, hold="30m"))
    with shards(tmp_path, config, 2) as two:
        seen = []
        for _ in range(20):
            seen += [value for server in two for value in server.scrape().values("foresail_desired_replicas")]
            time.sleep(0.05)
    assert len(seen) >= len(APPS)
    assert min(seen) >= 29


@pytest.mark.parametrize("flags", [["--shard=3", "--total-shards=3"], ["--shard=1"], ["--total-shards=2"]])
def test_a_shard_that_is_not_one_of_the_total_is_refused(flags):
    done = run("serve", "--config.file=none.yml", *flags)
    assert done.returncode == 2
    assert "--shard" in done.stderr
