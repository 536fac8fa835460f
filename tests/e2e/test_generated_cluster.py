"""From a cluster's HPAs to a verdict with nothing edited, against what really happened in a generated cluster."""

import json
import re
from types import SimpleNamespace

import pytest
import yaml
from harness import Prometheus
from harness.foresail import Foresail, run
from harness.generated_cluster import HOUR, Consumer, Deployment, GeneratedCluster, steps, wave


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    deployments = [
        Deployment("web", wave(2.5, 1.5, 4), percent=50, sidecar=True),
        Deployment("web-pay", steps(1.6, 6.5), request=1, percent=70, startup=240, hpa_name="pay-hpa"),
        Consumer("billing", wave(2, 1.2, 3), startup=120, least=1),
    ]
    cluster = GeneratedCluster(deployments, hours=15)
    hpas, rules = folder / "hpas.yml", folder / "rules.yml"
    hpas.write_text(json.dumps(cluster.hpas()))
    with Prometheus(folder / "prometheus", cluster.history) as prometheus:
        done = run("generate", "rule", "--from-hpa", hpas, "--prometheus.url", prometheus.url)
        assert (done.returncode, done.stderr) == (0, "")
        rules.write_text(done.stdout)
        config = yaml.safe_load(done.stdout)
        yield SimpleNamespace(
            deployments=cluster.deployments,
            since=cluster.now - 6 * HOUR,
            prometheus=prometheus,
            hpas=hpas,
            file=rules,
            config=config,
            rules=dict(zip(cluster.deployments, config["groups"][0]["rules"], strict=True)),
        )


def replay(shop, name, *flags, source=None, code=0):
    source = source or ["--config.file", shop.file, "--rule", shop.rules[name]["name"]]
    common = ["--hpa", shop.hpas, "--test-from", str(shop.since), "--model", "holt", "--format", "json"]
    done = run("replay", *source, *common, *flags)
    assert done.returncode == code, done.stderr
    if code == 0:
        [series] = json.loads(done.stdout)["series"]
        done.summary, done.rows = series["summary"], {row["policy"]: row for row in series["policies"]}
    return done


@pytest.mark.parametrize("name", ["web", "web-pay"])
def test_replay_finds_what_the_hpa_really_did(shop, name):
    rows, really = replay(shop, name).rows, shop.deployments[name].mean_replicas(shop.since)
    assert rows["your_hpa"]["mean_replicas"] == pytest.approx(really, rel=0.1)
    assert rows["actual"]["mean_replicas"] == pytest.approx(really, rel=0.02)


def test_demand_that_saturated_pods_hid_is_late_and_said_to_be_an_estimate(shop):
    done, really = replay(shop, "web-pay"), shop.deployments["web-pay"].late_share(shop.since)
    assert really / 2 < done.rows["your_hpa"]["late_ratio"] < really * 2
    assert "pinned at its ceiling" in done.summary
    assert "pinned" not in replay(shop, "web").summary


def test_a_cpu_target_is_a_share_of_the_request_whatever_the_load_and_capacity(shop):
    thousandfold = ["--prometheus.url", shop.prometheus.url, "--expr", f"1000 * {shop.rules['web']['expr']}"]
    rows = replay(shop, "web", "--target", "700", source=thousandfold).rows
    assert rows["your_hpa"]["mean_replicas"] == pytest.approx(
        shop.deployments["web"].mean_replicas(shop.since), rel=0.1
    )


def test_an_hpa_on_another_load_is_left_out(shop):
    done = replay(shop, "web", "--hpa-name", "shop/pay-hpa")
    assert "your_hpa" not in done.rows
    assert 'its metric "cpu" does not rise and fall with this load' in done.summary


def test_it_asks_which_hpa_when_nothing_tells(shop):
    source = ["--prometheus.url", shop.prometheus.url, "--expr", "sum(kube_deployment_spec_replicas)", "--target", "1"]
    assert "--hpa-name with one of shop/web, shop/pay-hpa" in replay(shop, "", source=source, code=2).stderr
    assert "0 autoscalers named cart" in replay(shop, "web", "--hpa-name", "cart", code=2).stderr


def test_the_hpa_of_another_workload_is_not_taken_for_the_rules(shop, tmp_path):
    (tmp_path / "hpa.yml").write_text(json.dumps(shop.deployments["web-pay"].hpa()))
    done = run("replay", "--config.file", shop.file, "--rule", "shop-web-cpu", "--hpa", tmp_path / "hpa.yml")
    assert "no one autoscaler scales Deployment/shop/web" in done.stderr


def test_a_consumer_is_sized_for_its_arrivals_at_the_pace_it_has_shown(shop):
    consumer, rule = shop.deployments["billing"], shop.rules["billing"]
    assert 'rate(kafka_topic_partition_current_offset{topic=~"orders"}' in rule["expr"]
    assert float(rule["scale"]["slo"]["service_time"].removesuffix("ms")) == pytest.approx(
        1000 / consumer.pace, rel=0.1
    )
    done = replay(shop, "billing")
    assert done.rows["your_hpa"]["mean_replicas"] == pytest.approx(consumer.mean_replicas(shop.since), rel=0.1)
    assert done.rows["foresail"]["mean_replicas"] < 0.9 * consumer.mean_replicas(shop.since)
    assert done.rows["foresail"]["late_ratio"] < 0.01


def test_the_start_up_is_measured(shop):
    assert {rule["scale"]["startup"] for rule in shop.rules.values()} == {"auto"}
    checked = json.loads(run("check", "--config.file", shop.file, "--live", "--format", "json").stdout)["rules"]
    assert [re.findall(r"pods take (\w+) to start", str(rule["notes"])) for rule in checked] == [["1m"], ["4m"], ["2m"]]


def test_serve_counts_the_sidecar_and_names_the_workload(shop, tmp_path):
    assert run("check", "--config.file", shop.file, "--live").returncode == 0
    with Foresail(tmp_path, shop.config) as foresail:
        scrape = foresail.scrape_when(lambda s: len(s.values("foresail_predictive_replicas")) == 3)
    web = shop.deployments["web"]
    demand = next(cores for at, _, cores, _ in web.truth if at >= shop.since + 6 * HOUR - 60)
    assert scrape.value("foresail_load", deployment="web") == pytest.approx(demand, rel=0.1)
    assert scrape.value("foresail_reactive_replicas", deployment="web") == pytest.approx(demand / 0.25, abs=1.5)


def test_keda_adopts_each_hpa_by_its_own_name_and_never_scales_the_broker(shop):
    done = run("generate", "keda", "--config.file", shop.file, "--adopt-hpa")
    adopted = {
        one["spec"]["scaleTargetRef"]["name"]: one["spec"]["advanced"]["horizontalPodAutoscalerConfig"]["name"]
        for one in yaml.safe_load_all(done.stdout)
    }
    assert adopted == {"web": "web", "web-pay": "pay-hpa", "billing": "billing"}
