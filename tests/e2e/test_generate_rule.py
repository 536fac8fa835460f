"""`foresail generate rule --from-hpa`: the rule asks for what the HPA would, on a real Prometheus."""

import subprocess
import time

import pytest
import yaml
from harness import REPO, Prometheus
from harness.foresail import BINARY, Foresail, run
from harness.kubernetes import Cluster

MIB = 2**20


def hpa(*metrics, version="v2", kind="Deployment", name="web", **spec):
    target = {"apiVersion": "apps/v1", "kind": kind, "name": name}
    return {
        "apiVersion": f"autoscaling/{version}",
        "kind": "HorizontalPodAutoscaler",
        "metadata": {"name": name, "namespace": "shop"},
        "spec": {"scaleTargetRef": target, "maxReplicas": 90, **({"metrics": [*metrics]} if metrics else {}), **spec},
    }


def metric(kind, goal, **source):
    [key] = goal
    kinds = {"averageUtilization": "Utilization", "averageValue": "AverageValue", "value": "Value"}
    return {"type": kind, kind[0].lower() + kind[1:]: {**source, "target": {"type": kinds[key], **goal}}}


def cpu(**goal):
    return metric("Resource", goal, name="cpu")


def trigger(kind, **settings):
    return {"type": kind, "metadata": settings}


def scaled_object(*triggers, **spec):
    return {
        "apiVersion": "keda.sh/v1alpha1",
        "kind": "ScaledObject",
        "metadata": {"name": "web-scaler", "namespace": "shop"},
        "spec": {"scaleTargetRef": {"name": "web"}, "triggers": [*triggers], **spec},
    }


@pytest.fixture
def convert(tmp_path):
    def command(*documents, flags=(), code=0):
        (tmp_path / "hpa.yml").write_text(yaml.safe_dump_all(documents))
        done = run("generate", "rule", "--from-hpa", tmp_path / "hpa.yml", "--warm-up=5m", *flags)
        assert done.returncode == code, done.stderr
        if code == 0:
            done.file = tmp_path / "converted.yml"
            done.file.write_text(done.stdout)
            assert run("check", "--config.file", done.file).returncode == 0
            done.config = yaml.safe_load(done.stdout)
            done.rules = done.config["groups"][0]["rules"]
        return done

    return command


def cluster_metrics():
    """Deployment web has two warm pods, and a new one that burns three times their CPU but counts as one of them."""
    now = int(time.time())
    history = {}

    def add(series, level=0, rate=0, age=900):
        history[series] = [(now - age + t, level + rate * t) for t in range(0, age + 121, 15)]

    pods = [
        ("web-a", "ReplicaSet", "web-7d9f", 900, 1),
        ("web-b", "ReplicaSet", "web-7d9f", 900, 1),
        ("web-c", "ReplicaSet", "web-5c6b", 75, 3),
        ("web-api-a", "ReplicaSet", "web-api-7d9f", 900, 50),
        ("db-0", "StatefulSet", "db", 900, 7),
    ]
    for name, kind, owner, age, burn in pods:
        pod = f'namespace="shop",pod="{name}"'
        add(f'kube_pod_owner{{{pod},owner_kind="{kind}",owner_name="{owner}"}}', 1, age=age)
        add(f'kube_pod_status_ready{{{pod},condition="true"}}', 1, age=age)
        add(f'container_cpu_usage_seconds_total{{{pod},id="whole pod"}}', rate=0.5 * burn, age=age)
        add(f"http_requests_total{{{pod}}}", rate=0 if age < 900 else 30, age=age)
        add(f"open_sessions{{{pod}}}", 7, age=age)
        for container, cores, request in (("app", 0.42, 0.15), ("proxy", 0.08, 0.05)):
            labels = f'{pod},container="{container}"'
            for path in ("cadvisor", "resource"):
                add(f'container_cpu_usage_seconds_total{{{labels},path="{path}"}}', rate=cores * burn, age=age)
            add(f"container_memory_working_set_bytes{{{labels}}}", 100 * MIB, age=age)
            add(f'kube_pod_container_resource_requests{{{labels},resource="cpu"}}', request, age=age)
            add(f'kube_pod_container_resource_requests{{{labels},resource="memory"}}', 50 * MIB, age=age)
    add('ingress_hits{namespace="shop",ingress="front"}', 12_000)
    add('ingress_hits{namespace="shop",ingress="back"}', 99_000)
    for queue, length in (("a.b", 100), ("c", 110), ("axb", 900)):
        add(f'queue_length{{vhost="main",queue="{queue}"}}', length)
    add('proxy_requests{namespace="proxy",exported_namespace="shop",host="front"}', 5e7, rate=40)
    add('proxy_requests{namespace="proxy",exported_namespace="blog",host="front"}', 5e7, rate=900)
    add('rabbitmq_queue_messages{namespace="mq",queue="jobs"}', 20)
    add('kube_deployment_spec_replicas{namespace="shop",deployment="web"}', 3)
    add('kube_statefulset_replicas{namespace="shop",statefulset="db"}', 1)
    return history


