"""Slow clients keep nobody else out, and ordinary ones get their whole answer."""

import contextlib
import http.client
import os
import select
import socket
import threading
import time

import pytest
from harness import wait_for
from harness.foresail import Foresail, rule_file
from harness.servers import free_port

NOWHERE = "http://127.0.0.1:1"
RULES = rule_file(NOWHERE, {"name": "requests", "expr": "load"})
PAST_THE_DEADLINE = 7  # Seconds.
OVER_THE_CONNECTION_LIMIT = 260
SCRAPE = b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"
# What a client sends first, and what it then sends again and again.
TRICKLES = {
    "headers": (b"GET /metrics HTTP/1.1\r\nX-Long: ", b"a"),
    "body": (b"POST /api/v1/read HTTP/1.1\r\nHost: x\r\nContent-Length: 9999\r\n\r\n", b"a"),
    "chunks": (b"POST /nowhere HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n", b"1\r\na\r\n"),
    "unwanted body": (b"PUT /nowhere HTTP/1.1\r\nHost: x\r\nContent-Length: 9999\r\n\r\n", b"a"),
    "refused body": (b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 9999999\r\n\r\n", b"a"),
    "after the answer": (b"GET /-/healthy HTTP/1.1\r\nHost: x\r\n\r\n", b"a"),
}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Takes one request at a time, and has a /metrics page that is larger than the kernel's buffers."""
    rules = ({"name": f"r{i}{'x' * 180}", "expr": "load", "model": "holt"} for i in range(2000))
    config = rule_file(NOWHERE, *rules, interval="1m")
    with Foresail(tmp_path_factory.mktemp("large"), config, ["--web.max-requests=1"]) as foresail:
        yield foresail


def connect(port, beginning):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.settimeout(60)
    connection.connect(("127.0.0.1", port))
    connection.sendall(beginning)
    return connection


def reply_on(connection):
    reply = http.client.HTTPResponse(connection)
    reply.begin()
    return reply


@contextlib.contextmanager
def trickling(port, count, beginning, more):
    """Yields the set of connections that the server has not dropped yet."""
    with contextlib.ExitStack() as stack:
        alive = {stack.enter_context(connect(port, beginning)) for _ in range(count)}
        done = threading.Event()

        def trickle():
            while not done.wait(0.2):
                for connection in list(alive):
                    try:
                        connection.sendall(more)
                    except OSError:
                        alive.remove(connection)

        thread = threading.Thread(target=trickle)
        thread.start()
        stack.callback(thread.join)
        stack.callback(done.set)
        yield alive


@pytest.mark.parametrize("kind", TRICKLES)
def test_trickled_requests_are_dropped_and_hold_up_neither_probes_nor_scrapes(tmp_path, kind):
    with Foresail(tmp_path, RULES) as foresail:
        wait_for(lambda: foresail.fetch("/-/ready"), timeout=60)
        with trickling(foresail.port, OVER_THE_CONNECTION_LIMIT, *TRICKLES[kind]) as alive:
            assert foresail.fetch("/-/healthy")
            assert foresail.fetch("/-/ready")
            assert wait_for(foresail.scrape, timeout=60).value("foresail_build_info") == 1
            wait_for(lambda: not alive, timeout=60)


def test_at_the_connection_limit_only_the_slowest_client_gives_way(tmp_path):
    with (
        Foresail(tmp_path, RULES, ["--web.max-connections=2"]) as foresail,
        connect(foresail.port, SCRAPE[:-2]) as first,
        connect(foresail.port, SCRAPE[:-2]) as second,
    ):
        assert foresail.fetch("/-/healthy")
        second.sendall(SCRAPE[-2:])
        assert reply_on(second).status == 200
        assert first.recv(1) == b""


def test_a_slow_reader_gives_way_to_a_scrape(large):
    wait_for(lambda: large.fetch("/static/status.css"), timeout=60)
    with connect(large.port, SCRAPE) as connection:
        reply = reply_on(connection)

        def read_a_little_and_scrape():
            reply.read(1024)
            return large.fetch("/metrics")

        wait_for(read_a_little_and_scrape, timeout=60, interval=0.1)
        with pytest.raises(http.client.IncompleteRead):
            reply.read()


def test_a_slow_reader_of_a_small_page_is_not_counted_as_a_request(large):
    wait_for(lambda: large.fetch("/static/status.css"), timeout=60)
    with connect(large.port, b"GET /static/status.js HTTP/1.1\r\nHost: x\r\n\r\n") as connection:
        assert reply_on(connection).status == 200
        assert large.fetch("/static/status.css")


def test_a_steady_reader_may_take_longer_than_the_deadline(large):
    wait_for(lambda: large.fetch("/static/status.css"), timeout=60)
    with connect(large.port, SCRAPE) as connection:
        reply = reply_on(connection)
        size, page = reply.length, b""
        for _ in range(10 * PAST_THE_DEADLINE):
            page += reply.read(16 << 10)
            time.sleep(0.1)
        assert len(page) < size
        assert len(page + reply.read()) == size


def test_a_reload_may_take_longer_than_the_deadline(tmp_path):
    with Foresail(tmp_path, RULES, ["--web.enable-lifecycle", "--web.max-connections=2"]) as foresail:
        text = foresail.config_file.read_text()
        foresail.config_file.unlink()
        os.mkfifo(foresail.config_file)
        with connect(foresail.port, b"POST /-/reload HTTP/1.1\r\nHost: x\r\n\r\n") as reload:
            with foresail.config_file.open("w") as pipe, connect(foresail.port, b""):
                assert foresail.fetch("/-/healthy")
                assert not select.select([reload], [], [], PAST_THE_DEADLINE)[0]
                pipe.write(text)
            assert reply_on(reload).status == 200


def test_a_refusal_reaches_a_client_that_is_still_sending(tmp_path):
    with Foresail(tmp_path, RULES) as foresail:
        body = b"a" * (8 << 20)
        for sized_or_chunked in (body, iter([body])):
            with pytest.raises(OSError, match=r"413.*1 MiB"):
                foresail.fetch("/api/v1/read", sized_or_chunked)
        with pytest.raises(OSError, match=r"400.*16 KiB"):
            foresail.fetch("/metrics", headers={"X-Long": "a" * 17_000})
        with connect(foresail.port, b"junk\r\n\r\n") as connection:
            assert reply_on(connection).status == 400


def test_trickled_lines_do_not_turn_an_agent_check_away(tmp_path):
    placement = {
        "machines": [{"name": "a", "cpu": 8, "memory": 8}],
        "classes": [{"name": "buy", "load": 1, "chain": [{"service": "web", "work": 0.01}]}],
        "instances": [{"name": "only", "service": "web", "machine": "a", "cpu": 1, "memory": 0}],
    }
    config = {"prometheus": {"url": NOWHERE}, "groups": [{"name": "shop", "interval": "1s", "placement": placement}]}
    port = free_port()

    def check():
        with connect(port, b"shop buy only\n") as connection:
            return connection.recv(100)

    with Foresail(tmp_path, config, [f"--haproxy.agent-address=127.0.0.1:{port}"]):
        wait_for(lambda: check() == b"256%\n", timeout=60)
        with trickling(port, OVER_THE_CONNECTION_LIMIT, b"", b"a") as alive:
            assert check() == b"256%\n"
            wait_for(lambda: not alive, timeout=60)
