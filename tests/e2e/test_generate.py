"""The manifests of `foresail generate keda`, `hpa` and `prometheus`, which go to a real API server."""

import math
import os
import re
import shutil
import subprocess
import time

import pytest
import yaml
from harness import REPO, Prometheus
from harness.foresail import BINARY
from harness.generating import AWKWARD, LOAD, NOWHERE, WEB, adapter_rules, answer, queries, rule
from harness.kubernetes import Cluster

EXAMPLES = REPO / "deploy" / "examples"

# KEDA's CRD takes any trigger type and any metadata. These are what its scalers read.
TRIGGER_KEYS = {
    "prometheus": {
        "serverAddress",
        "query",
        "threshold",
        "ignoreNullValues",
        "authModes",
        "unsafeSsl",
        "customHeaders",
    },
    "cpu": {"value"},
}


def test_a_queue_does_not_scale_its_broker(tmp_path, generate):
    backlog = 'rabbitmq_queue_messages{queue="mail",namespace="mq",service="broker",job="broker"}'
    count = 'kube_deployment_spec_replicas{namespace="shop",deployment="mailer"}'
    now = time.time()
    history = {backlog: [(now, 85)], count: [(now, 2)]}
    rules = [rule(expr='rabbitmq_queue_messages{queue="mail"}', current=None)]
    with Prometheus(tmp_path / "prometheus", history) as prometheus:
        assert "name the consumer with --workload" in generate("keda", rules, url=prometheus.url, code=2).stderr
        [query] = queries(*generate("keda", rules, "--workload=shop/mailer", url=prometheus.url).objects)
        assert answer(prometheus, query) == "9"


def test_a_series_with_no_labels_is_no_workload(tmp_path, generate):
    with Prometheus(tmp_path / "prometheus", {f"load{{{WEB}}}": [(time.time(), 1)]}) as prometheus:
        done = generate("keda", [rule(expr=f"{LOAD} or vector(0)")], url=prometheus.url)
    assert [one["metadata"] for one in done.objects] == [{"name": "web", "namespace": "shop"}]
    assert "`or vector(0)`" in done.stderr


def test_a_max_that_is_promql_counts_with_its_present_value(tmp_path, generate):
    held = {f"limit{{{WEB}}}": 11.5, 'limit{namespace="shop",deployment="api"}': 30, f"odd{{{WEB}}}": math.nan}
    held |= {f'twice{{{WEB},copy="{copy}"}}': copy for copy in (5, 6)}
    with Prometheus(tmp_path / "prometheus", {series: [(time.time(), v)] for series, v in held.items()}) as prometheus:

        def keda(code=0, **scale):
            flags = ["--workload=shop/web"] + ["--workload=shop/api"] * (code == 0)
            return generate("keda", [rule(**scale)], *flags, url=prometheus.url, code=code)

        done = keda(max="limit")
        assert [one["spec"]["maxReplicaCount"] for one in done.objects] == [30, 12]
        assert "shop/web stops at its present value, 12" in done.stderr
        assert [one["spec"]["maxReplicaCount"] for one in keda(max="2 * max(limit)").objects] == [60, 60]
        assert "has no value now" in keda(2, max="nothing").stderr
        assert "has no value now" in keda(2, max="odd").stderr
        assert "series that disagree" in keda(2, max="twice").stderr
        assert "no count from 20" in keda(2, max="limit", min=20).stderr


def pod(name, owner, containers, kind="ReplicaSet", init=(), phase="Running"):
    """What kube-state-metrics says of it. A container is a name and its CPU request; an init one has a policy too."""
    own = f'namespace="shop",pod="{name}"'
    series = {f'kube_pod_owner{{{own},owner_kind="{kind}",owner_name="{owner}"}}': 1}
    series[f'kube_pod_status_phase{{{own},phase="Failed"}}'] = int(phase == "Failed")
    for prefix, group in (("kube_pod", containers), ("kube_pod_init", init)):
        for container, request, *policy in group:
            labels = f'{own},container="{container}"'
            series[f'{prefix}_container_info{{{labels},restart_policy="{"".join(policy)}"}}'] = 1
            if request:
                series[f'{prefix}_container_resource_requests{{{labels},resource="cpu"}}'] = request
    return series


