"""The dashboards, without Grafana: their queries against real servers, and their JSON against Grafana's types."""

import contextlib
import json
import math
import os
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest
import yaml
from harness import REPO, Prometheus, wait_for
from harness.foresail import Foresail, gauge, rule_file
from harness.grafana import BOARDS, View

DAY = 86400


def generated_fleet():
    noise = random.Random(1)
    level = 1000

    def walk(_):
        nonlocal level
        level += noise.gauss(0, 30) - 0.01 * (level - 1000)
        return level

    def wave(offset):
        return 100 + 50 * math.sin(offset * math.tau / 3600) + noise.gauss(0, 15)

    def ripple(offset):
        return 100 + 30 * math.sin(offset * math.tau / 3600)

    loads = {"web": (wave, 3), "short": (lambda _: 240, 22), "spare": (lambda _: 20, 9), "capped": (lambda _: 900, 40)}
    history = {}
    for name, (load, replicas) in loads.items():
        history[f'load{{namespace="shop",deployment="{name}"}}'] = gauge(load, 3 * DAY, 60, future=0)
        history[f'replicas{{namespace="shop",deployment="{name}"}}'] = gauge(lambda _, n=replicas: n, 600, future=0)
    history['load{namespace="shop",deployment="new"}'] = gauge(lambda _: 10, 120, future=0)
    history['replicas{namespace="shop",deployment="new"}'] = gauge(lambda _: 1, 600, future=0)
    history['queue{topic="mail"}'] = gauge(wave, DAY, 60, future=0)
    history["walk"] = gauge(walk, DAY, 60, future=0)
    for metric, value in {"calls": 40, "pods": 10, "latency": 0.4, "waiting": 30}.items():
        history[f'{metric}{{namespace="shop",deployment="api"}}'] = gauge(lambda _, v=value: v, DAY, 60, future=0)
    cart = {"orders": ripple, "serving": lambda _: 10, "seconds": lambda offset: 1 / (20 - ripple(offset) / 10)}
    for metric, value_at in cart.items():
        history[f'{metric}{{namespace="shop",deployment="cart"}}'] = gauge(value_at, 2 * DAY, 60, future=0)
    return history


SCALE = {"target": 10, "max": 40, "hold": "0s", "current": "replicas"}
SLO = {"latency": "250ms", "service_time": "200ms", "observed_latency": "latency", "queue_length": "waiting"}
AUTO = {"capacity": "auto", "ready": "serving", "goal": {"query": "seconds", "below": "300ms"}}
RULES = [
    {"name": "auto", "expr": "orders", "model": "naive", "scale": AUTO},
    {"name": "requests", "expr": "load", "model": "linear", "ahead": ["1s", "5m"], "scale": SCALE},
    {"name": "queue", "expr": "queue", "model": "holt", "ahead": ["1s"], "scale": {"target": 100, "current": 2}},
    {"name": "walk", "expr": "walk", "model": "naive"},
    {"name": "refused", "expr": "load + on () replicas"},
    {"name": "slo", "expr": "calls", "model": "naive", "scale": {"max": 40, "min": 11, "current": "pods", "slo": SLO}},
    {"name": "hopeless", "expr": "calls", "model": "naive", "scale": {"max": 40, "slo": SLO | {"latency": "100ms"}}},
]


# This Prometheus keeps these labels where Prometheus 3 drops them, so here no two metrics agree on them.
METADATA = [{"source_labels": ["__name__"], "target_label": label} for label in ("__type__", "__unit__")]
SCRAPES = {"as shipped": {"honor_labels": True}, "no honor_labels, with metadata": {"metric_relabel_configs": METADATA}}


