"""The README and docs/start, followed as they are written. Only addresses and ports are changed.

Every code block and every command in prose must be tried here, or be in NOT_RUN. The cluster has no nodes, KEDA or
Prometheus Operator, so the test does their parts, each in a function named play_*.
"""

import json
import math
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml
from harness import REPO, Prometheus, Server, wait_for
from harness.chart import Manifests, Started
from harness.foresail import BINARY, Scrape, counter, gauge, run
from harness.generated_cluster import HOUR, Deployment, GeneratedCluster, steps, wave
from harness.kubernetes import Cluster, tool
from harness.manual import Reader, examples

README = REPO / "README.md"
START = sorted((REPO / "docs/start").glob("*.md"))
FORWARDED, IN_CLUSTER = "http://localhost:9090", "http://prometheus-operated.monitoring:9090"
IMAGE = f"registry.example/foresail:{yaml.safe_load((REPO / 'deploy/helm/foresail/Chart.yaml').read_text())['version']}"
HPA = "/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers/web"
SCALED_OBJECT = "/apis/keda.sh/v1alpha1/namespaces/shop/scaledobjects/web"
WEB = "/apis/apps/v1/namespaces/shop/deployments/web"
FORESAIL = "/apis/apps/v1/namespaces/monitoring/statefulsets/foresail"

# The commands that cannot run inside the suite: why, and what covers them instead.
NOT_RUN = {
    "scripts/test": "It is what runs this test.",
    "scripts/build": "It would rebuild the binary under the other tests. `scripts/check-packaging source` runs it.",
    "scripts/demo": "test_demo.py runs it.",
    "scripts/demo --audit-only": "test_demo.py runs it.",
    "sudo apt-get update": "It changes the host.",
    "sudo apt-get install --yes docker.io jq": "It changes the host.",
    "sudo docker login registry.example": "There is no registry.",
    f"sudo docker build --file deploy/Dockerfile --tag {IMAGE} .": (
        "There is no Docker engine. `scripts/check-packaging image` replays the Dockerfile."
    ),
    f"sudo docker push {IMAGE}": "There is no registry. The installed StatefulSet must name this image.",
    "kubectl -n monitoring port-forward service/prometheus-operated 9090": (
        "It needs a kubelet. Its two ends must be the addresses that the pages use."
    ),
    "kubectl -n monitoring port-forward service/foresail 9477": (
        "It needs a kubelet. The installed chart must have that Service and port."
    ),
}


def reader_of(pages, folder, path=()):
    """In a folder that stands for a built checkout."""
    reader = Reader(pages, folder, NOT_RUN.__contains__, path)
    (folder / "build").symlink_to(BINARY.parent)
    (folder / "deploy").symlink_to(REPO / "deploy")
    return reader


def port_forwards():
    """From each Service that is forwarded to its namespace and port."""
    found = re.findall(r"-n (\S+) port-forward service/(\S+) (\d+)", "\n".join(NOT_RUN))
    return {service: (namespace, int(port)) for namespace, service, port in found}


def shop(has_shadow=False):
    web = Deployment("web", steps(1.2, 4.5), request=1, percent=70, startup=240, has_latency=True)
    if has_shadow:
        web.recommended = lambda t: math.ceil(max(web.demand(t - 300), web.demand(t + 360)) / 0.95)
    wiki = Deployment("wiki", wave(1.1, 0.9, 12), least=6, most=6, has_hpa=False)
    return GeneratedCluster([web, wiki], hours=40)


def values(prometheus, query):
    return [float(row["value"][1]) for row in prometheus.query(query)]


def test_the_commands_that_are_not_run_are_in_the_manual_and_name_what_exists():
    written = {command for page in [README, *START] for it in examples(page) for command in it.commands()}
    assert NOT_RUN.keys() <= written
    for program, *arguments in map(shlex.split, NOT_RUN):
        if program.startswith("scripts/"):
            usage = subprocess.run([REPO / program, "--help"], capture_output=True, text=True, check=True).stdout
            assert all(argument in usage for argument in arguments)
        if "--file" in arguments:
            assert (REPO / arguments[arguments.index("--file") + 1]).is_file()
    namespace, port = port_forwards()["prometheus-operated"]
    assert (f"http://localhost:{port}", f"http://prometheus-operated.{namespace}:{port}") == (FORWARDED, IN_CLUSTER)


