"""The Helm chart against a real API server, and what `cmake --install` lays out.

No pod can run here, so a pod's files are written to a folder, and its arguments given to the real binary.
"""

import json
import os
import re
import shlex
import subprocess

import pytest
import yaml
from harness import Prometheus, wait_for
from harness.chart import Manifests, Started
from harness.foresail import BINARY, gauge, rule_file, run
from harness.kubernetes import Cluster
from harness.servers import REPO, find_tool

CHART = REPO / "deploy/helm/foresail"
IMAGE = {"image": {"repository": "registry.example/foresail"}}
NAMESPACE = "monitoring"

AWKWARD_LABEL = "a: {{ .Values.x }} 'b' \"c\" #d \\ é"
AWKWARD_EXPR = f"sum by (app) (\n  queue_length{{app={json.dumps(AWKWARD_LABEL, ensure_ascii=False)}}}\n)"
AWKWARD_RULE = {
    "name": "no: {{ template }}",
    "expr": AWKWARD_EXPR,
    "model": "naive",
    "max_series": 1000000,
    "exclude": [{"from": "2020-11-27T00:00:00Z", "to": "2020-11-28T00:00:00Z"}],
    "scale": {"target": 10, "current": 1},
}
TEAM_FILE = "  # Indented, as a file may be\n  groups: [{name: team, rules: [{name: up, expr: 'up{job=\"a\"}'}]}]"


def everything(url="http://127.0.0.1:1"):
    client = {"authorization": {"credentials_file": "/etc/foresail/secrets/prometheus.auth/token"}}
    return {
        "image": {**IMAGE["image"], "digest": "sha256:" + "0" * 64, "pullSecrets": ["registry"]},
        "config": {**rule_file(url, AWKWARD_RULE, **client), "rule_files": ["team-*.yml"]},
        "ruleFiles": {"team-a.yml": TEAM_FILE},
        "secrets": ["prometheus.auth"],
        "logLevel": "debug",
        "extraArgs": ["--web.enable-lifecycle"],
        "env": [{"name": "TZ", "value": "UTC"}],
        "replicas": 3,
        "podDisruptionBudget": {"maxUnavailable": "34%"},
        "persistence": {"enabled": True, "storageClass": "fast"},
        "service": {"annotations": {"a": "1"}, "extraPorts": [{"name": "https", "port": 9478}]},
        "networkPolicy": {"enabled": True, "egress": [{"ports": [{"port": 9090}]}]},
        "serviceMonitor": {"enabled": True, "labels": {"release": "stack"}, "endpoint": {"scrapeTimeout": "5s"}},
        "prometheusRule": {"enabled": True, "labels": {"release": "stack"}},
        "dashboards": {"enabled": True, "namespace": "default", "annotations": {"grafana_folder": "Scaling: all"}},
        "serviceAccount": {"annotations": {"role": "arn:aws:iam::1:role/a"}},
        "sidecars": [{"name": "proxy", "image": "proxy:1", "args": ["{{ text }}"]}],
        "extraVolumes": [{"name": "scratch", "emptyDir": {}}],
        "extraVolumeMounts": [{"name": "scratch", "mountPath": "/scratch"}],
        "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "rack"}]}},
        "nodeSelector": {"pool": "1"},
        "tolerations": [{"operator": "Exists"}],
        "priorityClassName": "system-cluster-critical",
        "podAnnotations": {"note": AWKWARD_LABEL},
        "podLabels": {"team": "true", "app.kubernetes.io/name": "must-not-win"},
    }


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as running:
        running.create_namespaces(NAMESPACE)
        running.kubectl("label", "namespace", NAMESPACE, "pod-security.kubernetes.io/enforce=restricted")
        yield running


class Release(Manifests):
    def __init__(self, cluster, values, *flags, name="foresail", chart=CHART):
        text = cluster.helm("template", name, chart, "-n", NAMESPACE, "-f", "-", *flags, stdin=json.dumps(values))
        super().__init__(text)


def admit(cluster, release):
    """The server checks a pod more closely than a StatefulSet's template."""
    release.pod["metadata"].update(name="foresail-0", namespace=NAMESPACE)
    cluster.validate(json.dumps({"apiVersion": "v1", "kind": "Pod", **release.pod}))


def selects(selector, labels):
    return bool(selector) and selector.items() <= labels.items()


