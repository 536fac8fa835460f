"""Rules with an `slo`, against a real Prometheus. What is due comes from the textbook's Erlang C."""

import itertools
import math
import time

import pytest
import yaml
from harness import Prometheus, wait_for
from harness.foresail import Foresail, gauge, rule_file, run
from harness.metrics_api import render_template

WEB = '{namespace="shop",deployment="web"}'
HELD = {"load": 40, "replicas": 12, "ready": 10, "service_seconds": 0.2, "latency_seconds": 0.3}


def response_time(load, pods, service_time=0.2):
    erlangs = load * service_time
    if erlangs >= pods:
        return math.inf
    queued = erlangs**pods / math.factorial(pods) * pods / (pods - erlangs)
    waits = queued / (queued + sum(erlangs**busy / math.factorial(busy) for busy in range(pods)))
    return service_time * (1 + waits / (pods - erlangs))


def fewest_pods(load, goal):
    return next(pods for pods in itertools.count(1) if response_time(load, pods) <= goal)


def rule(name="requests", expr="load", most=30, **slo):
    slo = {key: value for key, value in ({"latency": "220ms", "service_time": "200ms"} | slo).items() if value}
    scale = {"max": most, "hold": "0s", "bound": "p90", "current": "replicas", "slo": slo}
    return {"name": name, "expr": expr, "model": "naive", "scale": scale}


def command(folder, config, *arguments):
    (folder / "rules.yml").write_text(yaml.safe_dump(config))
    return run(*arguments, "--config.file", folder / "rules.yml")


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    history = {metric + WEB: gauge(lambda _, v=value: v, 3600, future=1800) for metric, value in HELD.items()}
    with Prometheus(tmp_path_factory.mktemp("slo"), history) as server:
        yield server


def test_serve_exports_the_fewest_replicas_and_the_twin(tmp_path, prometheus):
    measured = rule(service_time="service_seconds", ready="ready", observed_latency="latency_seconds")
    with Foresail(tmp_path, rule_file(prometheus.url, measured)) as foresail:
        scrape = foresail.scrape_once_settled()
    latency = response_time(40, 10)
    due = {
        "desired_replicas": fewest_pods(40, 0.22),
        "predictive_replicas": fewest_pods(40, 0.22),
        "slo_latency_seconds": 0.22,
        "slo_out_of_reach": 0,
        "twin_replicas": 10,
        "twin_service_time_seconds": 0.2,
        "twin_response_time_seconds": latency,
        "twin_latency_seconds": latency,
        "twin_throughput_per_second": 40,
        "twin_jobs": 40 * latency,
        "twin_utilisation_ratio": 0.8,
        "twin_observed_latency_seconds": 0.3,
        "twin_latency_error_ratio": latency / 0.3 - 1,
    }
    assert {name: scrape.value(f"foresail_{name}", deployment="web") for name in due} == pytest.approx(due)
    assert response_time(scrape.value("foresail_twin_breaking_load"), 10) == pytest.approx(0.22)
    pods = due["desired_replicas"]
    assert response_time(pods * scrape.value("foresail_target_load"), pods) == pytest.approx(0.22)


def test_a_goal_out_of_reach_asks_for_max_and_says_so(tmp_path, prometheus):
    enough = fewest_pods(40, 0.22)
    cases = [
        (rule("at_the_service_time", latency="200ms"), 30, 1),
        (rule("below_the_tail", latency="900ms", percentile="p99"), 30, 1),
        (rule("one_short", most=enough - 1), enough - 1, 1),
        (rule("just_enough", most=enough), enough, 0),
    ]
    with Foresail(tmp_path, rule_file(prometheus.url, *(case[0] for case in cases))) as foresail:
        scrape = foresail.scrape_once_settled()
        assert b"the goal of 200ms is out of reach" in foresail.fetch("/api/v1/forecasts")
    for one, replicas, flag in cases:
        assert scrape.value("foresail_desired_replicas", rule=one["name"]) == replicas, one["name"]
        assert scrape.value("foresail_slo_out_of_reach", rule=one["name"]) == flag, one["name"]


def test_a_group_meets_its_goal_with_the_fewest_pods_in_total(tmp_path, prometheus):
    """The slower service could never meet the goal alone."""
    config = rule_file(
        prometheus.url,
        rule("cart", latency=None, service_time="50ms"),
        rule("payment", "load / 2", latency=None, service_time="450ms"),
    )
    config["groups"][0]["slo"] = {"latency": "210ms"}

    def mean(cart, payment):
        return (40 * response_time(40, cart, 0.05) + 20 * response_time(20, payment, 0.45)) / 60

    meeting = [pods for pods in itertools.product(range(1, 31), repeat=2) if mean(*pods) <= 0.21]
    best = [pods for pods in meeting if sum(pods) == min(map(sum, meeting))]

    def counts(scrape):
        return tuple(scrape.value("foresail_desired_replicas", rule=name) for name in ("cart", "payment"))

    with Foresail(tmp_path, config) as foresail:
        scrape = foresail.scrape_once_settled()
    assert counts(scrape) in best
    cart, payment = (scrape.value("foresail_slo_latency_seconds", rule=name) for name in ("cart", "payment"))
    assert (40 * cart + 20 * payment) / 60 == pytest.approx(0.21)
    assert scrape.values("foresail_slo_out_of_reach") == [0, 0]