def test_the_backstop_is_left_out_where_a_container_has_no_cpu_request(tmp_path, generate):
    app = ("app", 0.5)
    held = (
        pod("web-1-a", "web-1", [app], init=[("migrate", None), ("proxy", 0.1, "Always")])
        | pod("web-0-a", "web-0", [("app", None)], phase="Failed")
        | pod("web-jobs-1-a", "web-jobs-1", [app, ("logs", None)])
        | pod("mesh-1-a", "mesh-1", [app], init=[("proxy", None, "Always")])
        | pod("db-0", "db", [], kind="StatefulSet")
    )
    flags = [
        f"--workload={name}" for name in ("shop/web", "shop/web-jobs", "shop/mesh", "statefulset/shop/db", "a/new")
    ]

    def with_backstop(done):
        return {one["metadata"]["name"] for one in done.objects if "Utilization" in str(one.get("spec"))}

    with Prometheus(tmp_path / "prometheus", {series: [(time.time(), v)] for series, v in held.items()}) as prometheus:
        for what in ("keda", "hpa"):
            done = generate(what, [rule()], *flags, url=prometheus.url)
            assert with_backstop(done) == {"web", "new"}
            assert "container logs of pod web-jobs-1-a has no CPU request" in done.stderr
            assert "a/new: kube-state-metrics shows no pod" in done.stderr
            assert "shop/web:" not in done.stderr
        asked_for = generate("keda", [rule()], *flags, "--cpu-backstop=80", url=prometheus.url)
        assert len(with_backstop(asked_for)) == len(flags)
        assert "KEDA will refuse the CPU backstop" in asked_for.stderr
        offline = generate("keda", [rule()], *flags, "--offline", url=prometheus.url)
        assert len(with_backstop(offline)) == len(flags)
        assert "CPU request" not in offline.stderr


def test_only_a_workload_that_scales_to_zero_gets_kedas_timers(generate):
    def timers(one, *flags):
        spec = generate("keda", [one], "--workload=shop/web", *flags).objects[0]["spec"]
        return spec.get("pollingInterval"), spec.get("cooldownPeriod")

    assert timers(rule(min=0)) == (15, 60)
    assert timers(rule(min=0), "--scale-down-window=2m") == (15, 120)
    assert timers(rule(min=1)) == (None, None)


def test_a_rule_names_its_workload_and_the_autoscaler_to_replace(generate):
    rules = [
        rule("a", "sum(a)", workload="argoproj.io/v1alpha1/Rollout/shop/web", hpa="old"),
        rule("b", "sum(b)", workload="shop/worker", scaled_object="worker-scaler"),
    ]

    def names(done):
        configs = [one["spec"]["advanced"]["horizontalPodAutoscalerConfig"] for one in done.objects]
        return [(one["metadata"]["name"], hpa.get("name")) for one, hpa in zip(done.objects, configs, strict=True)]

    plain, adopting = generate("keda", rules), generate("keda", rules, "--adopt-hpa")
    assert names(plain) == [("web", None), ("worker-scaler", None)]
    assert plain.objects[0]["spec"]["scaleTargetRef"]["kind"] == "Rollout"
    assert "to take over old, add --adopt-hpa" in plain.stderr
    assert names(adopting) == [("web", "old"), ("worker-scaler", None)]
    assert "--adopt-hpa" not in adopting.stderr
    assert names(generate("keda", rules, "--rule=b", "--workload=shop/worker")) == [("worker-scaler", None)]
    assert names(generate("keda", rules, "--rule=b", "--workload=shop/copy")) == [("copy", None)]
    assert names(generate("keda", [rule(workload="shop/web", scaled_object="x" * 60)])) == [("x" * 60, "x" * 60)]

    hpa = generate("hpa", rules)
    assert [one["metadata"]["name"] for one in hpa.objects[1:]] == ["old", "worker"]
    assert "the ScaledObject worker-scaler has an HPA of its own" in hpa.stderr
    renamed = generate("hpa", rules, "--hpa-name=argoproj.io/v1alpha1/Rollout/shop/web=new")
    assert renamed.objects[1]["metadata"]["name"] == "new"