def test_each_kind_of_metric_asks_for_what_the_hpa_would_without_start_up_cpu(tmp_path, convert):
    queues = {
        "matchLabels": {"vhost": "main"},
        "matchExpressions": [{"key": "queue", "operator": "In", "values": ["a.b", "c"]}],
    }
    front = {"kind": "Ingress", "name": "front"}
    cases = [
        (cpu(averageUtilization=50), 15),  # 1.5 cores over half of 200m.
        (cpu(averageValue="250m"), 6),
        (metric("ContainerResource", {"averageUtilization": 80}, name="cpu", container="app"), 11),
        (metric("Resource", {"averageUtilization": 75}, name="memory"), 8),
        (metric("Resource", {"averageValue": "120Mi"}, name="memory"), 5),
        (metric("Pods", {"averageValue": 10}, metric={"name": "http_requests_per_second"}), 6),
        (metric("Pods", {"averageValue": "2"}, metric={"name": "open-sessions"}), 11),
        (metric("Object", {"averageValue": "1k"}, metric={"name": "ingress_hits"}, describedObject=front), 12),
        (metric("External", {"averageValue": "1.5e1"}, metric={"name": "queue_length", "selector": queues}), 14),
    ]
    database = hpa(version="v1", kind="StatefulSet", name="db")  # 3.5 cores over 80% of 200m.
    due = [count for _, count in cases] + [22]
    with Prometheus(tmp_path / "prometheus", cluster_metrics()) as prometheus:
        done = convert(hpa(*(one for one, _ in cases)), database, flags=["--prometheus.url", prometheus.url])
        assert reactive_replicas(tmp_path, done) == due

        prometheus.kill()
        keda = run("generate", "keda", "--config.file", done.file)
        db, web = (one["spec"] for one in yaml.safe_load_all(keda.stdout))
        assert [db["scaleTargetRef"], web["scaleTargetRef"]] == [
            one["spec"]["scaleTargetRef"] for one in (database, hpa())
        ]
        prometheus.start()
        fallbacks = [trigger["metadata"]["query"] for trigger in web["triggers"][:-1] + db["triggers"][:-1]]
        assert [int(prometheus.query(query)[0]["value"][1]) for query in fallbacks] == due


def reactive_replicas(folder, done):
    with Foresail(folder / "foresail", done.config) as foresail:
        scrape = foresail.scrape_when(lambda s: len(s.values("foresail_reactive_replicas")) == len(done.rules))
    return [scrape.value("foresail_reactive_replicas", rule=rule["name"]) for rule in done.rules]


