"""HAProxy on a generated config, the instances behind it, and clients before it."""

import http.client
import http.server
import statistics
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness.foresail import Scrape, run
from harness.servers import Server, free_port

PROGRAM = "/usr/sbin/haproxy"


class Instance(http.server.ThreadingHTTPServer):
    """It takes `seconds` for each request, however many it has, and answers with its name and the class that it saw."""

    request_queue_size = 512

    def __init__(self, name, seconds=0.0):
        self.healthy = True

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                if self.path == "/health" and not self.server.healthy:
                    self.send_error(500)
                    return
                time.sleep(seconds)
                self.wfile.write(f"HTTP/1.0 200 OK\r\n\r\n{name} {self.headers['X-Foresail-Class']}".encode())

        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def handle_error(self, *_):
        """Health checks hang up rudely."""

    def stop(self):
        self.shutdown()
        self.server_close()

    def __exit__(self, *_):
        self.stop()


class Haproxy(Server):
    """Its `settings` go in a placement, and `generate` then configures it. Its own port has its metrics."""

    def __init__(self, folder, entries, **settings):
        super().__init__(folder)
        self.entries = {name: f"127.0.0.1:{free_port()}" for name in entries}
        self.services, self.agent = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
        addresses = {"entries": self.entries, "services": self.services, "metrics": self.address, "agent": self.agent}
        self.settings = {**addresses, "queue": f"127.0.0.1:{free_port()}", "max_connections": 100, **settings}

    def generate(self, rule_file):
        done = run("generate", "haproxy", "--config.file", rule_file)
        assert (done.returncode, done.stderr) == (0, "")
        (self.folder / "haproxy.cfg").write_text(done.stdout)
        return self

    def command(self):
        return [PROGRAM, "-db", "-dW", "-f", self.folder / "haproxy.cfg"]

    def is_ready(self):
        return self.fetch("/metrics")

    def scrape(self):
        return Scrape(self.fetch("/metrics").decode())

    def weights(self, route):
        found = ((labels, value) for name, labels, value in self.scrape().samples if name == "haproxy_server_weight")
        return {have["server"]: value for have, value in found if have["proxy"] == route and ":" not in have["server"]}


def get(address, path="/", headers=None, patience=30):
    """The text of the answer, the status if that is not 200, or None if it is too late."""
    connection = http.client.HTTPConnection(address, timeout=patience)
    try:
        connection.request("GET", path, headers=headers or {})
        reply = connection.getresponse()
        return reply.read().decode() if reply.status == 200 else reply.status
    except TimeoutError:
        return None
    finally:
        connection.close()


def tally(count, *request):
    return Counter(get(*request) for _ in range(count))


def keep_asking(clients, seconds):
    """Each client, an address and a path, asks again as soon as it is answered. Gives each one's waits."""
    end = time.monotonic() + seconds

    def ask(client):
        waits = []
        while (began := time.monotonic()) < end:
            assert isinstance(answer := get(*client), str), answer
            waits.append(time.monotonic() - began)
        return waits

    with ThreadPoolExecutor(len(clients)) as pool:
        return list(pool.map(ask, clients))


def arrive(address, rates, seconds, patience=30):
    """Asks for each path at its rate, however slow the answers. Gives the share served of each one's second half."""
    arrivals = sorted((i / rate, path) for path, rate in rates.items() for i in range(seconds * rate))
    began, late = time.monotonic(), {path: [] for path in rates}
    with ThreadPoolExecutor(len(arrivals)) as pool:
        for at, path in arrivals:
            time.sleep(max(0, began + at - time.monotonic()))
            answer = pool.submit(get, address, path, patience=patience)
            if at >= seconds / 2:
                late[path].append(answer)
    return {path: statistics.mean(isinstance(one.result(), str) for one in late[path]) for path in rates}