def test_names_that_conflict_are_refused(generate):
    two_hpas = [rule(name, workload="shop/web", hpa=name) for name in "ab"]
    assert "another rule for Deployment shop/web says a" in generate("hpa", two_hpas, code=2).stderr
    one_name = [rule(name, workload=f"shop/{name}", scaled_object="same") for name in "ab"]
    assert "two ScaledObjects in shop would be named same" in generate("keda", one_name, code=2).stderr


def test_two_rules_for_one_workload_share_an_autoscaler(generate):
    rules = [rule("a", min=3, max=10), rule("b", max=20), {"name": "forecast only", "expr": "x"}]
    flags = ["--rule=a", "--rule=b", "--workload=shop/web"]
    [keda] = generate("keda", rules, *flags).objects
    assert [trigger.get("name", trigger["type"]) for trigger in keda["spec"]["triggers"]] == ["a", "b", "cpu"]
    assert (keda["spec"]["minReplicaCount"], keda["spec"]["maxReplicaCount"]) == (3, 20)
    config_map, hpa = generate("hpa", rules, *flags, "--cpu-backstop=0").objects
    names = [metric["external"]["metric"]["name"] for metric in hpa["spec"]["metrics"]]
    assert names == [one["name"]["as"] for one in adapter_rules(config_map)]
    assert len(set(names)) == 2


@pytest.mark.parametrize(
    ("what", "rules", "flags", "code", "message"),
    [
        ("keda", [rule(min=0)], [], 0, "must be measured upstream"),
        ("hpa", [rule(min=0)], [], 0, "an HPA stops at 1"),
        ("hpa", [rule(min="floor_of")], [], 0, "min is PromQL"),
        ("hpa", [rule(max=None)], [], 0, "stops at 100"),
        ("hpa", [rule(current=None)], [], 0, "read from kube-state-metrics"),
        ("hpa", [rule(current=None)], ["--kind=example.com/v1/Thing"], 0, "only the CPU backstop"),
        ("keda", [rule()], [], 0, "give the full address with --prometheus.url"),
        ("keda", [rule()], [], 0, "no CPU request can be looked up"),
        ("keda", [rule(max="limit")], [], 2, "set max to a number"),
        ("keda", [rule(max="limit")], ["--offline"], 2, "--offline is given"),
        ("keda", [rule(workload="web")], [], 2, 'rule "requests": workload: "web" has no namespace'),
        ("keda", [rule()], ["--auth-modes=basic"], 2, "name that with --trigger-authentication"),
        ("keda", [rule()], ["--trigger-authentication=a", "--auth-modes=oauth"], 2, "write basic, bearer"),
        ("keda", [rule("a"), rule("b")], [], 2, "name those that do with --rule"),
        ("keda", [rule()], ["--rule=other"], 2, 'no rule named "other"'),
        ("keda", [{"name": "a", "expr": "b"}], [], 2, "no rule scales anything"),
        ("keda", [rule()], ["--workload=deployment/shop/web"], 2, "is given twice"),
        ("keda", [rule()], ["--header=a=b,c"], 2, "KEDA splits headers"),
        ("keda", [rule()], ["--hpa-name=shop/web=old"], 2, "add --adopt-hpa"),
        ("hpa", [rule()], ["--hpa-name=old"], 2, "as in shop/web=web-hpa"),
        ("hpa", [rule()], ["--hpa-name=shop/web=Old"], 2, "cannot be a name"),
        ("hpa", [rule()], ["--hpa-name=shop/api=old"], 2, "--hpa-name: no rule scales Deployment shop/api"),
        ("hpa", [rule()], ["--workload=shop/api", "--hpa-name=shop/api=web"], 2, "two HPAs in shop would be named web"),
        ("hpa", [rule()], ["--cpu-backstop=-1"], 2, "--cpu-backstop"),
        ("hpa", [rule()], ["--scale-down-window=2h"], 2, "from 0s to 1h"),
        ("hpa", [rule()], ["--namespace=A"], 2, "--namespace: "),
    ],
)
def test_warnings_and_refusals(generate, what, rules, flags, code, message):
    done = generate(what, rules, "--workload=shop/web", *flags, code=code)
    assert message in done.stderr
    assert bool(done.stdout) == (code == 0)


def test_without_a_server_the_error_names_the_flag(generate):
    assert "--workload NAMESPACE/NAME" in generate("keda", [rule()], code=2).stderr