def test_a_metric_is_looked_up_and_one_that_is_not_there_is_left_out(tmp_path, convert):
    def named(kind, name, target, **labels):
        return metric(kind, {"averageValue": target}, metric={"name": name, "selector": {"matchLabels": labels}})

    metrics = [
        named("External", "proxy_requests", 8, host="front"),  # A counter, though not named like one.
        named("Pods", "http_requests", 10),
        named("Pods", "prometheus.googleapis.com|open_sessions|gauge", 3),
        named("External", "no_such_metric", 1),
    ]
    with Prometheus(tmp_path / "prometheus", cluster_metrics()) as prometheus:
        done = convert(hpa(*metrics), flags=["--prometheus.url", prometheus.url])
        assert reactive_replicas(tmp_path, done) == [5, 6, 7]
    [warning] = done.stderr.splitlines()
    assert '"no_such_metric" is left out: Prometheus has no recent series' in warning
    guessed = convert(hpa(*metrics), flags=["--prometheus.url", prometheus.url])
    assert len(guessed.rules) == len(metrics)
    assert "nothing more is looked up" in guessed.stderr


def test_a_request_of_the_whole_pod_comes_before_those_of_its_containers(tmp_path, convert):
    manifest = {"kind": "Deployment", "metadata": {"name": "web", "namespace": "shop"}}
    manifest["spec"] = {"template": {"spec": {"resources": {"requests": {"cpu": "500m"}}}}}
    assert convert(hpa(cpu(averageUtilization=50)), manifest).rules[0]["scale"]["target"] == 0.25

    history = cluster_metrics()
    for pod in ("web-a", "web-b"):
        labels = f'namespace="shop",pod="{pod}"'
        samples = history[f'kube_pod_status_ready{{{labels},condition="true"}}']
        history[f'kube_pod_resource_request{{{labels},resource="cpu"}}'] = [(at, 0.5) for at, _ in samples]
    with Prometheus(tmp_path / "prometheus", history) as prometheus:
        done = convert(hpa(cpu(averageUtilization=50)), flags=["--prometheus.url", prometheus.url])
        assert reactive_replicas(tmp_path, done) == [6]


def test_rabbitmq_gives_its_arrivals_and_the_pace_of_a_consumer(tmp_path, convert):
    times = range(int(time.time()) - 3600, int(time.time()) + 120, 15)
    history = {
        'rabbitmq_queue_messages{queue="jobs"}': [(at, 10) for at in times],
        'rabbitmq_queue_messages_published_total{queue="jobs"}': [(at, 12 * at) for at in times],
        'kube_deployment_status_replicas_ready{namespace="shop",deployment="web"}': [(at, 3) for at in times],
    }
    jobs = trigger("rabbitmq", queueName="jobs", mode="QueueLength", value="19")
    with Prometheus(tmp_path / "prometheus", history) as prometheus:
        [rule] = convert(scaled_object(jobs), flags=["--prometheus.url", prometheus.url]).rules
    assert rule["expr"] == 'sum(rate(rabbitmq_queue_messages_published_total{queue="jobs"}[1m]))'
    assert rule["scale"]["slo"].items() >= {"service_time": "250ms", "latency": "5s"}.items()


def test_a_scaled_object_keeps_its_query_its_schedule_and_its_name(convert):
    query = 'sum(rate(http_requests_total{job="web"}[2m]))'
    today = scaled_object(
        trigger("prometheus", query=query + "\n", threshold="25", serverAddress="http://thanos:9090"),
        trigger("cron", timezone="Asia/Tokyo", start="30 8 * * 1-2", end="0 18 * * *", desiredReplicas="12"),
        minReplicaCount=2,
    )
    its_hpa = hpa(metric("External", {"averageValue": 25}, metric={"name": "s0-prometheus"}))
    done = convert(its_hpa, today)
    [rule] = done.rules
    assert (done.stderr, done.config["prometheus"]["url"], rule["expr"]) == ("", "http://thanos:9090", query)
    assert rule["scale"].items() >= {"target": 25, "min": 2, "max": 100}.items()
    event = {"days": ["mon", "tue"], "at": "08:30", "for": "9h30m", "timezone": "Asia/Tokyo", "min": 12}
    assert rule["scale"]["events"] == [event]
    replacement = yaml.safe_load(run("generate", "keda", "--config.file", done.file, "--offline").stdout)
    assert replacement["metadata"]["name"] == "web-scaler"


