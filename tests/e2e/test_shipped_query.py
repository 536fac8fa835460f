"""The query that `foresail generate` gives an autoscaler, on real servers."""

import math
import re
import time

import pytest
from harness import Prometheus, VictoriaMetrics, wait_for
from harness.foresail import Foresail, rule_file
from harness.generating import AWKWARD, LOAD, WEB, adapter_rules, answer, queries, rule
from harness.metrics_api import render_template


def exported(instance, desired, age, workload=WEB):
    labels = f'{{{workload},rule="requests",instance="{instance}"}}'
    return {f"foresail_desired_replicas{labels}": desired, f"foresail_last_evaluation_timestamp_seconds{labels}": -age}


def displaced(namespace, own="monitoring"):
    return f'namespace="{own}",exported_namespace="{namespace}",deployment="web"'


def live(load=None, current=None):
    values = {f"load{{{WEB}}}": load, f"replicas{{{WEB}}}": current}
    return {series: value for series, value in values.items() if value is not None}


# What Prometheus holds, and the answer that is due.
SITUATIONS = {
    "fresh, and free to scale down": (exported("a", 3, 10) | live(95, 7), "3"),
    "fresh zero": (exported("a", 0, 10) | live(0, 7), "0"),
    "fresh, with nothing else known": (exported("a", 3, 10), "3"),
    "two replicas": (exported("a", 4, 10) | exported("b", 5, 20) | live(10, 7), "5"),
    "one frozen": (exported("a", 40, 100) | exported("b", 5, 10) | live(10, 7), "5"),
    "all frozen": (exported("a", 40, 100) | live(95, 7), "10"),
    "without honor_labels": (exported("a", 3, 10, displaced("shop")) | live(95, 7), "3"),
    "without honor_labels, and frozen": (exported("a", 40, 100, displaced("shop")) | live(95, 7), "10"),
    "a namesake, scraped in the workload's namespace": (
        exported("a", 40, 10, displaced("other", own="shop")) | live(95, 7),
        "10",
    ),
    "a clock far ahead": (exported("a", 40, -1000) | live(95, 7), "10"),
    "a recommendation that is no count": (exported("a", math.nan, 1) | exported("b", -3, 1) | live(95, 7), "10"),
    "gone, and the load doubles": (live(140, 7), "14"),
    "gone, and the load falls": (live(5, 7), "7"),
    "rounding costs no replica": (live(100.00000000001, 7), "10"),
    "a load past max": (live(1e9, 7), "50"),
    "woken from zero": (live(1, 0), "1"),
    "known to be idle": (live(0, 0), "0"),
    "unknown at zero": (live(None, 0), None),
    **{f"a load of {load}": (live(load, 7), "7") for load in (None, math.nan, math.inf, -5)},
    **{f"a count of {count}": (live(5, count), None) for count in (None, math.nan, math.inf, -5)},
    "counts that agree": (live(5, 7) | {f'replicas{{{WEB},copy="2"}}': 7}, "7"),
    "counts that disagree": (live(5, 7) | {f'replicas{{{WEB},cluster="other"}}': 3}, None),
}


@pytest.mark.parametrize("server_type", [Prometheus, VictoriaMetrics])
@pytest.mark.parametrize("expr", [LOAD, "load * 1 # not computed locally"])
def test_the_shipped_query_in_each_situation(tmp_path, generate, server_type, expr):
    others = {
        'load{namespace="other",deployment="web"}': 400,
        'replicas{namespace="other",deployment="web"}': 33,
        'foresail_desired_replicas{namespace="other",deployment="web",rule="requests"}': 44,
        'foresail_last_evaluation_timestamp_seconds{namespace="other",deployment="web",rule="requests"}': 0,
    }
    times = {name: int(time.time()) - 3600 * (100 - number) for number, name in enumerate(SITUATIONS)}
    history = {}
    for name, at in times.items():
        for series, value in (SITUATIONS[name][0] | others).items():
            history.setdefault(series, []).append((at, value + at * ("timestamp" in series)))
    flags = [f"--workload=shop/web{{{WEB}}}"]
    [query] = queries(*generate("keda", [rule(expr=expr)], *flags).objects)
    # VictoriaMetrics would look back as far as the samples are apart.
    lookback = ["-search.maxStalenessInterval=5m"] if server_type is VictoriaMetrics else []
    with server_type(tmp_path / "server", history, flags=lookback) as server:
        answers = {name: answer(server, query, at) for name, at in times.items()}
    expected = {name: due for name, (_, due) in SITUATIONS.items()}
    if expr != LOAD:  # Its text does not tell its labels, so that series may be the workload's own.
        expected["a namesake, scraped in the workload's namespace"] = "40"
    assert answers == expected


