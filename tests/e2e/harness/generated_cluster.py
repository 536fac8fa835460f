"""A generated namespace under HPAs, as cAdvisor, kube-state-metrics and a Kafka exporter would have recorded it.

Pods come and go, start slowly, burn CPU while they do, saturate at their request and are replaced by rollouts. What
really happened is kept beside the series, for a test to compare with.
"""

import math
import random
import time
from collections import defaultdict, deque
from dataclasses import dataclass, field

NAMESPACE = "shop"
TICK = 15
HOUR = 3600
SIDECAR_SHARE = 0.25  # Of a pod's request, and of its use.


def wave(mean, swing, hours):
    return lambda t: mean + swing * math.sin(2 * math.pi * t / (hours * HOUR))


def steps(low, high):
    """High for one hour in three."""
    return lambda t: high if t // HOUR % 3 == 2 else low


@dataclass
class Pod:
    name: str
    replicaset: str
    created: int
    ready_at: int
    cpu_seconds: float = 0


@dataclass
class Deployment:
    """Under an HPA on CPU. `demand` gives cores from the seconds since the start."""

    name: str
    demand: object
    request: float = 0.5
    percent: int = 60
    startup: int = 60
    sidecar: bool = False
    hpa_name: str = ""
    least: int = 2
    most: int = 40
    has_hpa: bool = True
    has_latency: bool = False  # It is always 100 ms, with no errors.
    recommended: object = None  # Foresail's count, or None, from the seconds since the start.
    follows_from: float = math.inf
    pods: list = field(default_factory=list)
    replicas: int = 2
    truth: list = field(default_factory=list)  # (time, replicas, demand, the part of it that was not served).

    def metric(self):
        target = {"type": "Utilization", "averageUtilization": self.percent}
        return {"type": "Resource", "resource": {"name": "cpu", "target": target}}

    def hpa(self):
        target = {"apiVersion": "apps/v1", "kind": "Deployment", "name": self.name}
        bounds = {"minReplicas": self.least, "maxReplicas": self.most}
        return {
            "apiVersion": "autoscaling/v2",
            "kind": "HorizontalPodAutoscaler",
            "metadata": {"name": self.hpa_name or self.name, "namespace": NAMESPACE},
            "spec": {"scaleTargetRef": target, **bounds, "metrics": [self.metric()]},
        }

    def hpa_series(self):
        here = f'namespace="{NAMESPACE}",horizontalpodautoscaler="{self.hpa_name or self.name}"'
        name, kind, target = self.shown_metric()
        series = {
            f'info{{{here},scaletargetref_kind="Deployment",scaletargetref_name="{self.name}"}}': 1,
            f"spec_min_replicas{{{here}}}": self.least,
            f"spec_max_replicas{{{here}}}": self.most,
            f'spec_target_metric{{{here},metric_name="{name}",metric_target_type="{kind}"}}': target,
        }
        return {f"kube_horizontalpodautoscaler_{name}": value for name, value in series.items() if self.has_hpa}

    def shown_metric(self):
        return "cpu", "utilization", self.percent

    def serve(self, cores, ready):
        """Returns the cores that are used."""
        return min(cores, ready * self.request)

    def needed(self, used, _ready):
        return used / (self.request * self.percent / 100)

    def own_series(self):
        return {}

    def mean_replicas(self, since):
        counts = [replicas for at, replicas, _, _ in self.truth if at >= since]
        return sum(counts) / len(counts)

    def late_share(self, since):
        ticks = [tick for tick in self.truth if tick[0] >= since]
        return sum(tick[3] for tick in ticks) / sum(tick[2] for tick in ticks)


@dataclass
class Consumer(Deployment):
    """Under an HPA on its lag."""

    messages_per_core: int = 80
    lag_target: int = 300
    arrived: float = 0
    lag: float = 0

    @property
    def pace(self):
        return self.request * self.messages_per_core

    def metric(self):
        name = {"name": "kafka_consumergroup_lag", "selector": {"matchLabels": {"consumergroup": self.name}}}
        target = {"type": "AverageValue", "averageValue": str(self.lag_target)}
        return {"type": "External", "external": {"metric": name, "target": target}}

    def shown_metric(self):
        return "kafka_consumergroup_lag", "average", self.lag_target

    def serve(self, cores, ready):
        arrivals = cores * self.messages_per_core * TICK
        handled = min(self.lag + arrivals, ready * self.pace * TICK)
        self.arrived += arrivals
        self.lag += arrivals - handled
        return handled / self.messages_per_core / TICK

    def needed(self, _used, _ready):
        return self.lag / self.lag_target

    def own_series(self):
        exporter = 'namespace="kafka",service="kafka-exporter"'
        group = f'consumergroup="{self.name}"'
        return {
            f'kafka_topic_partition_current_offset{{{exporter},topic="orders",partition="0"}}': round(self.arrived),
            f'kafka_topic_partition_current_offset{{{exporter},topic="clicks",partition="0"}}': 9 * round(self.arrived),
            f'kafka_consumergroup_lag{{{exporter},topic="orders",partition="0",{group}}}': round(self.lag),
            f'kafka_consumergroup_lag{{{exporter},topic="orders",partition="1",{group}}}': -1,
        }