LOGINS = [
    ({"basic_auth": {"username": "hush", "password": "hush"}}, "basic", ["username", "password"]),
    ({"authorization": {"credentials": "hush"}}, "bearer", ["bearerToken"]),
    ({"authorization": {"type": "Key", "credentials": "hush"}}, "custom", ["customAuthHeader", "customAuthValue"]),
    ({"http_headers": {"X-Key": {"secrets": ["hush"]}}}, "custom", ["customAuthHeader", "customAuthValue"]),
]


@pytest.mark.parametrize(("client", "mode", "keys"), LOGINS)
def test_credentials_are_pointed_to_and_never_copied(generate, client, mode, keys):
    done = generate("keda", [rule()], "--workload=shop/web", **client)
    authentication, scaled_object = done.objects
    trigger = scaled_object["spec"]["triggers"][0]
    assert trigger["metadata"]["authModes"] == mode
    assert trigger["authenticationRef"] == {"name": authentication["metadata"]["name"]}
    assert [reference["parameter"] for reference in authentication["spec"]["secretTargetRef"]] == keys
    others = [generate("hpa", [rule()], "--workload=shop/web", **client), generate("prometheus", [rule()], **client)]
    assert not any("hush" in one.stdout + one.stderr for one in [done, *others])


def test_keda_is_given_a_login_so_that_it_reads_a_private_ca(tmp_path, generate):
    key, certificate = str(tmp_path / "tls.key"), str(tmp_path / "tls.crt")
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    subprocess.run([*request, "-keyout", key, "-out", certificate], capture_output=True, check=True)
    ca, identity = {"ca_file": certificate}, {"cert_file": certificate, "key_file": key}
    for client, mode, keys in [
        ({"tls_config": ca}, "custom", ["customAuthHeader", "customAuthValue", "ca"]),
        ({"tls_config": ca, **LOGINS[0][0]}, "basic", ["username", "password", "ca"]),
        ({"tls_config": ca | identity}, "tls", ["cert", "key", "ca"]),
        ({"tls_config": identity}, "tls", ["cert", "key"]),
    ]:
        done = generate("keda", [rule()], "--workload=shop/web", url=NOWHERE.replace("http", "https"), **client)
        authentication, scaled_object = done.objects
        assert scaled_object["spec"]["triggers"][0]["metadata"]["authModes"] == mode
        assert [reference["parameter"] for reference in authentication["spec"]["secretTargetRef"]] == keys
        assert ("harmless header" in done.stderr) == (mode == "custom")


OAUTH2 = {"oauth2": {"client_id": "hush", "client_secret": "hush", "token_url": NOWHERE}}


def test_oauth2_is_refused_for_keda_alone(generate):
    done = generate("keda", [rule()], "--workload=shop/web", code=2, **OAUTH2)
    assert "pod identity in --trigger-authentication" in done.stderr
    assert "hush" not in done.stderr
    assert generate("hpa", [rule()], "--workload=shop/web", **OAUTH2).objects


@pytest.mark.parametrize("client", [OAUTH2, LOGINS[0][0]])
def test_your_own_trigger_authentication_gets_only_the_modes_that_you_name(generate, client):
    flags = ["--workload=shop/web", "--trigger-authentication=mine"]
    done = generate("keda", [rule()], *flags, **client)
    [trigger, _] = done.objects[0]["spec"]["triggers"]
    assert trigger["authenticationRef"] == {"name": "mine"}
    assert "authModes" not in trigger["metadata"]
    assert ("add --auth-modes basic" in done.stderr) == ("basic_auth" in client)
    [named] = generate("keda", [rule()], *flags, "--auth-modes=basic,tls", **client).objects
    assert named["spec"]["triggers"][0]["metadata"]["authModes"] == "basic,tls"


@pytest.mark.parametrize("flags", [[], ["--address=127.0.0.1:9477", "--address=[::1]:9477"]])
def test_promtool_accepts_the_prometheus_config(tmp_path, generate, flags):
    done = generate("prometheus", [rule()], *flags)
    (tmp_path / "prometheus.yml").write_text(done.stdout)
    subprocess.run(["promtool", "check", "config", tmp_path / "prometheus.yml"], check=True)
    [read] = done.objects[0]["remote_read"]
    safe = {"read_recent": True, "required_matchers": {"source": "foresail"}, "filter_external_labels": False}
    assert read.items() >= {**safe, "remote_timeout": "2s"}.items()

    def camel(key):
        return key[0] + key.title().replace("_", "")[1:]

    [patch] = generate("prometheus", [rule()], *flags, "--format=remote-read-patch").objects
    assert patch == {"spec": {"remoteRead": [{camel(key): value for key, value in read.items()}]}}


