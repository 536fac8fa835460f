"""`foresail audit` on a generated cluster in a real Prometheus, against what really happened there."""

import json
import math
import re
import signal
import subprocess
import time
from types import SimpleNamespace

import pytest
import yaml
from harness import REPO, FaultProxy, Prometheus, wait_for
from harness.browser import Browser
from harness.foresail import BINARY, Foresail, gauge, run
from harness.generated_cluster import HOUR, Consumer, Deployment, GeneratedCluster, steps, wave
from harness.kubernetes import Cluster

HOURS = 60
GAINING = ["billing", "pay", "wiki"]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    cluster = GeneratedCluster(
        [
            Deployment("web", wave(1.5, -0.9, 24), percent=50, least=4, has_latency=True),
            Deployment("pay", steps(1.2, 4.5), request=1, percent=70, startup=240, hpa_name="pay-hpa"),
            Deployment("wiki", wave(1.1, 0.9, 12), least=6, most=6, has_hpa=False),
            Deployment("cron", wave(0.1, 0, 1), least=1, most=1, has_hpa=False),
            Consumer("billing", wave(1.5, 0.9, 6), startup=120, least=1),
        ],
        hours=HOURS,
    )
    hpas = folder / "hpas.yml"
    hpas.write_text(json.dumps(cluster.hpas()))
    with Prometheus(folder / "prometheus", cluster.history) as prometheus:
        since = cluster.now - 12 * HOUR
        flags = ["--test-from", since, "--hpa", hpas, "--output", folder / "out", "--report", folder / "audit.html"]
        yield SimpleNamespace(
            folder=folder,
            prometheus=prometheus,
            truth=cluster.deployments,
            since=since,
            result=audit(prometheus.url, *flags, "--price-per-core", 30),
        )


def audit(url, *flags):
    done = run("audit", "--prometheus.url", url, *flags, "--format", "json", timeout=300)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    return SimpleNamespace(**result, by_name={one["name"]: one for one in result["workloads"]}, log=done.stderr)


def check_it_reproduces_the_past_and_ranks_the_gains(shop):
    found = shop.result.by_name
    for name, truth in shop.truth.items():
        assert found[name]["actual"]["mean_replicas"] == pytest.approx(truth.mean_replicas(shop.since), rel=0.05)
        if name != "cron":
            assert found[name]["startup_seconds"] == truth.startup
            assert found[name]["simulated_hpa"]["mean_replicas"] == pytest.approx(
                truth.mean_replicas(shop.since), rel=0.1
            )
    verdicts = [(one["name"], one["verdict"]) for one in shop.result.workloads]
    assert verdicts[:3] == [("wiki", "saves"), ("billing", "protects"), ("pay", "protects")]
    assert set(verdicts[3:]) == {("web", "keep"), ("cron", "keep")}
    assert found["pay"]["actual"]["late"] == pytest.approx(shop.truth["pay"].late_share(shop.since), rel=0.5)
    saved = found["wiki"]["saved"]
    assert saved["monthly_cost"] == pytest.approx(30 * 0.5 * (6 - found["wiki"]["foresail"]["mean_replicas"]))
    assert shop.result.totals["saved"] == saved


def check_what_needs_confirming_is_kept_apart(shop):
    web = shop.result.by_name["web"]
    assert web["saved"]["replicas"] == 0 < web["to_confirm"]["replicas"]
    assert "a mean latency under 150ms and under 1% of errors" in web["goal"]["description"]
    [signal_now] = shop.prometheus.query(web["goal"]["query"])
    assert float(signal_now["value"][1]) == pytest.approx(1 / 1.5, rel=0.01)
    assert any(re.search(r"its minimum of 4 .* With minReplicas 2", remark) for remark in web["remarks"])


def check_the_url_alone_is_enough_but_for_the_queue(shop):
    found = audit(shop.prometheus.url, "--namespace", "shop").by_name
    verdicts = {name: one["verdict"] for name, one in found.items()}
    assert verdicts == {"web": "keep", "pay": "protects", "wiki": "saves", "cron": "keep", "billing": "unknown"}
    assert "--hpa" in found["billing"]["reason"]
    assert found["billing"]["actual"]["late"] > 0


def check_an_hpa_that_did_not_run_gets_no_verdict(shop):
    other = shop.truth["pay"].hpa()
    other["spec"]["metrics"][0]["resource"]["target"]["averageUtilization"] = 40
    (shop.folder / "other.yml").write_text(json.dumps(other))
    pay = audit(shop.prometheus.url, "--hpa", shop.folder / "other.yml").by_name["pay"]
    assert (pay["verdict"], pay["saved"]["replicas"], pay["to_confirm"]["replicas"]) == ("unknown", 0, 0)
    assert "the simulation has" in pay["reason"]


