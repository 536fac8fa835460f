"""Worker processes behind HAProxy, and steady requests to them."""

import asyncio
import contextlib
import socket
import subprocess
import sys
import threading
import time

from harness.haproxy import PROGRAM
from harness.servers import Server, free_port

# It serves one request at a time, for as long as a file says.
WORKER = """
import socket, sys, time
listener = socket.socket(fileno=int(sys.argv[1]))
while True:
    with listener.accept()[0] as client, open(sys.argv[2]) as seconds:
        client.recv(4096)
        time.sleep(float(seconds.read()))
        client.sendall(b"HTTP/1.0 200 OK\\r\\nContent-Length: 0\\r\\n\\r\\n")
"""

CONFIG = """
global
  maxconn 1000
  stats socket ipv4@127.0.0.1:{admin} level admin
defaults
  mode http
  timeout connect 5s
  timeout client 10s
  timeout server 10s
  timeout queue 1s
frontend metrics
  bind {metrics}
  http-request use-service prometheus-exporter
listen web
  bind 127.0.0.1:{entry}
  default-server maxconn 1
{servers}
"""


class WorkerPool(Server):
    """Its own port has HAProxy's metrics. A request waits in HAProxy's queue until a worker in use is free."""

    def __init__(self, folder, size, seconds):
        super().__init__(folder)
        self._admin, self._entry, self._workers, self._in_use = free_port(), free_port(), [], size
        self._size, self._done = size, threading.Event()
        self.set_service_time(seconds)

    def set_service_time(self, seconds):
        (self.folder / "next").write_text(str(seconds))
        (self.folder / "next").replace(self.folder / "seconds")

    def command(self):
        servers = []
        for index in range(self._size):
            with socket.create_server(("127.0.0.1", 0)) as listener:
                line = [sys.executable, "-S", "-c", WORKER, str(listener.fileno()), self.folder / "seconds"]
                self._workers.append(subprocess.Popen(line, pass_fds=[listener.fileno()]))
                servers.append(f"  server w{index} 127.0.0.1:{listener.getsockname()[1]}")
        text = CONFIG.format(admin=self._admin, metrics=self.address, entry=self._entry, servers="\n".join(servers))
        (self.folder / "haproxy.cfg").write_text(text)
        return [PROGRAM, "-db", "-f", self.folder / "haproxy.cfg"]

    def is_ready(self):
        return self.fetch("/metrics")

    def scale(self, count):
        changed = range(*sorted((self._in_use, count)))
        verb, self._in_use = "enable" if count > self._in_use else "disable", count
        for index in changed:
            with socket.create_connection(("127.0.0.1", self._admin)) as admin:
                admin.sendall(f"{verb} server web/w{index}\n".encode())
                admin.recv(4096)

    def offer(self, rate):
        """Until it is killed, however slow the answers."""
        threading.Thread(target=asyncio.run, args=[self._arrive(rate)], daemon=True).start()

    async def _arrive(self, rate):
        asking, due = set(), time.monotonic()
        while not self._done.is_set():
            due += 1 / rate
            await asyncio.sleep(due - time.monotonic())
            asking.add(task := asyncio.create_task(self._ask()))
            task.add_done_callback(asking.discard)

    async def _ask(self):
        with contextlib.suppress(OSError):
            reader, writer = await asyncio.open_connection("127.0.0.1", self._entry)
            with contextlib.closing(writer):
                writer.write(b"GET / HTTP/1.0\r\n\r\n")
                await reader.read()

    def kill(self):
        self._done.set()
        super().kill()
        for worker in self._workers:
            worker.kill()
            worker.wait()