def test_a_rollout_is_scaled_as_a_rollout(tmp_path, convert):
    rollout = hpa(cpu(averageUtilization=50))
    rollout["spec"]["scaleTargetRef"] |= {"apiVersion": "argoproj.io/v1alpha1", "kind": "Rollout"}
    with Prometheus(tmp_path / "prometheus", cluster_metrics()) as prometheus:
        done = convert(rollout, flags=["--prometheus.url", prometheus.url])
        assert reactive_replicas(tmp_path, done) == [15]
    generated = yaml.safe_load(run("generate", "keda", "--config.file", done.file, "--offline").stdout)
    assert generated["spec"]["scaleTargetRef"] == rollout["spec"]["scaleTargetRef"]


@pytest.mark.parametrize(("goal", "backstops"), [({"averageUtilization": 200}, ["250"]), ({"averageValue": 2}, [])])
def test_one_rule_brings_its_workloads_others_and_no_backstop_that_overrides_them(convert, goal, backstops):
    done = convert(hpa(cpu(**goal), metric("Resource", {"averageValue": "1Gi"}, name="memory")), hpa(name="cart"))
    keda = run("generate", "keda", "--config.file", done.file, "--offline", "--rule", "shop-web-memory")
    triggers = yaml.safe_load(keda.stdout)["spec"]["triggers"]
    assert {one["name"] for one in triggers[:2]} == {"shop-web-cpu", "shop-web-memory"}
    assert [one["metadata"]["value"] for one in triggers[2:]] == backstops


def test_a_list_of_topics_matches_each(convert):
    [rule] = convert(scaled_object(trigger("apache-kafka", consumerGroup="web", topic="orders, refunds"))).rules
    assert 'topic=~"orders|refunds"' in rule["expr"]


def test_one_bad_object_does_not_stop_the_others(convert):
    done = convert(hpa(name="cart", minReplicas=91), hpa())
    assert [rule["name"] for rule in done.rules] == ["shop-web-cpu"]
    assert "from 0 to 90 (this object is left out)" in done.stderr


def test_it_reads_what_kubectl_prints(tmp_path, convert):
    memory = metric("Resource", {"averageValue": "1Gi"}, name="memory")
    today = hpa(
        cpu(averageUtilization=60), memory, minReplicas=4, behavior={"scaleDown": {"stabilizationWindowSeconds": 600}}
    )
    written = convert(today)
    assert written.rules[0]["scale"].items() >= {"min": 4, "max": 90, "hold": "10m"}.items()
    with Cluster(tmp_path / "cluster") as cluster:
        cluster.create_namespaces("shop")
        cluster.apply(yaml.safe_dump(today))
        printed = [
            cluster.kubectl("get", "hpa", "-A", "-o", "yaml", "--show-managed-fields"),
            cluster.kubectl("get", "hpa", "-n", "shop", "web", "-o", "json"),
            cluster.kubectl("get", "--raw", "/apis/autoscaling/v2/horizontalpodautoscalers"),
            cluster.kubectl("get", "horizontalpodautoscalers.v1.autoscaling", "-A", "-o", "yaml"),
        ]
    for text in printed:
        command = [BINARY, "generate", "rule", "--from-hpa", "-", "--warm-up=5m"]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        assert (done.stdout, done.stderr) == (written.stdout, "")


def test_both_versions_give_one_rule_and_other_objects_are_passed_over(convert):
    workload = yaml.safe_load_all((REPO / "deploy" / "examples" / "php-apache" / "workload.yml").read_text())
    old = convert(*workload, hpa(version="v1", targetCPUUtilizationPercentage=50))
    assert old.stdout == convert(hpa(cpu(averageUtilization=50))).stdout
    assert convert(hpa()).stdout == convert(hpa(cpu(averageUtilization=80))).stdout


