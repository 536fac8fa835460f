"""Prometheus and VictoriaMetrics as context managers, loaded with generated history."""

import json
import math
import os
import re
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterable, Mapping
from pathlib import Path

import yaml

from harness.wire import write_request

REPO = Path(__file__).resolve().parents[3]

# From a series, such as 'up{job="web"}', to its (Unix seconds, value) pairs in order of time.
History = Mapping[str, Iterable[tuple[float, float]]]

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(predicate, timeout=10.0, interval=0.02):
    """Returns the first true result of `predicate`. An OSError, as from a server that is not up yet, is a false one."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            if result := predicate():
                return result
        except OSError as error:
            result = error
        if time.monotonic() > deadline:
            raise TimeoutError(f"{predicate} still gives {result!r} after {timeout} s")
        time.sleep(interval)


def find_tool(program, package=None):
    """The path of a program on PATH, or in the conda-forge environment `package`. None if it is not installed."""
    if package is None:
        return shutil.which(program)
    return shutil.which(program, path=Path(os.environ.get("FORESAIL_TOOLS", REPO / ".tools")) / package / "bin")


class Server:
    """A process that serves HTTP on a loopback port. It keeps its port and its folder over stop() and start()."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}"
        self.process = None

    def command(self):
        raise NotImplementedError

    def is_ready(self):
        raise NotImplementedError

    def log(self):
        """What the process has printed since it was last started."""
        return (self.folder / "log").read_text(errors="replace")

    def start(self):
        with (self.folder / "log").open("wb") as log:
            self.process = subprocess.Popen(self.command(), stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            wait_for(lambda: self.process.poll() is not None or self.is_ready(), timeout=60)
            assert self.process.poll() is None, f"{self.command()[0]} exited:\n{self.log()}"
        except BaseException:
            self.kill()
            raise

    def stop(self):
        """Lets the process shut down in good order."""
        self.process.terminate()
        try:
            self.process.wait(timeout=15)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def fetch(self, path, body=None, headers=None):
        """The body of the reply to a GET, or to a POST if there is a `body`."""
        request = urllib.request.Request(self.url + path, body, headers or {})
        try:
            with _direct.open(request, timeout=60) as reply:
                return reply.read()
        except urllib.error.HTTPError as error:
            raise OSError(f"{path} answered {error.code}: {error.read()!r}") from None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


class _QueryServer(Server):
    def query(self, expr, at=None):
        """The API's own result: [{"metric": {...}, "value": [seconds, "1.5"]}, ...]."""
        return self._ask("query", query=expr, **({} if at is None else {"time": f"{at:.3f}"}))

    def query_range(self, expr, start, end, step):
        """The API's own result: [{"metric": {...}, "values": [[seconds, "1.5"], ...]}, ...]. Times are in seconds."""
        return self._ask("query_range", query=expr, start=f"{start:.3f}", end=f"{end:.3f}", step=step, nocache=1)

    def _ask(self, route, **form):
        return json.loads(self.fetch(f"/api/v1/{route}", urllib.parse.urlencode(form).encode()))["data"]["result"]


class Prometheus(_QueryServer):
    """`config` is merged into a prometheus.yml that scrapes nothing, but would do so every second."""

    def __init__(self, folder, history=None, config=None, flags=(), program="prometheus"):
        super().__init__(folder)
        self._program = program
        self._flags = list(flags)
        self._write_config(config)
        if history:
            self._load(history)

    def command(self):
        return [
            self._program,
            f"--config.file={self.folder / 'prometheus.yml'}",
            f"--storage.tsdb.path={self.folder / 'data'}",
            "--storage.tsdb.retention.time=10y",
            f"--web.listen-address={self.address}",
            "--web.enable-lifecycle",
            "--web.enable-remote-write-receiver",
            *self._flags,
        ]

    def is_ready(self):
        # Unlike /-/ready, the log needs neither TLS nor a password.
        return "Server is ready to receive web requests" in self.log()

    def reload(self, config):
        self._write_config(config)
        self.fetch("/-/reload", b"")

    def write(self, history):
        """Appends by remote write, which can carry STALE. Samples must be within an hour of the newest one stored."""
        headers = {"Content-Type": "application/x-protobuf", "Content-Encoding": "snappy"}
        self.fetch("/api/v1/write", write_request(history), headers)

    def _write_config(self, config):
        config = dict(config or {})
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s", **config.get("global", {})}
        (self.folder / "prometheus.yml").write_text(yaml.safe_dump(config))

    def _load(self, history):
        # promtool truncates to milliseconds, so a tenth of one keeps 0.001 from becoming 0.000999.
        lines = (f"{series} {value} {at:.3f}1\n" for series, samples in history.items() for at, value in samples)
        text = self.folder / "history.txt"
        text.write_text("".join(lines) + "# EOF\n")
        create = ["promtool", "tsdb", "create-blocks-from", "openmetrics", "-q", "--max-block-duration=1500h"]
        subprocess.run([*create, text, self.folder / "data"], check=True)
        text.unlink()


class VictoriaMetrics(_QueryServer):
    def __init__(self, folder, history=None, flags=()):
        super().__init__(folder)
        self._flags = list(flags)
        self._unloaded = history

    def command(self):
        return [
            "victoria-metrics",
            f"-storageDataPath={self.folder / 'data'}",
            "-retentionPeriod=10y",
            f"-httpListenAddr={self.address}",
            *self._flags,
        ]

    def is_ready(self):
        return self.fetch("/health")

    def start(self):
        super().start()
        history, self._unloaded = self._unloaded, None
        try:
            if history:
                self.write(history)
        except BaseException:
            self.kill()
            raise

    def write(self, history):
        """Returns once queries see the samples. VictoriaMetrics stores no NaN."""
        rows = ((series, at, value) for series, samples in history.items() for at, value in samples)
        lines = [f"{series} {value} {round(at * 1000)}\n" for series, at, value in rows if not math.isnan(value)]
        stored = self._flush()
        self.fetch("/api/v1/import/prometheus", "".join(lines).encode())
        # The import is acknowledged, and counted as added, before its rows are in storage.
        wait_for(lambda: self._flush() >= stored + len(lines), timeout=30, interval=0.1)
        self._flush()

    def _flush(self):
        """Makes what is in storage searchable, and says how many rows that is."""
        self.fetch("/internal/force_flush")
        counts = re.findall(rb'^vm_rows{type="storage/\w+"} (\d+)', self.fetch("/metrics"), re.MULTILINE)
        return sum(map(int, counts))