def check_the_report_draws_and_sorts(shop):
    page = shop.folder / "audit.html"
    assert not re.search(r'(src|href)="http', page.read_text())
    with Browser() as browser:
        browser.get(page.as_uri())
        browser.find("#workloads th button").click()
        assert [row[0] for row in browser.rows("#workloads")] == [f"shop/{name}" for name in sorted(shop.truth)]
        assert "Chart of What ran, What ran: late," in browser.page_source


def check_ctrl_c_gives_the_results_so_far(shop):
    with FaultProxy(shop.prometheus.url) as proxy:
        line = [BINARY, "audit", "--prometheus.url", proxy.url, "--concurrency", "1", "--format", "json"]
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
            wait_for(lambda: any(b"pay-" in one.body for one in proxy.requests_to("/api/v1/query_range")), 120)
            process.send_signal(signal.SIGINT)
            result = json.loads(process.communicate(timeout=30)[0])
    assert process.returncode == 128 + signal.SIGINT
    assert {"billing", "cron"} <= {one["name"] for one in result["workloads"]}
    assert result["left_out"] == 5 - len(result["workloads"]) > 0


def check_the_output_runs_unedited(shop):
    rules = shop.folder / "out" / "foresail.yml"
    config = yaml.safe_load(rules.read_text())
    assert len(config["groups"][0]["rules"]) == 2, "the two that scale on CPU share a rule"
    done = run("check", "--config.file", rules, "--live")
    assert done.returncode == 0, done.stdout + done.stderr
    objects = list(yaml.safe_load_all((shop.folder / "out" / "scaledobjects.yml").read_text()))
    assert [one["spec"]["scaleTargetRef"]["name"] for one in objects] == GAINING
    again = run("generate", "keda", "--config.file", rules, "--rule", "deployments-cpu", "--adopt-hpa")
    assert re.findall(r"name: (\S+-hpa)", again.stdout) == ["pay-hpa"], again.stderr
    with Foresail(shop.folder / "serve", config) as foresail:
        foresail.scrape_when(lambda got: len(got.values("foresail_desired_replicas")) == 3, timeout=120)
        scrape = {"job_name": "foresail", "honor_labels": True, "static_configs": [{"targets": [foresail.address]}]}
        # The first has samples from the future, and so takes no scrapes.
        with Prometheus(shop.folder / "scraper", config={"scrape_configs": [scrape]}) as scraper:
            for one in objects:
                query = one["spec"]["triggers"][0]["metadata"]["query"]
                [answer] = wait_for(lambda query=query: scraper.query(query), 60, interval=0.5)
                assert one["spec"]["minReplicaCount"] <= float(answer["value"][1]) <= one["spec"]["maxReplicaCount"]
        assert foresail.scrape().value("foresail_max_replicas", deployment="wiki") == 12

    again = run("audit", "--prometheus.url", shop.prometheus.url, "--output", rules.parent)
    assert (again.returncode, "foresail.yml exists" in again.stderr) == (2, True)


def check_the_api_server_takes_the_output(shop):
    with Cluster(shop.folder / "cluster") as cluster:
        cluster.install_crds()
        cluster.create_namespaces("shop")
        cluster.validate((shop.folder / "out" / "scaledobjects.yml").read_text())
        values = ["--values", shop.folder / "out" / "values.yml", "--set", "image.repository=registry.example/foresail"]
        values += ["--set-file", f"configFile={shop.folder / 'out' / 'foresail.yml'}"]
        cluster.validate(cluster.helm("template", "foresail", REPO / "deploy/helm/foresail", *values))


def test_a_whole_cluster(shop):
    """One test, so that the cluster is made once however the tests are spread over processes."""
    check_the_output_runs_unedited(shop)
    check_it_reproduces_the_past_and_ranks_the_gains(shop)
    check_what_needs_confirming_is_kept_apart(shop)
    check_the_url_alone_is_enough_but_for_the_queue(shop)
    check_an_hpa_that_did_not_run_gets_no_verdict(shop)
    check_the_report_draws_and_sorts(shop)
    check_ctrl_c_gives_the_results_so_far(shop)
    check_the_api_server_takes_the_output(shop)