def test_an_hpa_with_another_name_than_its_workload_is_replaced_or_adopted(convert):
    odd = hpa(kind="StatefulSet", name="db") | {"metadata": {"name": "db-hpa", "namespace": "shop"}}
    done = convert(odd, hpa())
    flags = ["--config.file", done.file, "--offline"]
    _, *hpas = yaml.safe_load_all(run("generate", "hpa", *flags).stdout)
    assert [one["metadata"]["name"] for one in hpas] == ["db-hpa", "web"]
    specs = [one["spec"] for one in yaml.safe_load_all(run("generate", "keda", "--adopt-hpa", *flags).stdout)]
    assert [spec["advanced"]["horizontalPodAutoscalerConfig"]["name"] for spec in specs] == ["db-hpa", "web"]


def test_a_handover_in_the_guides_order_outlives_the_next_helm_upgrade(tmp_path, convert):
    chart = tmp_path / "chart"
    (chart / "templates").mkdir(parents=True)
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: shop, version: 1.0.0}")
    kept = hpa()
    kept["metadata"]["annotations"] = {"helm.sh/resource-policy": "keep"}
    with Cluster(tmp_path / "cluster") as cluster:

        def deploy(*hpas):
            (chart / "templates" / "hpas.yaml").write_text(yaml.safe_dump_all(hpas))
            cluster.helm("upgrade", "--install", "shop", chart, "-n", "shop")

        cluster.create_namespaces("shop")
        deploy(kept, hpa(name="not-kept"))
        deploy()
        cluster.apply(run("generate", "hpa", "--config.file", convert(kept).file).stdout)
        deploy()
        [left] = cluster.get("/apis/autoscaling/v2/namespaces/shop/horizontalpodautoscalers")["items"]
    assert (left["metadata"]["name"], left["spec"]["metrics"][0]["type"]) == ("web", "External")


LATENCY = metric("External", {"value": "200m"}, metric={"name": "latency"})


@pytest.mark.parametrize(
    ("document", "code", "message"),
    [
        (hpa(LATENCY, cpu(averageUtilization=50)), 0, '"latency" is left out'),
        (hpa(behavior={"scaleDown": {"selectPolicy": "Disabled"}}), 0, "no scaleDown.selectPolicy"),
        (hpa(behavior={"scaleUp": {"stabilizationWindowSeconds": 60}}), 0, "no scaleUp.stabilizationWindowSeconds"),
        (scaled_object(trigger("cpu", value="50"), cooldownPeriod=900), 0, "cooldownPeriod is left out"),
        (hpa(LATENCY), 2, "type Value is no load per replica"),
        (
            hpa(metric("External", {"averageValue": 1}, metric={"name": "s0-kafka"})),
            2,
            "kubectl get scaledobject -n shop",
        ),
        (hpa(metric("External", {"averageValue": 1}, metric={"name": "pubsub.googleapis.com|a|b"})), 2, "other than"),
        (hpa(metric("External", {"averageValue": 1}, metric={"name": "kafka_consumergroup_lag"})), 0, "only reacts"),
        (hpa(version="v3"), 2, "hpa.yml:1: apiVersion cannot be autoscaling/v3"),
        (scaled_object(trigger("aws-sqs-queue"), trigger("cpu", value="50")), 0, "may get fewer replicas than today"),
        (scaled_object(trigger("cpu", value="50")), 0, "min is 1"),
        (scaled_object(trigger("prometheus", query="foresail_desired_replicas", threshold="1")), 2, "Foresail's own"),
        (scaled_object(trigger("prometheus", query="sum(", threshold="1")), 2, "hpa.yml:"),
        (hpa(cpu(averageValue="5 cores")), 2, "write a quantity above 0"),
        (hpa(cpu(averageValue=0)), 2, "write a quantity above 0"),
        (hpa(minReplicas=91), 2, "from 0 to 90"),
        (hpa(minReplica=2), 2, "did you mean minReplicas?"),
        (hpa(name='a"b'), 2, "cannot be a name"),
        ({"kind": "Service"}, 2, "there is no HorizontalPodAutoscaler"),
    ],
)
def test_what_has_no_equivalent_is_said(convert, document, code, message):
    assert message in convert(document, code=code).stderr