@pytest.mark.parametrize("server_type", [Prometheus, VictoriaMetrics])
def test_a_stall_in_ingestion_does_not_undo_a_scale_up(tmp_path, generate, server_type):
    """The samples end, with no stale markers, after 20 were asked for and before `current` shows it."""
    stall = int(time.time()) - 3600
    scrapes = range(stall - 600, stall + 1, 15)
    history = {series: [(at + 14, value) for at in scrapes] for series, value in live(95, 10).items()}
    desired, evaluated = exported("a", 0, 0)
    history[desired] = [(at, 30 if at < stall - 300 else 10 if at < stall else 20) for at in scrapes]
    history[evaluated] = [(at, at - 10) for at in scrapes]
    for series, value in zip(exported("frozen", 0, 0), (40, stall - 900), strict=True):
        history[series] = [(at, value) for at in scrapes]
    current = "max by (namespace, deployment) (replicas)"
    [query] = queries(*generate("keda", [rule(current=current)], "--workload=shop/web").objects)
    with server_type(tmp_path / "server", history) as server:
        answers = [answer(server, query, stall + later) for later in range(0, 900, 10)]
    assert set(answers) == {"20", None}
    assert answers[-1] is None


def test_the_fallback_joins_settings_as_foresail_does(tmp_path, generate):
    held = {
        f'load{{{WEB},tier="gold"}}': 120,
        'load{namespace="other",deployment="web",tier="tin"}': 900,
        f'replicas{{{WEB},tier="gold"}}': 2,
        'replicas{namespace="other",deployment="web",tier="tin"}': 2,
        f"kube_deployment_spec_replicas{{{WEB}}}": 31,
        f'target{{{WEB},tier="gold"}}': 30,
        'target{namespace="other",deployment="web",tier="tin"}': 1,
        'tier_target{tier="gold"}': 40,
        'tier_target{tier="tin"}': 1,
        "one_target": 20,
        f'foresail_capacity{{{WEB},rule="requests",instance="a"}}': 20,
    }
    cases = [
        (rule(target="target"), "4"),
        (rule(target="2 * target"), "2"),
        (rule(target="tier_target", match_on=["tier"], expr="sum by (namespace, deployment, tier) (load)"), "3"),
        (rule(target="max(one_target)"), "6"),
        (rule(target="one_target * 2"), "3"),
        (rule(target="scalar(one_target) / 2"), "12"),
        (rule(target="0 * target"), "2"),
        (rule(target="no_such_target"), "2"),
        (rule(headroom=0.5), "18"),
        (rule(target=None, capacity=10), "18"),
        (rule(target=None, capacity="one_target * 2"), "5"),
        (rule(target=None, capacity="auto", ready="replicas"), "9"),
        (rule(current=None), "31"),
        (rule(current=5), "31"),
        (rule(current="max(replicas)"), None),
    ]
    with Prometheus(tmp_path / "prometheus") as prometheus:
        prometheus.write({series: [(time.time(), value)] for series, value in held.items()})
        for one, due in cases:
            [query] = queries(*generate("keda", [one], "--workload=shop/web").objects)
            assert answer(prometheus, query) == due, one