def test_the_examples_are_what_generate_writes(tmp_path):
    copy = shutil.copytree(EXAMPLES, tmp_path / "examples")
    generated = [file for file in copy.rglob("*.yml") if file.read_text().startswith("# Written by")]
    assert generated
    commands = re.findall(r"^write \S+ (?:keda|hpa) .*", (copy / "regenerate").read_text(), re.MULTILINE)
    assert all("--offline" in command for command in commands), "the examples name a cluster's Prometheus"
    for file in generated:
        file.unlink()
    subprocess.run([copy / "regenerate"], env={**os.environ, "FORESAIL": str(BINARY.resolve())}, check=True)
    for file in generated:
        assert file.read_text() == (EXAMPLES / file.relative_to(copy)).read_text(), "run deploy/examples/regenerate"


def check_what_the_crd_does_not(scaled_object):
    spec = scaled_object["spec"]
    assert len(scaled_object["metadata"]["name"]) <= 54
    assert spec["fallback"]["behavior"] == "currentReplicas"
    assert len({trigger.get("name") for trigger in spec["triggers"]}) == len(spec["triggers"])
    for trigger in spec["triggers"]:
        assert trigger["metadata"].keys() <= TRIGGER_KEYS[trigger["type"]]
        assert trigger["metricType"] == {"prometheus": "AverageValue", "cpu": "Utilization"}[trigger["type"]]
        if trigger["type"] == "prometheus":
            assert trigger["metadata"].items() >= {"threshold": "1", "ignoreNullValues": "false"}.items()


def test_every_manifest_passes_strict_validation(tmp_path, generate):
    texts = [text for file in EXAMPLES.rglob("*.yml") if "\napiVersion:" in (text := file.read_text())]
    assert len(texts) == 7
    workloads = ["123/true", "null/1e3", "shop/web", "StatefulSet/shop/web", f"shop/{'x' * 253}"]
    flags = [f"--workload={workload}" for workload in workloads] + [f"--rule={AWKWARD}", "--rule=no"]
    rules = [rule(AWKWARD, min=0), rule("no", f"sum(load{{note=`{AWKWARD}`}}) * 1", min=0, max=None)]
    for what in ("keda", "hpa"):
        for more in ([], ["--cluster-tolerance", "--cpu-backstop=0"]):
            done = generate(what, rules, *flags, *more)
            assert len({str(one["metadata"]) for one in done.objects}) == len(workloads) + (what == "hpa")
            texts.append(done.stdout)
    for client, _, _ in LOGINS:
        insecure = {"tls_config": {"insecure_skip_verify": True}}
        texts.append(generate("keda", rules, *flags, "--header=X-Scope-OrgID=1", **client, **insecure).stdout)
    texts.append(generate("prometheus", rules, "--format=service-monitor", "--label=release=1").stdout)

    scaled_objects = [one for text in texts for one in yaml.safe_load_all(text) if one["kind"] == "ScaledObject"]
    with Prometheus(tmp_path / "prometheus") as prometheus:
        for scaled_object in scaled_objects:
            check_what_the_crd_does_not(scaled_object)
            assert all(prometheus.query(query) == [] for query in queries(scaled_object))
    with Cluster(tmp_path / "cluster") as cluster:
        cluster.create_namespaces("shop", "monitoring", "123", "null")
        cluster.validate("---\n".join(text for text in texts if "keda.sh" not in text and "coreos" not in text))
        cluster.install_crds()
        cluster.validate("---\n".join(texts))

        # Kubernetes's YAML parser reads the same text as ours.
        done = generate("keda", rules, *flags[2:3], *flags[-2:])
        cluster.apply(done.stdout)
        stored = cluster.get("/apis/keda.sh/v1alpha1/namespaces/shop/scaledobjects/web")
        assert queries(stored) == queries(*done.objects)
        assert AWKWARD in queries(stored)[1]