@pytest.fixture(scope="module", params=SCRAPES)
def prometheus(request, tmp_path_factory):
    """It scrapes two Foresail replicas as the Prometheus Operator would, and has seen a burst."""
    folder = tmp_path_factory.mktemp("dashboards")
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Prometheus(folder / "prometheus", generated_fleet()))
        replicas = [stack.enter_context(Foresail(folder / name, rule_file(server.url, *RULES))) for name in "ab"]
        # While it starts it asks for all that run, which the alerts would remember for ten minutes.
        for one in replicas:
            one.scrape_when(lambda got: got.values("foresail_desired_replicas", deployment="spare") == [2], timeout=90)
        labels = {"namespace": "monitoring", "service": "foresail"}
        targets = [{"targets": [one.address], "labels": {**labels, "pod": one.folder.name}} for one in replicas]
        reading = re.search(
            r"```yaml\n(remote_read:.*?)```", (REPO / "docs/reference/routes.md").read_text(), re.DOTALL
        )[1]
        server.reload(
            {
                **yaml.safe_load(reading.replace("foresail.monitoring:9477", replicas[0].address)),
                "scrape_configs": [{"job_name": "foresail", "static_configs": targets, **SCRAPES[request.param]}],
                "rule_files": [str(REPO / "rules" / "prometheus" / "alerts.yml")],
            }
        )
        trained = 'count(count_over_time(foresail_model_weight{deployment="web", model="linear"}[1m]) > 3) == 2'
        wait_for(lambda: server.query(trained), timeout=90, interval=0.5)
        server.write(
            {
                'load{namespace="shop",deployment="web"}': [(time.time(), 380)],
                'queue{topic="mail"}': [(time.time(), 400)],
            }
        )
        wait_for(lambda: server.query("count(foresail_burst offset 2s == 1) == 4"), timeout=30, interval=0.5)
        yield server


def check_every_query_has_data(prometheus):
    choices = {"workload": {"rule": "requests", "deployment": "web"}, "twin": {"rule": "slo"}}
    choices["scorecard"] = {"rule": "requests"}
    for name in BOARDS.keys() - {"placement"}:  # That one is in test_routing.py.
        view = View(prometheus, name, **choices.get(name, {}))
        assert all(view.options.values()), view.options
        assert view.empty_panels() == []
        assert all(view.ask(annotation) for annotation in view.board.get("annotations", {}).get("list", []))


def check_the_scorecard(prometheus):
    def stat(title, deployment):
        view = View(prometheus, "scorecard", rule="requests", deployment=deployment)
        [row] = view.ask(view.panel(title)["targets"][0])
        return float(row["value"][1])

    assert stat("Replicas saved", "spare") == 9 - 2
    assert stat("Shortfall avoided", "short") > 0 == stat("Shortfall caused", "short")
    assert stat("Shortfall avoided", "spare") == 0


def check_the_forecast_lies_beyond_now(prometheus):
    view = View(prometheus, "workload", rule="requests", namespace="shop", deployment="short")
    for bound in ("p50", "p90", "p99"):
        points = view.line("Load and forecast", bound)
        assert points[0][0] > time.time() - 30
        assert points[-1][0] > time.time() + 600
        assert all(value == pytest.approx(240) for _, value in points)
    assert view.line("Load and forecast", "Load")[-1][0] < time.time() + 61


def check_series_without_namespace_or_deployment(prometheus):
    """The scrape gives them Foresail's own namespace, which the forecast by remote read lacks."""
    is_honored = not prometheus.query('foresail_load{exported_namespace="shop"}')
    namespaces = ["monitoring"] if is_honored else []
    for chosen in ({}, *({"namespace": name} for name in namespaces)):
        view = View(prometheus, "workload", rule="queue", **chosen)
        assert (view.options["namespace"], view.options["deployment"]) == (namespaces, [])
        assert view.empty_panels() == []


def check_case_23_shows_once_for_two_replicas(prometheus):
    view = View(prometheus, "workload", rule="requests", deployment="short")
    assert (view.last("Series"), view.last("Replicas", "Desired"), view.last("Replicas", "Actual")) == (1, 24, 22)
    assert view.last("Missing") == view.last("Desired less actual", "Missing") == 2
    assert ("short", 2) in View(prometheus, "fleet").rows("At risk: short of replicas")
    assert len(prometheus.query('ALERTS{alertname="ForesailRecommendationNotFollowed", deployment="short"}')) == 1