@pytest.mark.parametrize(
    "added",
    ["```sh\nforesail --help\n```", "- A list:\n  ```yaml\n  a: 1\n  ```", "Run `kubectl get\npods`.", "```\nls\n```"],
)
def test_an_example_that_nothing_tries_fails(tmp_path, added):
    (tmp_path / "page.md").write_text(f"```sh\necho tried\nscripts/test\n```\n\n{added}\n")
    reader = reader_of([tmp_path / "page.md"], tmp_path)
    assert reader.run("page", "echo") == "tried\n"
    with pytest.raises(pytest.fail.Exception, match="no test tries"):
        reader.expect_all_tried()


def test_the_readme(tmp_path):
    reader = reader_of([README], tmp_path)
    load = wave(200, 100, 24)
    web = 'namespace="shop",deployment="web"'
    history = shop().history
    history[f"http_requests_total{{{web}}}"] = counter(load, 40 * HOUR, step=30, future=600)
    for bound in ("0.1", "0.5", "+Inf"):
        history[f'http_request_duration_seconds_bucket{{{web},le="{bound}"}}'] = history[
            f"http_requests_total{{{web}}}"
        ]
    rows = (f"{at},{value:.1f}\n" for at, value in gauge(load, 72 * HOUR, step=60, future=0))
    (tmp_path / "requests.csv").write_text("time,requests\n" + "".join(rows))

    with Prometheus(tmp_path / "prometheus", history) as prometheus:
        reader.addresses = {FORWARDED: prometheus.url}
        assert re.search(r"^shop/wiki +saves", reader.run("README", "foresail audit"), re.MULTILINE)
        assert "HPA" in reader.run("README", "foresail replay")
        for report in ("audit", "replay", "backtest"):
            assert "</html>" in (tmp_path / f"{report}.html").read_text()

        reader.save("README", "groups:", "foresail.yml")
        *checks, serve = reader.commands("README", "foresail serve")
        assert re.search(r"^requests .* 1 +ok$", "".join(map(reader.type, checks)), re.MULTILINE)
        assert "127.0.0.1:9477" in run("serve", "--help").stdout
        foresail = Server(tmp_path / "served")
        with reader.meanwhile(f"{serve} --web.listen-address {foresail.address}"):

            def count():
                return Scrape(foresail.fetch("/metrics").decode()).value("foresail_desired_replicas", deployment="web")

            assert 2 <= wait_for(count, timeout=60, interval=0.2) <= 50
            assert b"</html>" in foresail.fetch("/")
    reader.expect_all_tried()


def test_from_an_empty_machine_to_a_handover_and_back(tmp_path):
    """One test, because each page goes on from what the one before has left."""
    reader = reader_of(START, tmp_path / "checkout", path=[Path(tool("kubectl")).parent])
    generated = shop()
    # Prometheus scrapes only after its last block, so the samples of the next minutes go to its head.
    past, live = (
        {
            series: [it for it in samples if (it[0] < generated.now) == is_past]
            for series, samples in generated.history.items()
        }
        for is_past in (True, False)
    )
    with (
        Cluster(tmp_path / "cluster", controllers=True, collector=True) as cluster,
        Prometheus(tmp_path / "prometheus", past) as prometheus,
    ):
        prometheus.write({series: samples for series, samples in live.items() if samples})
        furnish(cluster, generated)
        reader.environment["KUBECONFIG"] = str(cluster.kubeconfig)
        # Two names for one server, so that it shows which of them a file has.
        reader.addresses = {FORWARDED: f"http://localhost:{prometheus.port}", IN_CLUSTER: prometheus.url}

        follow_install(reader)
        follow_audit(reader)
        follow_shadow_from_an_hpa(reader, prometheus)
        release = follow_shadow_to_the_chart(reader, cluster, prometheus)
        with play_kubelet(release, tmp_path / "pod") as foresail:
            play_prometheus_operator(release, prometheus, foresail)
            follow_shadow_checks(reader, prometheus, foresail)
            old_hpa = follow_hand_over(reader, cluster, prometheus)
            follow_survival_check(reader, cluster, prometheus, foresail)
        follow_pause(reader, cluster)
        follow_roll_back(reader, cluster, old_hpa)
        follow_adapter(reader, cluster, old_hpa)
        follow_replicas_field(reader, cluster)
        follow_scorecard(reader, tmp_path / "later")

        reader.run("shadow", "helm uninstall")
        assert "foresail" not in cluster.kubectl("-n", "monitoring", "get", "statefulsets,services,servicemonitors")
    reader.expect_all_tried()


