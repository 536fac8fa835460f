"""The whole chain: load, Prometheus, Foresail, Prometheus again, the generated HPA, and the real controller."""

import contextlib
import shutil
import threading
import time

import pytest
import yaml
from harness import FaultProxy, Prometheus, wait_for
from harness.foresail import Foresail, rule_file, run
from harness.kubernetes import Cluster
from harness.metrics_api import MetricsApi

DAY = 86400
RULE = {
    "name": "requests",
    "expr": "sum by (namespace, deployment) (requests_per_second)",
    "model": "seasonal",
    "step": "5s",
    "horizon": "30s",
    "history": "3d",
    "keep_for": "10m",  # So that a frozen Foresail goes on serving its last recommendation.
    "scale": {
        "target": 10,
        "startup": "15s",
        "delay": "0s",
        "hold": "2s",
        "rate_window": "1s",
        "max": 40,
        "current": "kube_deployment_spec_replicas",
    },
}


def series(metric, name):
    return f'{metric}{{namespace="shop",deployment="{name}"}}'


def deployment(name, replicas):
    labels = {"app": name}
    container = {"name": "app", "image": "app", "resources": {"requests": {"cpu": "100m"}}}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [container]}}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "namespace": "shop"},
        "spec": {"replicas": replicas, "selector": {"matchLabels": labels}, "template": template},
    }


class Shop:
    """Deployments whose load and count reach Prometheus as they change, with Foresail and all that scales them."""

    def __init__(self, folder, cluster, stack):
        self.load = {}
        self._folder, self._cluster, self._stack = folder, cluster, stack
        self._closing = threading.Event()

    def open(self, replicas, load, history=None, foresails=1):
        enter = self._stack.enter_context
        self.load = load
        self._cluster.create_namespaces("shop")
        self._cluster.apply(yaml.safe_dump_all(deployment(*item) for item in replicas.items()))
        self.prometheus = enter(Prometheus(self._folder / "prometheus", history))
        self.metrics = enter(MetricsApi(self._cluster, self.prometheus))
        self._report()
        reporter = threading.Thread(target=self._keep_reporting)
        reporter.start()
        self._stack.callback(reporter.join)
        self._stack.callback(self._closing.set)

        self.sources = [enter(FaultProxy(self.prometheus.url)) for _ in range(foresails)]
        self.foresails = [
            enter(Foresail(self._folder / f"foresail{number}", rule_file(source.url, RULE, timeout="10m")))
            for number, source in enumerate(self.sources)
        ]
        addresses = [f"--address={foresail.address}" for foresail in self.foresails]
        config = yaml.safe_load(self.generate("prometheus", *addresses))
        # As in a cluster, where a target's labels name the namespace that Foresail runs in.
        config["scrape_configs"][0]["static_configs"][0]["labels"] = {"namespace": "monitoring"}
        config["storage"] = {"tsdb": {"out_of_order_time_window": "4d"}}  # So that a test can add to the past.
        self.prometheus.reload(config)
        wait_for(lambda: len(self.prometheus.query("foresail_desired_replicas")) == foresails * len(load), timeout=40)

    def generate(self, what, *flags):
        done = run("generate", what, "--config.file", self.foresails[0].config_file, *flags)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def autoscale(self, *flags):
        self._cluster.apply(self.generate("hpa", "--scale-down-window=2s", "--max-age=5s", *flags))

    def replicas(self, name="web"):
        return self._cluster.get(f"/apis/apps/v1/namespaces/shop/deployments/{name}")["spec"]["replicas"]

    def reaches(self, count, name="web", timeout=40):
        """Waits for the count, and returns all that were seen on the way."""
        seen = []
        with contextlib.suppress(TimeoutError):
            wait_for(lambda: seen.append(self.replicas(name)) or seen[-1] == count, timeout, interval=0.2)
        assert seen[-1] == count, f"{seen}\n{self._cluster.kubectl('describe', 'hpa', '-n', 'shop', name)}"
        return seen

    def stays_at(self, count, name="web"):
        """Watches for longer than it takes to scrape, to sync, and for the scale-down window to pass."""
        for _ in range(12):
            assert self.replicas(name) == count
            time.sleep(0.5)

    def _report(self):
        now = time.time()
        load = {series("requests_per_second", name): [(now, value)] for name, value in self.load.items()}
        counts = {series("kube_deployment_spec_replicas", name): [(now, self.replicas(name))] for name in self.load}
        self.prometheus.write(load | counts)

    def _keep_reporting(self):
        while not self._closing.wait(0.3):
            with contextlib.suppress(OSError):  # A test may have killed Prometheus.
                self._report()