def test_the_defaults_are_valid_and_keep_a_replica_up(cluster):
    cluster.helm("lint", "--strict", CHART, "--set", "image.repository=a")
    release = Release(cluster, IMAGE)
    cluster.validate(release.text)

    labels, spec = release.pod["metadata"]["labels"], release.pod["spec"]
    service = release.objects["Service", "foresail"]
    budget = release.objects["PodDisruptionBudget", "foresail"]["spec"]
    assert service["metadata"]["labels"]["app.kubernetes.io/name"] == "foresail"
    assert service["spec"]["ports"] == [{"name": "http", "port": 9477, "targetPort": "http"}]
    assert release.container["ports"] == [{"name": "http", "containerPort": 9477}]
    assert selects(service["spec"]["selector"], labels)
    assert selects(budget["selector"]["matchLabels"], labels)
    assert release.stateful_set["spec"]["replicas"] - budget["maxUnavailable"] == 1
    spread = {it["topologyKey"]: it["labelSelector"]["matchLabels"] for it in spec["topologySpreadConstraints"]}
    assert selects(spread["kubernetes.io/hostname"], labels)
    assert release.container["resources"]["requests"].keys() == {"cpu", "memory"}
    assert release.container["image"] == f"registry.example/foresail:{run('--version').stdout.split()[-1]}"


def test_each_shard_has_its_own_pods_and_budget(cluster):
    text = cluster.helm("template", "foresail", CHART, "-n", NAMESPACE, "--set", "image.repository=a,shards=3")
    cluster.validate(text)
    objects = [it for it in yaml.safe_load_all(text) if it]
    pods = [it["spec"]["template"] for it in objects if it["kind"] == "StatefulSet"]
    flags = [pod["spec"]["containers"][0]["args"][-2:] for pod in pods]
    assert flags == [[f"--shard={index}", "--total-shards=3"] for index in range(3)]
    for kind in ("StatefulSet", "PodDisruptionBudget"):
        selectors = [it["spec"]["selector"]["matchLabels"] for it in objects if it["kind"] == kind]
        chosen = [[i for i, pod in enumerate(pods) if selects(one, pod["metadata"]["labels"])] for one in selectors]
        assert chosen == [[0], [1], [2]]


def test_the_network_policy_is_optional_and_admits_only_the_peers_named(cluster):
    def policy(**values):
        extra = {"extraPorts": [{"name": "https", "port": 443, "targetPort": 9478}]}
        release = Release(cluster, {**IMAGE, "service": extra, "networkPolicy": {"enabled": True, **values}})
        cluster.validate(release.text)
        spec = release.objects["NetworkPolicy", "foresail"]["spec"]
        assert selects(spec.pop("podSelector")["matchLabels"], release.pod["metadata"]["labels"])
        return spec

    assert ("NetworkPolicy", "foresail") not in Release(cluster, IMAGE).objects
    ports = [{"port": "http"}, {"port": 9478, "protocol": "TCP"}]
    assert policy() == {"policyTypes": ["Ingress"], "ingress": [{"from": [{"podSelector": {}}], "ports": ports}]}
    peers, egress = [{"namespaceSelector": {"matchLabels": {"team": "1"}}}], [{"ports": [{"port": 9090}]}]
    assert policy(**{"from": peers}, ports=[9478], egress=egress) == {
        "policyTypes": ["Ingress", "Egress"],
        "ingress": [{"from": peers, "ports": [{"port": 9478}]}],
        "egress": egress,
    }


def test_everything_on_is_valid(cluster):
    cluster.install_crds()
    cluster.validate(Release(cluster, everything()).text)
    cluster.validate((REPO / "rules/prometheus/prometheusrule.yml").read_text())


def test_the_guides_sidecars_are_valid(cluster):
    cluster.install_crds()
    guide = (REPO / "docs/recipes/stores.md").read_text()
    examples = re.findall(r"```yaml\n(.*?)```", guide.partition("## Sidecars")[2], re.DOTALL)
    assert len(examples) == 2
    for example in examples:
        release = Release(cluster, {**IMAGE, **yaml.safe_load(example)})
        cluster.validate(release.text)
        admit(cluster, release)


@pytest.mark.parametrize("name", ["scaler", "x" * 53])
def test_any_release_name_is_valid(cluster, name):
    cluster.validate(Release(cluster, IMAGE, name=name).text)