def check_the_fleet_and_the_alerts_name_the_right_workloads(prometheus):
    view = View(prometheus, "fleet")
    assert view.rows("Over-provisioned") == [("spare", 7)]
    table = view.panel("Over-provisioned")
    assert [row["metric"]["namespace"] for row in view.ask(table["targets"][0], table)] == ["shop"]  # For its link.
    assert ("capped", 90 / 40) in view.rows("At risk: nearest to max")
    assert [name for name, _ in view.rows("At risk: no forecast")] == ["new"]
    assert [name for name, _ in view.rows("Worst against naive")] == ["cart", "queue", "walk", "web"]
    assert (view.last("Series"), view.last("Spare replicas"), view.last("Stale")) == (10, 7, 0)
    for alert, label in {
        "ForesailForecastAboveMax": 'deployment="capped"',
        "ForesailScaleDownNotFollowed": 'deployment="spare"',
        "ForesailSourceFailing": 'rule="refused"',
        "ForesailSloOutOfReach": 'rule="hopeless"',
        "ForesailTwinDrift": 'rule="slo"',
    }.items():
        assert len(prometheus.query(f'ALERTS{{alertname="{alert}", {label}}}')) == 1, alert
    assert prometheus.query('ALERTS{alertname=~"ForesailDown|ForesailReloadFailed"}') == []


def check_the_twin_and_the_capacity_of_a_rule_with_an_slo(prometheus):
    """By Erlang C, 10 pods answer in 0.2409 s, and meet the goal up to 40.95 requests a second. `min` asks for 11."""
    view = View(prometheus, "twin", rule="slo")
    assert view.options["rule"] == ["hopeless", "slo"]
    assert (view.last("Series"), view.last("Reach"), view.last("Replicas", "Desired")) == (1, 0, 11)
    latencies = [view.last("Latency", line) for line in ("Predicted", "Observed", "Goal")]
    assert latencies == pytest.approx([0.2409, 0.4, 0.25], rel=1e-3)
    assert view.last("Median error") == pytest.approx(0.2409 / 0.4 - 1, rel=1e-3)
    breaking = view.last("Load at which the goal breaks", "Breaks at")
    assert breaking == pytest.approx(40.95, rel=1e-3)
    assert view.last("Headroom now") == pytest.approx(breaking / 40 - 1)
    assert View(prometheus, "workload", rule="slo").last("Load and forecast", "Capacity") == breaking
    assert View(prometheus, "fleet", rule="slo").rows("At risk: fullest") == [("api", pytest.approx(40 / breaking))]
    assert View(prometheus, "twin", rule="hopeless").last("Reach") == 1
    assert View(prometheus, "fleet", rule="slo|hopeless").last("Above max") == 1


def check_the_reason_for_a_flat_forecast(prometheus):
    title = "Why the forecast looks as it does"
    for words, chosen in {
        "too little history": {"rule": "requests", "deployment": "new"},
        "the load is constant": {"rule": "requests", "deployment": "short"},
        "no model beats repeating": {"rule": "walk"},
        "level and trend": {"rule": "queue"},
        "follows the pattern": {"rule": "requests", "deployment": "web"},
    }.items():
        view = View(prometheus, "workload", **chosen)
        [mapping] = view.panel(title)["fieldConfig"]["defaults"]["mappings"]
        assert words in mapping["options"][f"{view.last(title):.0f}"]["text"]


def test_and_every_query_against_real_servers(prometheus):
    """One test, so that the servers start once however the tests are spread over processes."""
    check_every_query_has_data(prometheus)
    check_the_scorecard(prometheus)
    check_the_forecast_lies_beyond_now(prometheus)
    check_series_without_namespace_or_deployment(prometheus)
    check_case_23_shows_once_for_two_replicas(prometheus)
    check_the_fleet_and_the_alerts_name_the_right_workloads(prometheus)
    check_the_twin_and_the_capacity_of_a_rule_with_an_slo(prometheus)
    check_the_reason_for_a_flat_forecast(prometheus)