def furnish(cluster, generated):
    """The reader's cluster: the generated workloads, and what kube-prometheus-stack has that the pages look for."""
    cluster.install_crds()
    cluster.create_namespaces("shop", "monitoring")
    cluster.kubectl("-n", "monitoring", "create", "service", "clusterip", "prometheus-operated", "--tcp=9090")
    monitor = {
        "apiVersion": "monitoring.coreos.com/v1",
        "kind": "ServiceMonitor",
        "metadata": {"name": "kubelet", "namespace": "monitoring", "labels": {"release": "kube-prometheus-stack"}},
        "spec": {"selector": {}, "endpoints": []},
    }
    web = cluster.kubectl(
        "-n", "shop", "create", "deploy", "web", "--image=web", "--replicas=3", "--dry-run=client", "-oyaml"
    )
    cluster.apply(yaml.safe_dump_all([monitor, yaml.safe_load(web), *generated.hpas()["items"]]))


def follow_install(reader):
    reader.run("install", "cmake --install")
    assert reader.type("command -v foresail").startswith(reader.environment["DESTDIR"])
    assert reader.run("install", "--version") == reader.text("install", "foresail", "text")


def follow_audit(reader):
    assert re.search(r"^monitoring +prometheus-operated .*9090", reader.run("audit", "get services"))
    reader.run("audit", "hpa,scaledobjects")
    assert len(yaml.safe_load((reader.folder / "hpas.yml").read_text())["items"]) == 1
    reader.sees("audit", "Verdict", reader.run("audit", "--report audit.html"))
    assert "shop" in (reader.folder / "audit.html").read_text()


def rules_of(reader):
    return yaml.safe_load((reader.folder / "rollout/foresail.yml").read_text())


def follow_shadow_from_an_hpa(reader, prometheus):
    """The other way to a rule file, as far as it differs. What follows then goes on from the audit's."""
    reader.run("shadow", "generate rule")
    assert rules_of(reader)["prometheus"]["url"] == prometheus.url
    assert re.search(r"^shop-web-cpu .* 1 +ok$", reader.run("shadow", "foresail check"), re.MULTILINE)
    reader.run("hand-over", "generate keda")
    assert reader.type("kubectl apply --dry-run=server -f scaledobject.yml").startswith("scaledobject.keda.sh/web ")
    reader.type("rm -r rollout scaledobject.yml")


def follow_shadow_to_the_chart(reader, cluster, prometheus):
    reader.run("audit", "--output rollout")
    assert sorted(it.name for it in reader.folder.glob("rollout/*")) == [
        "foresail.yml",
        "scaledobjects.yml",
        "values.yml",
    ]
    assert rules_of(reader)["prometheus"]["url"] == prometheus.url
    reader.sees("shadow", "RESULT", reader.run("shadow", "foresail check"))

    label = reader.run("shadow", "get servicemonitors").split()[-1]
    reader.save("shadow", "serviceMonitor:", "my-values.yml")
    *install, wait = reader.commands("shadow", "helm upgrade")
    for command in install:
        reader.type(command)
    with reader.meanwhile(wait) as waiting:
        ready = {"observedGeneration": 1, "replicas": 2, "readyReplicas": 2, "updatedReplicas": 2}
        cluster.patch(f"{FORESAIL}/status", {"status": ready})
        assert waiting.wait(timeout=30) == 0
    assert IMAGE in reader.run("shadow", "describe statefulset")

    release = Manifests(cluster.helm("get", "manifest", "foresail", "-n", "monitoring"))
    assert release.container["image"] == IMAGE
    for kind in ("ServiceMonitor", "PrometheusRule"):
        assert release.objects[kind, "foresail"]["metadata"]["labels"]["release"] == label
    service = release.objects["Service", "foresail"]
    assert port_forwards()["foresail"] == (service["metadata"]["namespace"], service["spec"]["ports"][0]["port"])

    reader.run("shadow", "generate prometheus")
    reader.type("promtool check config foresail-scrape.yml")
    [job] = yaml.safe_load((reader.folder / "foresail-scrape.yml").read_text())["scrape_configs"]
    assert ("Service", job["dns_sd_configs"][0]["names"][0].removesuffix(".monitoring.svc")) in release.objects
    return release