def test_the_pod_meets_the_restricted_standard_and_has_no_token(cluster):
    release = Release(cluster, {**everything(), "persistence": {"enabled": False}})
    admit(cluster, release)
    assert release.pod["spec"]["automountServiceAccountToken"] is False
    assert [it["securityContext"]["readOnlyRootFilesystem"] for it in release.pod["spec"]["containers"]] == [True, True]
    with pytest.raises(AssertionError, match="violates PodSecurity"):
        admit(cluster, Release(cluster, {**IMAGE, "podSecurityContext": {"runAsUser": 0}}))


def test_each_replica_claims_its_own_volume(cluster):
    release = Release(cluster, everything())
    [claim] = release.stateful_set["spec"]["volumeClaimTemplates"]
    assert release.stateful_set["spec"]["persistentVolumeClaimRetentionPolicy"]["whenScaled"] == "Retain"
    [mount] = (it for it in release.container["volumeMounts"] if it["name"] == claim["metadata"]["name"])
    assert f"--storage.path={mount['mountPath']}" in release.container["args"]
    assert mount["name"] not in {volume["name"] for volume in release.pod["spec"]["volumes"]}


def test_each_pod_is_scraped_once_and_keeps_its_labels(cluster):
    release = Release(cluster, everything())
    monitor = release.objects["ServiceMonitor", "foresail"]["spec"]
    [endpoint] = monitor["endpoints"]
    scraped = [
        name
        for (kind, name), it in release.objects.items()
        if kind == "Service" and selects(monitor["selector"]["matchLabels"], it["metadata"]["labels"])
        for port in it["spec"].get("ports", [])
        if port["name"] == endpoint["port"]
    ]
    assert scraped == ["foresail"]
    assert endpoint["honorLabels"] is True


def test_the_rules_and_dashboards_are_the_shipped_ones_also_once_packaged(cluster, tmp_path):
    cluster.helm("package", CHART, "--destination", tmp_path)
    rules = yaml.safe_load((REPO / "rules/prometheus/prometheusrule.yml").read_text())["spec"]
    dashboards = {f"foresail-{path.name}": json.loads(path.read_text()) for path in REPO.glob("dashboards/*.json")}
    assert len(dashboards) >= 3
    for chart in (CHART, next(tmp_path.glob("*.tgz"))):
        objects = Release(cluster, everything(), chart=chart).objects
        assert objects["PrometheusRule", "foresail"]["spec"] == rules
        rendered = objects["ConfigMap", "foresail-dashboards"]["data"]
        assert {name: json.loads(text) for name, text in rendered.items()} == dashboards


def test_the_default_rule_file_passes_check(cluster, tmp_path):
    arguments = Release(cluster, IMAGE).mount(tmp_path)
    checked = run("check", *(argument for argument in arguments if argument.startswith("--config.file")))
    assert checked.returncode == 0, checked.stderr


def test_users_text_stays_text(cluster, tmp_path):
    values = everything()
    files = Release(cluster, values).objects["ConfigMap", "foresail"]["data"]
    assert yaml.safe_load(files["foresail.yml"]) == values["config"]
    assert files["team-a.yml"] == TEAM_FILE

    own = tmp_path / "own.yml"
    own.write_text("# {{ kept }}\n" + yaml.safe_dump(values["config"]))
    release = Release(cluster, IMAGE, "--set-file", f"configFile={own}")
    assert release.objects["ConfigMap", "foresail"]["data"] == {"foresail.yml": own.read_text()}


def test_the_pods_arguments_start_the_binary_and_its_probes_pass(cluster, tmp_path):
    history = {f"queue_length{{app={json.dumps(AWKWARD_LABEL, ensure_ascii=False)}}}": gauge(lambda _: 65, 3600)}
    with Prometheus(tmp_path / "prometheus", history) as prometheus:
        release = Release(cluster, everything(prometheus.url))
        arguments = release.mount(tmp_path / "pod", secrets={"prometheus.auth": {"token": "generated"}})
        with Started(tmp_path / "foresail", arguments, "0.0.0.0:9477") as foresail:
            foresail.fetch(release.container["livenessProbe"]["httpGet"]["path"])
            wait_for(lambda: foresail.fetch(release.container["readinessProbe"]["httpGet"]["path"]), timeout=30)
            foresail.scrape_when(lambda scrape: scrape.value("foresail_desired_replicas") == 7)
            assert {rule["name"] for rule in foresail.forecasts()} == {AWKWARD_RULE["name"], "up"}


