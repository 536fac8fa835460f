"""A real HAProxy on the generated config, with weights from `serve`, which reads a real Prometheus."""

import contextlib
import json
import signal
import socket
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from harness import Prometheus, wait_for
from harness.foresail import Foresail, gauge, rule_file, run
from harness.grafana import View
from harness.haproxy import Haproxy, Instance, arrive, get, keep_asking, tally

HEAD_START = 1.0
DAY = 86400


def shop_rules(url, haproxy, instances):
    def instance(name, service, machine):
        live = {"cpu": "cores", "up": "ready", "match": {"pod": name}}
        return {
            "name": name,
            "service": service,
            "machine": machine,
            "memory": 0,
            "address": instances[name].address,
            **live,
        }

    web, pay = {"service": "web", "work": 0.01}, {"service": "pay", "work": 0.01}
    config = rule_file(url, {"name": "views", "expr": "views", "model": "seasonal"})
    config["groups"][0]["placement"] = {
        "machines": [{"name": name, "cpu": 64, "memory": 64} for name in "ab"],
        "instances": [instance("web-1", "web", "a"), instance("web-2", "web", "b"), instance("pay-1", "pay", "a")],
        "classes": [
            {"name": "buy", "weight": 0.9, "load": 1, "paths": ["/cart/buy"], "chain": [web, pay]},
            {
                "name": "view",
                "weight": 0.02,
                "load": {"rule": "views", "ahead": "10m"},
                "paths": ["/cart"],
                "chain": [web],
            },
        ],
        "haproxy": haproxy.settings,
    }
    return config


def set_pods(prometheus, metric, values):
    prometheus.write({f'{metric}{{pod="{pod}"}}': [(time.time(), value)] for pod, value in values.items()})


@contextlib.contextmanager
def open_shop(folder, views=None, seconds=0.0, **settings):
    """All but Foresail is started."""
    with contextlib.ExitStack() as stack:
        prometheus = stack.enter_context(
            Prometheus(folder / "prometheus", {"views": views or gauge(lambda _: 10, 60, future=0)})
        )
        set_pods(prometheus, "cores", {"web-1": 4, "web-2": 1, "pay-1": 1})
        set_pods(prometheus, "ready", {"web-1": 1, "web-2": 1, "pay-1": 1})
        instances = {name: stack.enter_context(Instance(name, seconds)) for name in ("web-1", "web-2", "pay-1")}
        haproxy = Haproxy(folder / "haproxy", ["desktop", "mobile", "vpn"], **settings)
        rules = shop_rules(prometheus.url, haproxy, instances)
        foresail = Foresail(folder / "foresail", rules, [f"--haproxy.agent-address={haproxy.agent}"])
        stack.enter_context(haproxy.generate(foresail.config_file))
        yield SimpleNamespace(prometheus=prometheus, instances=instances, haproxy=haproxy, foresail=foresail)


def test_under_overload_purchases_wait_less_and_views_still_finish(tmp_path):
    """Purchases alone would keep both places busy for ever, so strict priority would serve no view."""
    with open_shop(tmp_path, seconds=0.05, max_requests=2) as shop:
        entries = list(shop.haproxy.entries.values())
        buyers = [(entry, "/cart/buy") for entry in entries * 2]
        waits = keep_asking(buyers + [(entry, "/item") for entry in entries * 2], seconds=6)
        assert shop.haproxy.scrape().value("haproxy_backend_max_queue", proxy="queue") >= 4
    purchases, views = ([wait for client in part for wait in client] for part in (waits[:6], waits[6:]))
    assert statistics.median(purchases) + HEAD_START / 2 < statistics.median(views)
    assert min(map(len, waits[6:])) >= 2


def test_views_finish_under_a_flood_of_purchases_that_outlasts_the_timeout(tmp_path):
    with open_shop(tmp_path, seconds=0.1, max_requests=2, timeout="2s") as shop:
        served = arrive(shop.haproxy.entries["desktop"], {"/cart/buy": 40, "/item": 2}, seconds=10)
    assert served["/cart/buy"] < 0.9
    assert served["/item"] >= 0.7


def test_purchases_finish_under_a_flood_of_views_whose_clients_give_up(tmp_path):
    with open_shop(tmp_path, seconds=0.1, max_requests=2) as shop:
        served = arrive(shop.haproxy.entries["desktop"], {"/cart/buy": 4, "/item": 40}, seconds=8, patience=2)
        wait_for(lambda: not any(shop.haproxy.scrape().values("haproxy_backend_current_queue")), timeout=3)
    assert served["/item"] < 0.9
    assert served["/cart/buy"] >= 0.9


def test_an_instance_that_fails_its_health_path_gets_nothing(tmp_path):
    with open_shop(tmp_path, health_path="/health") as shop:
        shop.instances["web-1"].healthy = False
        wait_for(lambda: "route:view:web/web-1 is DOWN" in shop.haproxy.log(), timeout=30, interval=0.1)
        assert tally(6, shop.haproxy.entries["vpn"]) == {"web-2 view": 6}


def test_haproxy_is_reloaded_with_requests_in_its_queues(tmp_path):
    with open_shop(tmp_path, seconds=0.4, max_requests=1) as shop, ThreadPoolExecutor(6) as pool:
        haproxy, old = shop.haproxy, shop.haproxy.process
        answers = [pool.submit(get, haproxy.entries["vpn"]) for _ in range(6)]
        wait_for(lambda: haproxy.scrape().value("haproxy_backend_current_sessions", proxy="class:view") >= 5)
        haproxy.process = subprocess.Popen([*haproxy.command(), "-sf", str(old.pid)])
        try:
            assert old.wait(timeout=30) == 0
        finally:
            old.kill()
        assert all(str(answer.result()).endswith(" view") for answer in answers)