def play_kubelet(release, folder):
    return Started(folder, release.mount(folder), "0.0.0.0:9477")


def play_prometheus_operator(release, prometheus, foresail):
    monitor = release.objects["ServiceMonitor", "foresail"]["spec"]
    job = {
        "job_name": release.objects["Service", "foresail"]["metadata"]["labels"][monitor["jobLabel"]],
        "honor_labels": monitor["endpoints"][0]["honorLabels"],
        "static_configs": [{"targets": [foresail.address], "labels": {"namespace": "monitoring"}}],
    }
    prometheus.reload({"scrape_configs": [job]})


def follow_shadow_checks(reader, prometheus, foresail):
    def for_both_workloads(words):
        query = reader.text("shadow", words, "promql")
        return wait_for(lambda: len(found := values(prometheus, query)) == 2 and found, timeout=90, interval=0.2)

    assert min(for_both_workloads("max by")) >= 2
    assert values(prometheus, reader.text("shadow", "up{", "promql")) == [1]
    assert b"wiki" in foresail.fetch("/")
    assert all("because" in series["explanation"] for rule in foresail.forecasts() for series in rule["series"])
    assert all(ratio > 0 for ratio in for_both_workloads("naive_error"))
    assert all(0.5 < ratio <= 1 for ratio in for_both_workloads("coverage_ratio"))
    assert all(abs(change) < 40 for change in for_both_workloads("- foresail_current_replicas"))
    assert all(ratio > 0 for ratio in for_both_workloads("[7d]"))


def play_keda(cluster):
    """Adopts the HPA that the ScaledObject names, and rewrites it."""
    scaled = cluster.get(SCALED_OBJECT)
    config = scaled["spec"]["advanced"]["horizontalPodAutoscalerConfig"]
    assert scaled["metadata"]["annotations"]["scaledobject.keda.sh/transfer-hpa-ownership"] == "true"
    assert config["name"] == "web"
    owner = {"apiVersion": "keda.sh/v1alpha1", "kind": "ScaledObject", "name": "web", "blockOwnerDeletion": True}
    owners = [owner | {"uid": scaled["metadata"]["uid"]}]
    cluster.patch(HPA, {"metadata": {"ownerReferences": owners}, "spec": {"behavior": config["behavior"]}})


def follow_hand_over(reader, cluster, prometheus):
    old_hpa = cluster.get(HPA)["spec"]
    assert reader.run("hand-over", "get apiservice") == ""
    reader.run("hand-over", "> old-hpa.yml")
    assert "Deployment/web" in reader.run("hand-over", "kubectl -n shop get hpa")

    for way in ("generate keda", "rollout/scaledobjects.yml"):
        reader.run("hand-over", way)
        reader.run("hand-over", "apply -f scaledobject.yml")
        assert cluster.kubectl("get", "scaledobjects", "--all-namespaces", "-o=name") == "scaledobject.keda.sh/web\n"
        assert cluster.get(SCALED_OBJECT)["spec"]["triggers"][0]["metadata"]["serverAddress"] == prometheus.url
        assert cluster.get(SCALED_OBJECT)["spec"]["triggers"][1]["metadata"]["value"] == "99"
        first_part = reader.run("hand-over", "triggers[0]")
        assert "foresail_desired_replicas" in first_part and "kube_" not in first_part
        assert values(prometheus, first_part)[0] >= 2
    assert cluster.get(HPA)["spec"] == old_hpa

    play_keda(cluster)
    assert {"READY", "FALLBACK"} <= set(reader.run("hand-over", "kubectl -n shop get scaledobject web").split())
    assert reader.run("hand-over", "scaleUp.tolerance") == "0"
    return old_hpa


def follow_survival_check(reader, cluster, prometheus, foresail):
    reader.run("hand-over", "--replicas=0")
    assert cluster.get(FORESAIL)["spec"]["replicas"] == 0
    foresail.stop()
    first_part = reader.run("hand-over", "triggers[0]")
    wait_for(lambda: not values(prometheus, first_part), timeout=30, interval=0.2)
    [count] = values(prometheus, cluster.get(SCALED_OBJECT)["spec"]["triggers"][0]["metadata"]["query"])
    assert count >= values(prometheus, 'kube_deployment_spec_replicas{deployment="web"}')[0]
    assert "0/3" in reader.run("hand-over", "get deployment web")
    reader.run("hand-over", "--replicas=2")
    assert cluster.get(FORESAIL)["spec"]["replicas"] == 2
    reader.type(reader.commands("shadow", "helm upgrade")[0])  # Scaling by hand must not stop the next upgrade.


