"""`foresail check` on the files that teams write, and on their usual slips."""

import json
import re

import pytest
import yaml
from harness import REPO, Prometheus
from harness.foresail import Foresail, counter, gauge, rule_file, run

NOWHERE = "http://127.0.0.1:1"
LOAD = "sum by (namespace, deployment) (rate(requests_total[2m]))"
CURRENT = "max by (namespace, deployment) (kube_deployment_spec_replicas)"


def rule(expr=LOAD, **scale):
    return {"name": "requests", "expr": expr, "scale": {"target": 10, **scale}}


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    """`new` has had no request yet."""
    history = {'requests_total{namespace="shop",deployment="web"}': counter(lambda _: 45, 3600)}
    for name in ("web", "new"):
        history[f'kube_deployment_spec_replicas{{namespace="shop",deployment="{name}"}}'] = gauge(lambda _: 1, 3600)
    with Prometheus(tmp_path_factory.mktemp("prometheus"), history) as server:
        yield server


@pytest.fixture
def check(tmp_path):
    def command(config, *flags, code):
        (tmp_path / "rules.yml").write_text(yaml.safe_dump(config))
        done = run("check", "--config.file", tmp_path / "rules.yml", "--format=json", *flags)
        assert done.returncode == code, done.stdout + done.stderr
        done.rule = json.loads(done.stdout)["rules"][0] if done.stdout else None
        return done

    return command


def groups_alone(*rules):
    return {"groups": rule_file(NOWHERE, *rules)["groups"]}


def test_a_file_of_groups_alone_is_checked_but_not_served(tmp_path, check):
    assert "rule_files" in check(groups_alone(rule()), code=0).stderr
    served = run("serve", "--config.file", tmp_path / "rules.yml", "--web.listen-address=127.0.0.1:0")
    assert (served.returncode, "has no prometheus" in served.stderr) == (2, True)
    assert re.search(r"rules.yml:\d+: .*taget", check(groups_alone(rule(taget=1)), code=2).stderr)
    assert "has no prometheus" in check(groups_alone(rule()) | {"rule_files": ["*.yaml"]}, code=2).stderr


def test_a_flag_gives_the_server_for_a_live_check(check, prometheus):
    assert "add --prometheus.url" in check(groups_alone(rule()), "--live", code=2).stderr
    assert "--prometheus.url: " in check(groups_alone(rule()), "--live", "--prometheus.url=nowhere", code=2).stderr
    for config in (groups_alone(rule()), rule_file(NOWHERE, rule())):
        assert check(config, "--live", f"--prometheus.url={prometheus.url}", code=0).rule["series"] == 1


def test_sigv4_is_pointed_to_the_sidecar(check):
    refusal = check(rule_file(NOWHERE, rule(), sigv4={"region": "us-east-2"}), code=2).stderr
    assert re.search(r"rules.yml:\d+: .*sidecar.*docs/recipes/stores.md#sigv4", refusal)


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ({"workload": "web"}, 'workload: "web" has no namespace'),
        ({"workload": "Job/shop/web"}, "workload: the kind cannot be"),
        ({"workload": "shop/web", "hpa": "Old"}, 'hpa: "Old" cannot be a name'),
        ({"workload": "shop/web", "scaled_object": "a b"}, 'scaled_object: "a b" cannot be a name'),
        ({"workload": "shop/web", "scaled_object": "x" * 64}, "scaled_object: KEDA allows 63"),
    ],
)
def test_names_that_kubernetes_would_refuse(check, names, words):
    [problem] = check(groups_alone(rule(**names)), code=2).rule["problems"]
    assert words in problem


def test_names_that_kubernetes_takes(check):
    names = {"workload": "argoproj.io/v1alpha1/Rollout/shop/web", "hpa": "old", "scaled_object": "older"}
    assert check(groups_alone(rule(**names)), code=0).rule["problems"] == []


@pytest.mark.parametrize(
    ("expr", "shows_in_text"),
    [
        (f"{LOAD} or vector(0)", True),
        (f"2 * ceil({LOAD} or vector(0))", True),
        ("sum without (pod) (rate(requests_total[2m])) or vector(0)", False),
    ],
)
def test_or_vector_beside_labelled_series_is_named(check, prometheus, expr, shows_in_text):
    config = rule_file(prometheus.url, rule(expr, current=CURRENT))
    check(config, code=2 if shows_in_text else 0)
    [problem] = check(config, "--live", code=2).rule["problems"]
    assert "`or vector(0)`" in problem


@pytest.mark.parametrize("expr", ["sum(rate(requests_total[2m])) or vector(0)", f"sum({LOAD} or vector(0))"])
def test_or_vector_is_fine_for_one_total(check, prometheus, expr):
    assert check(rule_file(prometheus.url, rule(expr)), "--live", code=0).rule["series"] == 1


def test_the_documented_zero_reaches_a_service_with_no_requests(tmp_path, check, prometheus):
    [expr] = re.findall(r"```promql\n(.*?)```", (REPO / "docs/recipes/events.md").read_text(), re.DOTALL)
    config = rule_file(prometheus.url, rule(expr.replace("http_requests", "requests"), current=CURRENT))
    assert check(config, "--live", code=0).rule["series"] == 2
    with Foresail(tmp_path / "foresail", config) as foresail:
        scrape = foresail.scrape_when(lambda got: len(got.values("foresail_load")) == 2)
    assert [scrape.value("foresail_load", deployment=name) for name in ("web", "new")] == [pytest.approx(45), 0]
    assert scrape.value("foresail_evaluation_interval_seconds") == 0.5