class GeneratedCluster:
    """`history` runs until a few minutes from now, so that a test finds live samples too."""

    def __init__(self, deployments, hours, scrape=60, rollout_every=5 * HOUR, seed=1):
        self.deployments = {one.name: one for one in deployments}
        self.history = defaultdict(list)
        self._random = random.Random(seed)
        self.now = int(time.time()) // scrape * scrape
        start = self.now - hours * HOUR
        for one in deployments:
            wishes = deque(maxlen=300 // TICK)
            for at in range(start, self.now + 600, TICK):
                gone = self._reconcile(one, at, f"{one.name}-r{(at - start) // rollout_every}x")
                self._work(one, at, one.demand(at - start), wishes)
                self._recommend(one, at, at - start, is_scraped=at % scrape == 0)
                for pod in gone:
                    self._record_ready(pod, at, False)
                if at % scrape == 0:
                    self._scrape(one, at)

    def hpas(self):
        return {
            "apiVersion": "v1",
            "kind": "List",
            "items": [one.hpa() for one in self.deployments.values() if one.has_hpa],
        }

    def _reconcile(self, one, at, replicaset):
        """A rollout keeps one pod more than the count, and ends an old one when a new one is ready."""
        old = [pod for pod in one.pods if pod.replicaset != replicaset]
        spare = sum(pod.ready_at <= at for pod in one.pods) - one.replicas
        gone = old[: max(0, spare)]
        one.pods = [pod for pod in one.pods if pod not in gone]
        wanted = one.replicas + (len(old) > len(gone))
        gone += one.pods[wanted:]
        del one.pods[wanted:]
        while len(one.pods) < wanted:
            one.pods.append(Pod(f"{replicaset}-{self._random.randrange(16**5):05x}", replicaset, at, at + one.startup))
        return gone

    def _work(self, one, at, cores, wishes):
        ready = sum(pod.ready_at <= at for pod in one.pods)
        used = one.serve(cores, ready)
        one.truth.append((at, one.replicas, cores, max(0, cores - ready * one.request)))
        for pod in one.pods:
            starting = one.request * (at < pod.ready_at + 45)
            serving = used / ready * self._random.gauss(1, 0.02) if pod.ready_at <= at else 0
            pod.cpu_seconds += (starting + serving) * TICK
        needed = one.needed(used, ready)
        wishes.append(one.replicas if abs(needed / one.replicas - 1) <= 0.1 else math.ceil(needed))
        wish = (
            min(wishes[-1], max(4, 2 * one.replicas)) if wishes[-1] > one.replicas else min(one.replicas, max(wishes))
        )
        one.replicas = max(one.least, min(one.most, wish))

    def _recommend(self, one, at, elapsed, is_scraped):
        count = one.recommended and one.recommended(elapsed)
        if count and is_scraped:
            self.history[f'foresail_desired_replicas{{namespace="{NAMESPACE}",deployment="{one.name}"}}'].append(
                (at, count)
            )
        if elapsed >= one.follows_from:
            one.replicas = count

    def _record_ready(self, pod, at, is_ready):
        labels = f'namespace="{NAMESPACE}",pod="{pod.name}",condition="true"'
        self.history[f"kube_pod_status_ready{{{labels}}}"].append((at, int(is_ready)))

    def _scrape(self, one, at):
        here = f'namespace="{NAMESPACE}",deployment="{one.name}"'
        values = {
            f"kube_deployment_spec_replicas{{{here}}}": one.replicas,
            f"kube_deployment_status_replicas_ready{{{here}}}": sum(pod.ready_at <= at for pod in one.pods),
            **one.own_series(),
            **one.hpa_series(),
        }
        for pod in one.pods:
            self._record_ready(pod, at, pod.ready_at <= at)
            values |= self._pod_series(one, pod, at)
        for series, value in values.items():
            self.history[series].append((at, value))

    @staticmethod
    def _pod_series(one, pod, at):
        labels = f'namespace="{NAMESPACE}",pod="{pod.name}"'
        series = {
            f'kube_pod_owner{{{labels},owner_kind="ReplicaSet",owner_name="{pod.replicaset}"}}': 1,
            f"kube_pod_created{{{labels}}}": pod.created,
            f"container_cpu_usage_seconds_total{{{labels}}}": pod.cpu_seconds,
            f'kube_pod_init_container_info{{{labels},container="migrate"}}': 1,
            f'kube_pod_init_container_resource_requests{{{labels},container="migrate",resource="cpu"}}': 2,
        }
        if pod.ready_at <= at:
            series[f"kube_pod_status_ready_time{{{labels}}}"] = pod.ready_at
        if one.has_latency:
            series[f'http_request_duration_seconds_count{{{labels},code="200"}}'] = 100 * pod.cpu_seconds
            series[f'http_request_duration_seconds_sum{{{labels},code="200"}}'] = 10 * pod.cpu_seconds
        containers = [("container", "app", 1 - SIDECAR_SHARE * one.sidecar)]
        if one.sidecar:
            containers.append(("init_container", "proxy", SIDECAR_SHARE))
            series[f'kube_pod_init_container_info{{{labels},container="proxy",restart_policy="Always"}}'] = 1
        for kind, name, share in containers:
            container = f'{labels},container="{name}"'
            series[f"container_cpu_usage_seconds_total{{{container}}}"] = share * pod.cpu_seconds
            series[f'kube_pod_{kind}_resource_requests{{{container},resource="cpu"}}'] = share * one.request
        return series