@pytest.mark.parametrize("expr", ["sum by (job, exported_job) (load)", "sum by (job, exported_job) (load) * 1"])
def test_awkward_names_and_renamed_labels_reach_the_right_series(tmp_path, generate, expr):
    name = AWKWARD.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    values = {"load": (45, 300), "replicas": (2, 3)}
    now = time.time()
    history = {
        f'{metric}{{job="{job}",exported_job="x"}}': [(now, value)]
        for metric, pair in values.items()
        for job, value in zip((name, "other"), pair, strict=True)
    }
    rules = [rule(AWKWARD, expr, min=9)]
    with Prometheus(tmp_path / "prometheus", history) as prometheus:
        keda = generate("keda", rules, url=prometheus.url)
        assert "Kubernetes allows no name" in keda.stderr
        hpa = generate("hpa", rules, url=prometheus.url)
        templates = [one["metricsQuery"] for one in adapter_rules(hpa.objects[0])]
        assert "{{" not in "".join(templates)
        shipped = [query for one in keda.objects for query in queries(one)]
        assert [render_template(template) for template in templates] == shipped
        assert [answer(prometheus, query) for query in shipped] == ["5", "30"]

        with Foresail(tmp_path / "foresail", rule_file(prometheus.url, *rules)) as foresail:
            config = generate("prometheus", rules, f"--address={foresail.address}").objects[0]
            config["scrape_configs"][0]["scrape_interval"] = "1s"
            prometheus.reload(config)
            # Only Foresail keeps to min.
            wait_for(lambda: [answer(prometheus, query) for query in shipped] == ["9", "30"], timeout=40, interval=0.2)


@pytest.mark.parametrize("honor_labels", [True, False])
def test_the_recommendation_is_found_however_foresail_is_scraped(tmp_path, generate, honor_labels):
    """The target has two of the load's labels, and the load has the name that the first would move to."""
    expr = "sum by (namespace, exported_namespace, service) (load)"
    labels = '{namespace="edge",exported_namespace="%s",service="web"}'
    history = {"load" + labels % name: [(time.time(), load)] for name, load in (("shop", 45), ("other", 300))}
    rules = [rule(expr=expr, min=9, current=2)]
    [query] = queries(*generate("keda", rules, "--workload=shop/web" + labels % "shop").objects)
    with (
        Prometheus(tmp_path / "prometheus", history) as prometheus,
        Foresail(tmp_path / "foresail", rule_file(prometheus.url, *rules)) as foresail,
    ):
        target = {"targets": [foresail.address], "labels": {"namespace": "monitoring", "service": "foresail"}}
        scrape = {"job_name": "foresail", "honor_labels": honor_labels, "static_configs": [target]}
        prometheus.reload({"scrape_configs": [scrape]})
        wait_for(lambda: answer(prometheus, query) == "9", timeout=40, interval=0.2)  # Only Foresail keeps to min.


def test_type_and_unit_labels_do_not_hide_the_recommendation(tmp_path, generate):
    """This Prometheus keeps them through arithmetic, so the side on which Prometheus 3 drops them is given none."""
    desired, evaluated = exported("a", 0, 0)
    now = time.time()
    held = {desired.replace("{", '{__type__="gauge",'): 3, evaluated: now, 'one:target{__type__="gauge"}': 5}
    held |= live(95, 7) | {'load{namespace="shop",deployment="api"}': 95}
    held |= {'replicas{namespace="shop",deployment="api"}': 7}
    done = generate("keda", [rule(target="one:target > 0")], "--workload=shop/web", "--workload=shop/api")
    with Prometheus(tmp_path / "prometheus", {series: [(now, value)] for series, value in held.items()}) as prometheus:
        assert [answer(prometheus, *queries(one)) for one in done.objects] == ["19", "3"]


def test_dotted_labels_are_quoted_in_the_load_and_respelt_in_the_recommendation(generate):
    names = '"k8s.namespace.name", "k8s.deployment.name"'
    [query] = queries(*generate("keda", [rule(expr=f"sum by ({names}) (load)")], "--workload=shop/web").objects)
    assert 'load{"k8s.deployment.name"="web", "k8s.namespace.name"="shop"}' in query
    assert re.search(r'foresail_desired_replicas\{[^}]* k8s_deployment_name="web", k8s_namespace_name="shop"', query)