def follow_pause(reader, cluster):
    def pauses():
        return [key for key in cluster.get(SCALED_OBJECT)["metadata"]["annotations"] if "/paused" in key]

    reader.run("hand-over", "paused=true")
    assert len(pauses()) == 1
    table = re.findall(r"\| `(autoscaling.keda.sh/\S+=\S+)` \|", (REPO / "docs/start/hand-over.md").read_text())
    cluster.kubectl("-n", "shop", "annotate", "--overwrite", "scaledobject", "web", *table)
    assert len(pauses()) == 3
    reader.run("hand-over", "paused-replicas-")
    assert pauses() == []


def follow_roll_back(reader, cluster, old_hpa):
    """With the workload at 0 and KEDA's operator down, so that both remedies are needed."""
    cluster.patch(WEB, {"spec": {"replicas": 0}})
    cluster.patch(SCALED_OBJECT, {"metadata": {"finalizers": ["finalizer.keda.sh"]}})
    delete, *restore = reader.commands("hand-over", "--cascade=foreground")
    with reader.meanwhile(delete) as deleting:
        wait_for(lambda: "deletionTimestamp" in cluster.get(SCALED_OBJECT)["metadata"], timeout=30)
        # The garbage collector looks for new kinds every 30 seconds, and an edit must not cross its own.
        wait_for(lambda: cluster.get(SCALED_OBJECT)["metadata"]["finalizers"] == ["finalizer.keda.sh"], 90, 0.2)
        assert deleting.poll() is None
        reader.run("hand-over", "edit scaledobject", KUBE_EDITOR="sed -i /finalizer.keda.sh/d")
        assert deleting.wait(timeout=30) == 0
    assert "Deployment/web" in "".join(map(reader.type, restore))
    assert cluster.get(HPA)["spec"] == old_hpa
    reader.run("hand-over", "--replicas=1")
    wait_for(lambda: cluster.get(WEB)["spec"]["replicas"] == old_hpa["minReplicas"], timeout=30)


def follow_adapter(reader, cluster, old_hpa):
    reader.run("hand-over", "--format adapter-values")
    described = reader.run("hand-over", "apply -f hpa.yml")
    external, backstop = cluster.get(HPA)["spec"]["metrics"]
    assert (external["type"], backstop["type"]) == ("External", "Resource")
    name = external["external"]["metric"]["name"]
    rules = yaml.safe_load((reader.folder / "adapter-values.yml").read_text())["rules"]["external"]
    assert name in described and name in [rule["name"]["as"] for rule in rules]

    reader.run("hand-over", "delete hpa web")
    for command in reader.commands("hand-over", "--cascade=foreground")[1:]:
        reader.type(command)
    assert cluster.get(HPA)["spec"] == old_hpa


def follow_replicas_field(reader, cluster):
    def last_applied():
        return json.loads(
            cluster.get(WEB)["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"]
        )

    cluster.patch(WEB, {"spec": {"replicas": 9}})
    reader.run("hand-over", "edit-last-applied", KUBE_EDITOR="sed -i /replicas:/d")
    assert "replicas" not in last_applied()["spec"]
    cluster.apply(json.dumps(last_applied()))
    assert cluster.get(WEB)["spec"]["replicas"] == 9

    # There is no Argo CD here, nor its schema. The fragment must at least point at that field.
    [ignored] = yaml.safe_load(reader.text("hand-over", "ignoreDifferences", "yaml"))["spec"]["ignoreDifferences"]
    assert f"/apis/{ignored['group']}/v1/namespaces/shop/{ignored['kind'].lower()}s/{ignored['name']}" == WEB
    assert ignored["jsonPointers"] == ["/spec/replicas"]


def follow_scorecard(reader, folder):
    """The days in shadow are generated too."""
    with Prometheus(folder, shop(has_shadow=True).history) as later:
        reader.addresses[FORWARDED] = later.url
        reader.sees("shadow", "In shadow", reader.run("shadow", "scorecard.html"))
    assert "In shadow" in (reader.folder / "scorecard.html").read_text()