@pytest.mark.parametrize(
    ("slo", "is_plain_without_live", "words"),
    [
        ({"latency": "150ms"}, True, "the goal of 150ms is out of reach"),
        ({"latency": "900ms", "percentile": "p99"}, True, "gives a p99 latency of 921ms"),
        ({"latency": "150ms", "service_time": "service_seconds"}, False, "the goal of 150ms is out of reach"),
        ({"service_time": "misspelt"}, False, "service_time "),
        ({"service_time": "0 * service_seconds"}, False, "service_time is 0"),
        ({"queue_length": "misspelt"}, False, "queue_length "),
    ],
)
def test_check_names_the_problem(tmp_path, prometheus, slo, is_plain_without_live, words):
    config = rule_file(prometheus.url, rule("sound", ready="ready"), rule("faulty", **slo))
    assert command(tmp_path, config, "check").returncode == (2 if is_plain_without_live else 0)
    done = command(tmp_path, config, "check", "--live")
    [problem] = [line for line in done.stdout.splitlines() if line.startswith("rule ")]
    assert done.returncode == 2
    assert problem.startswith("rule faulty: ")
    assert words in problem


def generated(folder, config, what):
    done = command(folder, config, "generate", what, "--workload=shop/web")
    assert done.returncode == 0, done.stderr
    return {one["kind"]: one for one in yaml.safe_load_all(done.stdout)}


def triggers(folder, config):
    scaled_object = generated(folder, config, "keda")["ScaledObject"]
    return {trigger["type"]: trigger["metadata"] for trigger in scaled_object["spec"]["triggers"]}


def test_the_cpu_backstop_is_just_above_what_the_twin_plans_at_max(tmp_path, prometheus):
    saturation = 30 / 0.2
    planned = max(percent for percent in range(100) if response_time(saturation * percent / 100, 30) <= 0.22)
    for one, due in [(rule(), planned + 2), (rule(latency="5s"), 99), (rule(service_time="service_seconds"), 99)]:
        config = rule_file(prometheus.url, one)
        assert int(triggers(tmp_path, config)["cpu"]["value"]) == due
        metrics = generated(tmp_path, config, "hpa")["HorizontalPodAutoscaler"]["spec"]["metrics"]
        assert [m["resource"]["target"]["averageUtilization"] for m in metrics if "resource" in m] == [due]


def test_without_foresail_the_query_scales_up_and_never_down(tmp_path):
    history = {metric + WEB: gauge(lambda _, v=value: v, 120, future=0) for metric, value in HELD.items()}
    with Prometheus(tmp_path / "prometheus", history) as server:
        config = rule_file(server.url, rule())
        with Foresail(tmp_path, config) as foresail:
            job = {"job_name": "foresail", "honor_labels": True, "static_configs": [{"targets": [foresail.address]}]}
            server.reload({"scrape_configs": [job]})
            adapter = yaml.safe_load(generated(tmp_path, config, "hpa")["ConfigMap"]["data"]["config.yaml"])
            [adapter_rule] = adapter["externalRules"]
            queries = [triggers(tmp_path, config)["prometheus"]["query"], render_template(adapter_rule["metricsQuery"])]

            def answers(at=None):
                return {int(server.query(query, at)[0]["value"][1]) for query in queries}

            wait_for(lambda: server.query("foresail_desired_replicas"), timeout=30, interval=0.2)
            assert answers() == {fewest_pods(40, 0.22)}
        wait_for(lambda: server.query("up == 0"), timeout=30, interval=0.2)

        def answer_at(hours, load, replicas):
            at = time.time() + 3600 * hours
            server.write({f"load{WEB}": [(at, load)], f"replicas{WEB}": [(at, replicas)]})
            [answer] = answers(at + 1)
            return answer

        doubled = answer_at(0, load=80, replicas=12)
        assert fewest_pods(80, 0.22) <= doubled <= 2 * fewest_pods(40, 0.22)
        assert answer_at(0.1, load=5, replicas=doubled) == doubled
        assert answer_at(0.2, load=4000, replicas=doubled) == 30
        assert answer_at(23, load=80, replicas=12) == doubled
        assert answer_at(25, load=80, replicas=12) == 12  # The target is forgotten, so the count holds.