@pytest.fixture
def shop(tmp_path):
    with Cluster(tmp_path / "cluster", controllers=True) as cluster, contextlib.ExitStack() as stack:
        yield Shop(tmp_path, cluster, stack)


def test_a_deployment_grows_before_the_daily_ramp_and_on_a_burst_and_then_shrinks(shop):
    now = int(time.time()) // 5 * 5
    past = [(at, 15) for at in range(now - 3 * DAY, now, 5)]
    shop.open({"web": 2}, {"web": 15}, {series("requests_per_second", "web"): past})
    shop.autoscale()

    # The ramp is timed only now, however long the set-up took. Without a checkpoint, Foresail reads its earlier days.
    shop.foresails[0].kill()
    shutil.rmtree(shop.foresails[0].folder / "models")
    ramp = int(time.time()) // 5 * 5 + 50
    ramps = [(ramp - days * DAY + at, 40 if at < 3600 else 0) for days in (3, 2, 1) for at in range(0, 3605, 5)]
    shop.prometheus.write({'requests_per_second{namespace="shop",deployment="web",part="ramp"}': ramps})
    shop.foresails[0].start()
    shop.foresails[0].scrape_when_ready()
    assert shop.replicas() == 2

    shop.reaches(6, timeout=ramp - time.time())  # While the load still needs 2.
    assert 0 < ramp - time.time() < 25
    time.sleep(max(0, ramp - time.time()))
    shop.load["web"] = 55
    shop.stays_at(6)

    shop.load["web"] = 115
    shop.foresails[0].scrape_when(lambda scrape: scrape.value("foresail_burst") == 1)
    shop.reaches(12)

    shop.load["web"] = 55
    assert min(shop.reaches(6, timeout=60)) == 6


def test_the_hpa_follows_two_foresails_and_outlives_them(shop):
    shop.open({"web": 22, "api": 3}, {"web": 215, "api": 25}, foresails=2)
    shop.autoscale()

    # Two replicas of Foresail, in another namespace, neither double a count nor cross the workloads.
    shop.stays_at(22)
    assert shop.replicas("api") == 3

    # This is inside the usual tolerance.
    shop.load["web"] = 235
    shop.reaches(24)

    # One replica freezes at 24, and the other is followed down.
    shop.sources[0].hang()
    shop.load["web"] = 195
    shop.reaches(20)
    assert shop.foresails[0].scrape().value("foresail_desired_replicas", deployment="web") == 24

    # With that one killed too, the live load scales up, and never down.
    shop.foresails[1].kill()
    shop.load["api"] = 55
    assert min(shop.reaches(6, "api")) >= 3
    shop.load["api"] = 0
    shop.stays_at(6, "api")
    assert shop.replicas() == 20


def test_the_cpu_backstop_scales_up_without_prometheus_and_never_down(shop):
    shop.open({"web": 4}, {"web": 35})
    shop.metrics.cpu = "85m"  # Busy, but under the backstop.
    shop.autoscale()
    shop.stays_at(4)

    shop.prometheus.kill()
    shop.metrics.cpu = "1m"
    shop.stays_at(4)
    shop.metrics.cpu = "180m"
    wait_for(lambda: shop.replicas() >= 8, timeout=30, interval=0.2)