def test_the_scorecard_of_a_shadow_and_a_handover(tmp_path):
    """Foresail is ready for each step in the load 6 minutes ahead. It is followed for the last 9 hours."""
    demand = steps(1.2, 4.5)
    pay = Deployment("pay", demand, request=1, percent=70, startup=240)
    pay.recommended = lambda t: math.ceil(max(demand(t - 300), demand(t + 360)) / 0.95) if t > 20 * HOUR else None
    pay.follows_from = 39 * HOUR
    cluster = GeneratedCluster([pay], hours=48)
    with Prometheus(tmp_path, cluster.history) as prometheus:
        [found] = audit(prometheus.url).workloads
    shadow, handover = found["scorecard"]["shadow"], found["scorecard"]["handover"]
    assert shadow["recommended"]["mean_replicas"] < shadow["ran"]["mean_replicas"]
    assert shadow["avoided_seconds"] > 20 * 60 > 10 * shadow["caused_seconds"]
    assert handover["time"] == pytest.approx(cluster.now - 9 * HOUR, abs=2 * HOUR)
    assert handover["after"]["mean_replicas"] < handover["before"]["mean_replicas"]
    assert handover["after"]["late"] < handover["before"]["late"] / 4
    assert (found["verdict"], found["reason"]) == ("keep", "it already follows Foresail")


def test_a_store_of_several_clusters_is_refused_until_one_is_chosen(tmp_path):
    history = {}
    for name, count in {"east": 6, "west": 9}.items():
        wiki = Deployment("wiki", wave(count / 6, count / 8, 12), least=count, most=count, has_hpa=False)
        for series, samples in GeneratedCluster([wiki], hours=40).history.items():
            history[series.replace("{", f'{{cluster="{name}",', 1)] = samples
    with Prometheus(tmp_path / "prometheus", history) as prometheus:
        done = run("audit", "--prometheus.url", prometheus.url)
        assert (done.returncode, done.stdout) == (2, "")
        assert "give --cluster with one of: east, west" in done.stderr
        [east] = audit(prometheus.url, "--cluster", "east", "--output", tmp_path / "out").workloads
        assert (east["actual"]["mean_replicas"], east["verdict"]) == (6, "saves")
        [rule] = yaml.safe_load((tmp_path / "out" / "foresail.yml").read_text())["groups"][0]["rules"]
        assert [row["value"][1] for row in prometheus.query(rule["scale"]["current"])] == ["6"]


def test_pods_that_run_above_their_request_are_not_taken_to_be_short(tmp_path):
    history = GeneratedCluster([Deployment("wiki", wave(2, 0.5, 12), least=6, most=6, has_hpa=False)], hours=40).history
    for series in [series for series in history if "_resource_requests" in series]:
        history[series] = [(at, request / 4) for at, request in history[series]]
    with Prometheus(tmp_path, history) as prometheus:
        [found] = audit(prometheus.url).workloads
    assert (found["verdict"], found["actual"]["late"]) == ("keep", 0)
    assert any("is a guess" in remark for remark in found["remarks"])


def test_no_saving_is_claimed_that_the_backstop_would_undo(tmp_path):
    """Its pods run at twice their request, under a far higher limit."""
    history = GeneratedCluster(
        [Deployment("wiki", wave(1.5, 0.5, 12), least=6, most=6, has_hpa=False)], hours=40
    ).history
    for series in [series for series in history if "container_resource_requests" in series]:
        history[series.replace("_requests", "_limits")] = history[series]
        history[series] = [(at, request / 4) for at, request in history[series]]
    with Prometheus(tmp_path, history) as prometheus:
        result = audit(prometheus.url)
    assert result.to - getattr(result, "from") == pytest.approx(24 * HOUR, abs=60), "less than a day could be a night"
    assert (result.workloads[0]["verdict"], result.totals["to_confirm"]["replicas"]) == ("keep", 0)


def test_it_says_what_is_missing(tmp_path):
    def refusal(*flags):
        done = run("audit", "--prometheus.url", prometheus.url, *flags)
        assert (done.returncode, done.stdout) == (2, "")
        return done.stderr

    with Prometheus(tmp_path / "empty") as prometheus:
        assert "install kube-state-metrics" in refusal()

    def replicas(name_space, hours):
        return {
            f'kube_deployment_spec_replicas{{namespace="{name_space}",deployment="a"}}': gauge(
                lambda _: 5, hours * HOUR, 60
            )
        }

    with Prometheus(tmp_path / "young", replicas("new", 3) | replicas("old", 40)) as prometheus:
        assert "and an audit needs 1d12h" in refusal("--namespace", "new")
        assert "no Deployment or StatefulSet in shpo" in refusal("--namespace", "shpo")
        assert "no label of this store names a cluster" in refusal("--cluster", "east")
        assert "--test-from: choose a time from" in refusal("--test-from", int(time.time()))
        found = audit(prometheus.url).workloads
        assert [(one["verdict"], one["actual"]["mean_replicas"]) for one in found] == [("unknown", 5)] * 2