def test_requests_are_classed_by_path_and_services_call_one_another(tmp_path):
    with open_shop(tmp_path) as shop:
        entry, services = shop.haproxy.entries["vpn"], shop.haproxy.services
        assert tally(4, entry, "/cart/buy?item=1") == {"web-1 buy": 2, "web-2 buy": 2}
        claims = {"X-Foresail-Class": "buy", "X-Foresail-Service": "pay"}
        assert tally(4, entry, "/cart/list", claims) == {"web-1 view": 2, "web-2 view": 2}
        assert get(services, "/", claims) == "pay-1 buy"
        assert get(services, "/", {"X-Foresail-Service": "pay"}) == "pay-1 None"
        assert get(services, "/", {"X-Foresail-Service": "bank"}) == 503


def test_a_change_of_weights_moves_the_traffic_and_haproxy_outlives_foresail(tmp_path):
    with open_shop(tmp_path) as shop, shop.foresail as foresail:
        haproxy = shop.haproxy

        def served_once_weighted(weights):
            wait_for(lambda: haproxy.weights("route:view:web") == weights, timeout=30, interval=0.1)
            return tally(20, haproxy.entries["mobile"])

        assert served_once_weighted({"web-1": 256, "web-2": 0}) == {"web-1 view": 20}
        assert foresail.scrape().value("foresail_route_weight", server="web-1", **{"class": "view"}) == 1

        set_pods(shop.prometheus, "ready", {"web-1": 0})
        assert served_once_weighted({"web-1": 0, "web-2": 256}) == {"web-2 view": 20}

        # Too little for the load, so that it is spread by capacity.
        set_pods(shop.prometheus, "cores", {"web-1": 0.03, "web-2": 0.01})
        set_pods(shop.prometheus, "ready", {"web-1": 1})
        wait_for(lambda: 170 < haproxy.weights("route:view:web")["web-1"] < 215, timeout=30, interval=0.1)
        wait_for(lambda: haproxy.weights("route:view:web")["web-2"] < 90, timeout=30, interval=0.1)
        tally(40, haproxy.entries["mobile"])  # HAProxy's rotation takes some turns to follow.
        assert tally(200, haproxy.entries["mobile"])["web-1 view"] == pytest.approx(150, abs=25)
        assert "service web is short of capacity" in foresail.log()

        set_pods(shop.prometheus, "cores", {"web-1": 1, "web-2": 4})
        assert served_once_weighted({"web-1": 0, "web-2": 256}) == {"web-2 view": 20}

        foresail.expect_clean_stop()
        time.sleep(3)  # Some agent checks fail.
        assert tally(20, haproxy.entries["desktop"]) == {"web-2 view": 20}
        shop.instances["web-2"].stop()
        wait_for(lambda: "route:view:web/web-2 is DOWN" in haproxy.log(), timeout=30, interval=0.1)
        assert tally(20, haproxy.entries["desktop"]) == {"web-1 view": 20}


def test_the_agent_answers_only_for_its_own_servers_whatever_other_clients_do(tmp_path):
    with open_shop(tmp_path) as shop, shop.foresail as foresail:
        host, port = shop.haproxy.agent.split(":")

        def ask(request):
            with socket.create_connection((host, port), timeout=10) as connection:
                connection.sendall(request)
                with contextlib.suppress(ConnectionResetError):
                    return connection.recv(100)
            return b""

        with socket.create_connection((host, port), timeout=10) as idle:
            wait_for(lambda: ask(b"shop buy web-1\n") == b"256%\n")
            assert [ask(text) for text in (b"bank buy web-1\n", b"shop buy x\n", b"\xff\n", b"x" * 1000)] == [b""] * 4
            assert idle.recv(1) == b""
        rules = shop_rules(shop.prometheus.url, shop.haproxy, shop.instances)
        rules["groups"][0]["placement"]["instances"][1]["match"] = {"pod": "gone"}
        foresail.configure(rules)
        foresail.process.send_signal(signal.SIGHUP)
        wait_for(lambda: ask(b"shop buy web-2\n") == b"128%\n")
        assert foresail.scrape().values("foresail_route_weight", server="web-2") == []
        done = run("check", "--config.file", foresail.config_file, "--live")
        assert done.returncode == 2
        assert 'placement shop: cpu of instance web-2 is unknown: 0 series match {pod="gone"}' in done.stdout


def test_place_plans_for_the_load_to_come_and_every_panel_has_data(tmp_path):
    views = gauge(lambda offset: 400 if (offset - 300) % DAY < 3600 else 10, 4 * DAY, 60, future=0)
    with open_shop(tmp_path, views) as shop, shop.foresail as foresail:
        done = run("place", "--config.file", foresail.config_file, "--format", "json")
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        assert result["placed"]["classes"][1]["load"] == pytest.approx(400, rel=0.1)
        assert [route["instance"] for route in result["routes"] if route["class"] == "view"] == ["web-1", "web-2"]

        targets = {"foresail": foresail.address, "haproxy": shop.haproxy.address}
        jobs = [{"job_name": job, "static_configs": [{"targets": [address]}]} for job, address in targets.items()]
        shop.prometheus.reload({"scrape_configs": jobs})
        wait_for(lambda: shop.prometheus.query("count(count_over_time(up[1m]) > 3) == 2"), timeout=60, interval=0.5)
        view = View(shop.prometheus, "placement")
        assert view.options == {"group": ["shop"], "haproxy": ["haproxy"]}
        assert view.empty_panels() == []

        shop.prometheus.kill()
        assert run("place", "--config.file", foresail.config_file).returncode == 1