def test_a_config_change_changes_the_pod_and_nothing_else_does(cluster):
    def upgrade(**values):
        values = json.dumps({**IMAGE, **values})
        cluster.helm("upgrade", "--install", "live", CHART, "-n", NAMESPACE, "-f", "-", stdin=values)
        return cluster.get(f"/apis/apps/v1/namespaces/{NAMESPACE}/statefulsets/live-foresail")["spec"]["template"]

    first = upgrade()
    assert upgrade(replicas=3) == first
    assert upgrade(config={"prometheus": {"timeout": "10s"}}) != first
    assert upgrade(ruleFiles={"team-a.yml": TEAM_FILE}) != first
    assert upgrade() == first


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"image": {"repository": ""}}, "build deploy/Dockerfile"),
        ({"replicaCount": 3}, "replicaCount"),
        ({"networkPolicy": {"enabled": True, "from": []}}, "from"),
        ({"logLevel": "loud"}, "logLevel"),
        ({"config": {"group": []}}, "group"),
        ({"ruleFiles": {"foresail.yml": ""}}, "rename it"),
        ({"ruleFiles": {"teams/a.yml": ""}}, "teams/a.yml"),
        ({"serviceMonitor": {"endpoint": {"honorLabels": False}}}, "honorLabels"),
    ],
)
def test_bad_values_are_refused(cluster, values, message):
    with pytest.raises(AssertionError, match=f"(?s)Error.*{message}"):
        Release(cluster, {**IMAGE, **values})


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A root with Foresail installed in /usr/local."""
    root = tmp_path_factory.mktemp("root")
    install = ["cmake", "--install", BINARY.parent, "--prefix", "/usr/local"]
    subprocess.run(install, env={**os.environ, "DESTDIR": str(root)}, capture_output=True, check=True)
    return root


def test_an_installation_is_whole_and_leaves_etc_alone(installed):
    data = installed / "usr/local/share/foresail"
    assert [path.name for path in installed.iterdir()] == ["usr"]
    assert (installed / "usr/local/share/doc/foresail/docs/reference/rules.md").is_file()
    for linked in ("rules/prometheusrule.yml", "dashboards/workload.json"):
        assert (data / "deploy/helm/foresail/files" / linked).resolve(strict=True).is_relative_to(data)
    assert run("check", "--config.file", data / "deploy/foresail.yml").returncode == 0


def test_systemd_accepts_the_unit(installed):
    if not find_tool("systemd-analyze"):
        pytest.skip("systemd is not installed")
    (installed / "usr/local/bin/sh").touch(0o755)  # It checks that each program exists.
    verify = ["systemd-analyze", "verify", f"--root={installed}", "--recursive-errors=no", "foresail.service"]
    verified = subprocess.run(verify, capture_output=True, text=True, check=False)
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")


def test_the_units_commands_serve_and_reload_only_a_valid_file(tmp_path):
    unit = (REPO / "deploy/systemd/foresail.service").read_text().replace("\\\n", " ")
    unit = unit.replace("/etc/foresail", str(tmp_path)).replace("/var/lib", str(tmp_path))

    def commands(key):
        return [shlex.split(line.partition("=")[2]) for line in unit.splitlines() if line.startswith(f"{key}=")]

    def reload(foresail):
        environment = {"PATH": f"{BINARY.parent}:{os.defpath}", "MAINPID": str(foresail.process.pid)}
        return all(subprocess.run(it, env=environment, check=False).returncode == 0 for it in commands("ExecReload"))

    config_file = tmp_path / "foresail.yml"
    [[_, *arguments]] = commands("ExecStart")
    with Prometheus(tmp_path / "prometheus") as prometheus:
        config_file.write_text(yaml.safe_dump(rule_file(prometheus.url, {"name": "old", "expr": "up"})))
        with Started(tmp_path / "service", arguments, "${LISTEN_ADDRESS}") as foresail:
            config_file.write_text("groups: [")
            assert not reload(foresail)
            config_file.write_text(yaml.safe_dump(rule_file(prometheus.url, {"name": "new", "expr": "up"})))
            assert reload(foresail)
            scrape = foresail.scrape_when(lambda scrape: scrape.values("foresail_forecast_state", rule="new"))
            assert scrape.value("foresail_config_reload_failures_total") == 0
