"""The Prometheus rules that we ship, run by promtool."""

import math
import re
import shutil
import subprocess
from collections import defaultdict
from dataclasses import dataclass

import pytest
import yaml
from harness import REPO
from harness.foresail import run
from harness.kubernetes import Cluster

RULES = REPO / "rules" / "prometheus"
ALERT_CASES = RULES / "tests" / "alerts.yml"


def groups_in(name):
    return yaml.safe_load((RULES / name).read_text())["groups"]


ALERTS = {rule["alert"]: rule for group in groups_in("alerts.yml") for rule in group["rules"]}


def promtool(*arguments):
    done = subprocess.run(["promtool", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_rules_pass_the_lint():
    promtool("check", "rules", "--lint-fatal", RULES / "recording.yml", RULES / "alerts.yml")


def test_and_every_other_alert_case_passes():
    promtool("test", "rules", ALERT_CASES)


def with_metadata(series):
    """This Prometheus keeps these labels where Prometheus 3 drops them, so here no two metrics agree on them."""
    metric = series.partition("{")[0]
    return series.replace("{", f'{{__type__="{metric}", __unit__="{metric}", ', 1)


def test_type_and_unit_labels_change_no_alert(tmp_path):
    cases = yaml.safe_load(ALERT_CASES.read_text()) | {"rule_files": [str(RULES / "alerts.yml")]}
    for test in cases["tests"]:
        for one in test["input_series"]:
            one["series"] = with_metadata(one["series"])
    (tmp_path / "cases.yml").write_text(yaml.safe_dump(cases))
    promtool("test", "rules", tmp_path / "cases.yml")


@pytest.mark.parametrize("name", ALERTS)
def test_an_alert_has_a_runbook_entry_a_firing_case_and_a_quiet_one(name):
    assert ALERTS[name]["annotations"]["runbook"] == f"docs/alerts.md#{name.lower()}"
    assert re.search(rf"^### {name}\n\n\w", (REPO / "docs/alerts.md").read_text(), re.MULTILINE)
    cases = [case for test in yaml.safe_load(ALERT_CASES.read_text())["tests"] for case in test["alert_rule_test"]]
    assert {len(case["exp_alerts"]) for case in cases if case["alertname"] == name} == {0, 1}


def test_the_runbook_has_no_other_entries():
    assert set(re.findall(r"^### (Foresail\w+)", (REPO / "docs/alerts.md").read_text(), re.MULTILINE)) == set(ALERTS)


def test_alerts_use_only_metrics_that_are_scraped():
    scraped = re.findall(r'"(foresail_\w+)"', (REPO / "exporter" / "metrics" / "catalogue.h").read_text())
    used = {name for alert in ALERTS.values() for name in re.findall(r"foresail_\w+", alert["expr"])}
    assert "foresail_forecast" not in scraped
    assert used
    assert used <= set(scraped)


def test_the_prometheusrule_is_current(tmp_path):
    copy = shutil.copytree(RULES, tmp_path / "rules")
    (copy / "prometheusrule.yml").unlink()
    subprocess.run([copy / "write-prometheusrule"], check=True)
    shipped = (RULES / "prometheusrule.yml").read_text()
    assert shipped == (copy / "prometheusrule.yml").read_text(), "run rules/prometheus/write-prometheusrule"
    assert yaml.safe_load(shipped)["spec"]["groups"] == groups_in("recording.yml") + groups_in("alerts.yml")


def test_the_api_server_accepts_the_prometheusrule(tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.install_crds()
        assert "foresail created" in cluster.validate((RULES / "prometheusrule.yml").read_text())


# The recording rules, over a generated Deployment that needs CORES and serves REQUESTS however many pods it has.

SCRAPE = 15
END = 1200
CORES = 5
REQUESTS = 200
CPU = 'deployment:cpu_seconds:warm_rate2m{namespace="shop", deployment="web"}'
RATE = 'deployment:http_requests:rate2m{namespace="shop", deployment="web"}'
PLAIN_CPU = 'sum(pod:cpu_seconds:rate2m{namespace="shop"})'


@dataclass
class Pod:
    """It is ready 15 s after it starts, and burns three times the CPU for its first minute of serving."""

    start: float = -math.inf
    stop: float = math.inf
    replicaset: str = "web-old"
    weight: float = 1  # Of its part in the traffic.

    def exists(self, at):
        return self.start <= at < self.stop + 30

    def is_ready(self, at):
        return at >= self.start + 15

    def serves(self, at):
        return self.is_ready(at) and at < self.stop

    def burn(self, at):
        return 3 if at < self.start + 75 else 1


def observe(pods, load, namespace="shop", copies=1):
    """What the pods, the kubelet and kube-state-metrics report, as a dict of series to {seconds: value}."""
    series = defaultdict(dict)
    totals = defaultdict(float)
    for at in range(0, END + 1, SCRAPE):
        since = at - SCRAPE
        weights = sum(pod.weight for pod in pods if pod.serves(since))
        for number, pod in enumerate(pods):
            if not pod.exists(at):
                continue
            work = SCRAPE * load(since) * pod.weight / weights if pod.serves(since) else 0
            totals[number, "requests"] += REQUESTS * work
            totals[number, "cpu"] += CORES * work * pod.burn(since)
            own = f'namespace="{namespace}", pod="web-{number}"'
            for code in (200, 404):
                series[f'http_requests_total{{{own}, code="{code}"}}'][at] = totals[number, "requests"] / 2
            for copy in range(copies):
                labels = f'{own}, instance="{copy}"'
                for container in ("app", ""):  # The second is the pod as a whole.
                    cpu = f'container_cpu_usage_seconds_total{{{labels}, container="{container}"}}'
                    series[cpu][at] = totals[number, "cpu"]
                series[f'kube_pod_owner{{{labels}, owner_kind="ReplicaSet", owner_name="{pod.replicaset}"}}'][at] = 1
                series[f'kube_pod_status_ready{{{labels}, condition="true"}}'][at] = int(pod.is_ready(at))
                series[f'kube_pod_status_ready{{{labels}, condition="false"}}'][at] = int(not pod.is_ready(at))
                if at >= pod.stop:
                    series[f"kube_pod_deletion_timestamp{{{labels}}}"][at] = pod.stop
                owner = f'namespace="{namespace}", replicaset="{pod.replicaset}", instance="{copy}"'
                series[f'kube_replicaset_owner{{{owner}, owner_kind="Deployment", owner_name="web"}}'][at] = 1
    return series


def expect(folder, series, *claims):
    """Each claim is PromQL that must return something at the end."""

    def values(samples):
        times = range(0, END + 1, SCRAPE)
        return " ".join(f"{samples[t]:f}" if t in samples else "stale" if t - SCRAPE in samples else "_" for t in times)

    test = {
        "interval": f"{SCRAPE}s",
        "input_series": [{"series": name, "values": values(samples)} for name, samples in series.items()],
        "promql_expr_test": [
            {"expr": f"count({claim})", "eval_time": f"{END}s", "exp_samples": [{"labels": "{}", "value": 1}]}
            for claim in claims
        ],
    }
    file = {"rule_files": [str(RULES / "recording.yml")], "evaluation_interval": f"{SCRAPE}s", "tests": [test]}
    (folder / "test.yml").write_text(yaml.safe_dump(file))
    promtool("test", "rules", folder / "test.yml")


def stays(expr, level, low, high, minutes=15):
    """The claims that `expr` has had no gap, and has kept between these multiples of `level`."""
    window = f"({expr})[{minutes}m:{SCRAPE}s]"
    return (
        f"count_over_time({window}) >= {minutes * 60 // SCRAPE}",
        f"min_over_time({window}) >= {low * level}",
        f"max_over_time({window}) <= {high * level}",
    )


def steady(_):
    return 1


def rollout(every):
    """Replaces ten pods, one at a time."""
    starts = [420 + every * i for i in range(10)]
    return [Pod(stop=start + 15) for start in starts] + [Pod(start, replicaset="web-new") for start in starts]


SCENES = {
    "doubling": [Pod()] * 10 + [Pod(420)] * 10,
    "growing again and again": [Pod()] * 4 + [Pod(start) for start in range(420, 900, 60) for _ in range(2)],
    "a slow rollout": rollout(every=60),
    "a rollout that leaves no warm pod": rollout(every=15),
    "all pods replaced at once": rollout(every=0),
    "halving": [Pod()] * 5 + [Pod(stop=420)] * 5,
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_totals_barely_move_with_the_pods(tmp_path, scene):
    """So scaling cannot feed on itself. A plain sum of CPU does move, whenever there are new pods.

    The slack is for timing: a change is placed only to within a scrape, and rate() runs on a little past a pod's end.
    """
    control = [] if scene == "halving" else [f"max_over_time({PLAIN_CPU}[15m:15s]) > {1.15 * CORES}"]
    series = observe(SCENES[scene], steady)
    expect(tmp_path, series, *stays(CPU, CORES, 0.89, 1.06), *stays(RATE, REQUESTS, 0.99, 1.11), *control)


def test_new_pods_that_get_no_traffic_add_no_cpu(tmp_path):
    series = observe([Pod()] * 10 + [Pod(420, weight=0)] * 10, steady)
    expect(tmp_path, series, *stays(CPU, CORES, 0.99, 1.01))


def test_type_and_unit_labels_change_no_total(tmp_path):
    series = {with_metadata(name): samples for name, samples in observe(SCENES["doubling"], steady).items()}
    expect(tmp_path, series, *stays(CPU, CORES, 0.89, 1.06), *stays(RATE, REQUESTS, 0.99, 1.11))


def test_a_real_rise_shows_while_pods_warm(tmp_path):
    series = observe([Pod()] * 10 + [Pod(END - 150)] * 10, lambda at: 2 if at >= END - 150 else 1)
    expect(tmp_path, series, f"abs({CPU} / {2 * CORES} - 1) < 0.1", f"abs({RATE} / {2 * REQUESTS} - 1) < 0.05")


def test_duplicate_scrapes_and_a_namesake_change_nothing(tmp_path):
    series = observe([Pod()] * 3, steady, copies=2) | observe([Pod()] * 2, lambda _: 7, namespace="other")
    # For a while after a pod is adopted, it has two owners.
    owner = 'owner_kind="ReplicaSet", owner_name="web-new"'
    series[f'kube_pod_owner{{namespace="shop", pod="web-0", {owner}}}'] = {600: 1}
    owner = 'owner_kind="Deployment", owner_name="web"'
    series[f'kube_replicaset_owner{{namespace="shop", replicaset="web-new", {owner}}}'] = {600: 1}
    expect(tmp_path, series, *stays(CPU, CORES, 0.999, 1.001), *stays(RATE, REQUESTS, 0.999, 1.001))


@pytest.fixture(params=["recorded", "from an HPA"])
def cpu(request, tmp_path):
    if request.param == "recorded":
        return CPU
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": 20}
    hpa = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"}, "spec": spec}
    (tmp_path / "hpa.yml").write_text(yaml.safe_dump(hpa))
    done = run("generate", "rule", "--from-hpa", tmp_path / "hpa.yml", "--namespace=shop")
    return yaml.safe_load(done.stdout)["groups"][0]["rules"][0]["expr"]


@pytest.mark.parametrize("cpu", ["from an HPA"], indirect=True)
@pytest.mark.parametrize("scene", SCENES)
def test_start_up_never_inflates_a_generated_rules_cpu(tmp_path, cpu, scene):
    """A doubling reads a sixth high for a moment, as the old pods' rate lags. With no warm pod there is a gap."""
    window = f"({cpu})[15m:{SCRAPE}s]"
    claims = f"min_over_time({window}) >= {0.85 * CORES}", f"max_over_time({window}) <= {1.2 * CORES}"
    expect(tmp_path, observe(SCENES[scene], steady), *claims)


@pytest.mark.parametrize("cpu", ["from an HPA"], indirect=True)
def test_a_warm_pod_of_a_namesake_does_not_vouch_for_starting_pods(tmp_path, cpu):
    series = observe([Pod(END - 90)] * 2 + [Pod(replicaset="web-redis-a")], steady)
    expect(tmp_path, series, PLAIN_CPU, f"absent({cpu})")


def of_four_pods(series, metric):
    """The samples of a metric for the first four pods."""
    return [samples for name, samples in series.items() if re.match(rf'{metric}.*pod="web-[0-3]"', name)]


def lose_cpu(series, since):
    for samples in of_four_pods(series, "container_cpu"):
        for at in range(since, END + 1, SCRAPE):
            del samples[at]


def fail_probes(series, since):
    for samples in of_four_pods(series, 'kube_pod_status_ready(?=.*"true")'):
        samples.update(dict.fromkeys(range(since, END + 1, SCRAPE), 0))


def test_pods_without_cpu_samples_are_no_fall_in_the_load(tmp_path, cpu):
    """Once their last samples have left the rate window, which is sooner than a hold ends."""
    series = observe([Pod()] * 10, steady)
    lose_cpu(series, since=480)
    expect(tmp_path, series, *stays(cpu, CORES, 0.99, 1.01, minutes=9), f"{PLAIN_CPU} < {0.61 * CORES}")


def test_pods_that_fail_their_probe_and_still_burn_cpu_count(tmp_path, cpu):
    series = observe([Pod()] * 10, steady)
    fail_probes(series, since=480)
    expect(tmp_path, series, *stays(cpu, CORES, 0.99, 1.01))


def test_evicted_pods_are_not_made_up_for(tmp_path, cpu):
    series = observe([Pod()] * 10, steady)
    fail_probes(series, since=480)
    lose_cpu(series, since=480)
    expect(tmp_path, series, *stays(cpu, 0.6 * CORES, 0.99, 1.01, minutes=9))


def test_pods_that_have_never_been_ready_do_not_count(tmp_path, cpu):
    series = observe([Pod()] * 10, steady)
    fail_probes(series, since=0)
    expect(tmp_path, series, *stays(cpu, 0.6 * CORES, 0.99, 1.01))


@pytest.mark.parametrize("lost", ["kube_", "container_"])
def test_cpu_that_is_unknown_is_absent(tmp_path, lost):
    series = observe([Pod()] * 3, steady)
    for name, samples in series.items():
        if name.startswith(lost):
            series[name] = {at: value for at, value in samples.items() if at < END - 150}
    expect(tmp_path, series, f"{CPU} offset 3m", f"absent({CPU})")