@pytest.mark.parametrize("name", BOARDS)
def test_panels_are_described_and_laid_out(name):
    panels = BOARDS[name]["panels"]
    assert len({panel["id"] for panel in panels}) == len(panels)
    cells = []
    for panel in panels:
        assert panel["description"]
        assert panel["fieldConfig"]["defaults"]["unit"]
        assert panel["datasource"]["uid"] == "${datasource}"
        box = panel["gridPos"]
        cells += [(box["x"] + x, box["y"] + y) for x in range(box["w"]) for y in range(box["h"])]
    assert sorted(cells) == [(x, y) for x in range(24) for y in range(len(cells) // 24)]


def test_links_lead_to_dashboards_and_variables_that_exist():
    variables = {board["uid"]: {one["name"] for one in board["templating"]["list"]} for board in BOARDS.values()}
    links = re.findall(r'"/d/([\w-]+)\?([^"]*)"', json.dumps(BOARDS))
    assert links
    for uid, parameters in links:
        assert set(re.findall(r"var-(\w+)=", parameters)) <= variables[uid]
    assert all(board["links"][0]["tags"] == other["tags"] for board in BOARDS.values() for other in BOARDS.values())


def test_the_docs_install_where_the_provisioning_looks_and_give_every_reason():
    docs = (REPO / "docs/reference/grafana.md").read_text()
    provisioning = REPO / "dashboards" / "provisioning"
    [provider] = yaml.safe_load((provisioning / "dashboards" / "foresail.yml").read_text())["providers"]
    assert f"-t {provider['options']['path']} " in docs
    [source] = yaml.safe_load((provisioning / "datasources" / "prometheus.yml").read_text())["datasources"]
    assert all(board["templating"]["list"][0]["query"] == source["type"] for board in BOARDS.values())
    [mapping] = [
        one for panel in BOARDS["workload"]["panels"] for one in panel["fieldConfig"]["defaults"].get("mappings", [])
    ]
    assert all(f"| {reason['text']} |" in docs for reason in mapping["options"].values())


@pytest.fixture
def type_errors(tmp_path):
    """A function from a dict of dashboards' texts to tsc's complaints about each."""
    modules = Path(os.environ.get("FORESAIL_TOOLS", REPO / ".tools")) / "grafana-schema" / "node_modules"
    if not (modules.is_dir() and shutil.which("node")):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up("needs Node.js and the packages of tests/dashboards/package.json, which scripts/test installs")
    (tmp_path / "node_modules").symlink_to(modules)
    shutil.copy(REPO / "tests" / "dashboards" / "dashboard.ts", tmp_path)

    def check(texts):
        for name, text in texts.items():
            source = f'import type {{ Dashboard }} from "./dashboard";\nexport const board: Dashboard = {text};\n'
            (tmp_path / f"{name}.ts").write_text(source)
        flags = ["--strict", "--noEmit", "--skipLibCheck", "--module", "preserve", "--target", "es2022"]
        command = ["node", modules / "typescript" / "bin" / "tsc", *flags, *(f"{name}.ts" for name in texts)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        errors = dict(re.findall(r"^(\w+)\.ts\(.*?error (.*(?:\n .*)*)", done.stdout, re.MULTILINE))
        assert bool(errors) == bool(done.returncode), done.stdout + done.stderr
        return errors

    return check


def test_the_json_has_grafanas_types(type_errors):
    assert type_errors({name: json.dumps(board, indent=1) for name, board in BOARDS.items()}) == {}


def test_the_type_check_fails_on_a_bad_key_or_value(type_errors):
    slips = {
        "graphToolTip": '"graphTooltip"',
        "gridPosition": '"gridPos"',
        "axisSoftMinimum": '"axisSoftMin"',
        "custom.fillBelow": '"custom.fillBelowTo"',
        "stepLater": '"stepAfter"',
        "graphsMode": '"graphMode"',
        "includeEvery": '"includeAll"',
        "legend": '"legendFormat"',
    }
    text = json.dumps(BOARDS["workload"], indent=1)
    errors = type_errors({bad.replace(".", "_"): text.replace(good, f'"{bad}"', 1) for bad, good in slips.items()})
    assert [bad for bad in slips if bad not in errors.get(bad.replace(".", "_"), "")] == []
