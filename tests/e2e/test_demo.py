"""scripts/demo, run as a user runs it."""

import contextlib
import json
import math
import os
import re
import signal
import socket
import subprocess
import time
import urllib.request
from collections import namedtuple
from pathlib import Path

import pytest

DEMO = Path(__file__).resolve().parents[2] / "scripts" / "demo"
Row = namedtuple("Row", "load forecast pr rr desired burst models")
ROW = re.compile(r"^\d\d:\d\d:\d\d +([\d.]+) +([\d.]+) +(\d+) +(\d+) +(\d+) +(yes|no) +(.+)$", re.MULTILINE)


class Demo:
    def __init__(self, folder, arguments):
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.log = folder / "output"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [DEMO, "--port", "0", "--prometheus-port", "0", *arguments],
                cwd=folder,
                env=os.environ | {"TMPDIR": str(self.temporary)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                # A shell cannot trap a signal that it was born ignoring, as a background job's SIGINT is.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def output(self):
        return self.log.read_text()

    @property
    def rows(self):
        return [Row(*map(float, cells[:5]), *cells[5:]) for cells in ROW.findall(self.output)]

    def await_forecast(self):
        deadline = time.monotonic() + 300
        while not self.rows:
            assert self.process.poll() is None and time.monotonic() < deadline, self.output
            time.sleep(0.2)

    def address(self, name):
        return re.search(rf"^{name} +(http://127\.0\.0\.1:\d+)/", self.output, re.MULTILINE)[1]

    def query(self, expression):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"{self.address('Prometheus')}/api/v1/query?query={expression}", timeout=10) as reply:
            return json.load(reply)["data"]["result"]

    def processes(self):
        """Maps the id of each live process in the demo's session to its name."""
        found = {}
        for stat in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                pid, name, state, session = re.match(r"(\d+) \((.*)\) (.) \d+ \d+ (\d+)", stat.read_text()).groups()
                if int(session) == self.process.pid and state != "Z":
                    found[int(pid)] = name
        return found

    def assert_ends_cleanly(self, status):
        assert self.process.wait(timeout=300) == status, self.output
        assert self.processes() == {}
        assert list(self.temporary.iterdir()) == []


@pytest.fixture
def start(tmp_path):
    demos = []

    def start_demo(*arguments):
        demos.append(Demo(tmp_path, arguments))
        return demos[-1]

    yield start_demo
    for demo in demos:
        demo.process.terminate()
        demo.process.wait(timeout=30)


def test_a_burst_raises_the_flag_and_the_replicas(start):
    demo = start("--duration", "45s")
    demo.await_forecast()
    (series,) = demo.query("foresail_desired_replicas")
    assert series["metric"].items() >= {"rule": "requests", "namespace": "shop", "deployment": "web"}.items()
    assert len(demo.query("http_requests_total")) == 1, "history and scrapes should be one series"
    assert demo.query("http_requests_total%20offset%2013d")
    demo.assert_ends_cleanly(0)

    calm = demo.rows[0]
    peak = max(demo.rows, key=lambda row: row.load)
    assert (calm.burst, peak.burst) == ("no", "yes"), demo.output
    assert peak.load > 3 * calm.load, demo.output
    assert peak.desired >= peak.rr >= calm.rr + 5, demo.output


def test_a_trace_plays_on_a_free_port_until_ctrl_c(start, tmp_path):
    rows = (f"{1700000000 + 60 * i};1;{7000 + 500 * math.sin(i * math.tau / 1440):.0f},5\n" for i in range(3000))
    (tmp_path / "my load.csv").write_text("time;errors;requests\n" + "".join(rows))
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        demo = start("my load.csv", "--column=requests", "--prometheus-port", str(port))
        demo.await_forecast()
    assert not demo.address("Prometheus").endswith(f":{port}")
    assert "carries 500 req/s" in demo.output
    assert demo.rows[0].forecast == pytest.approx(7150, rel=0.1)
    os.killpg(demo.process.pid, signal.SIGINT)
    demo.assert_ends_cleanly(0)


def test_the_audit_of_the_generated_cluster(start):
    demo = start("--audit-only")
    assert demo.process.wait(timeout=600) == 0, demo.output
    verdicts = dict(re.findall(r"^(\w+/\w+) +(\w+) +[\d.]+ ", demo.output, re.MULTILINE))
    assert len(verdicts) == 5
    assert verdicts.items() >= {"office/wiki": "saves", "store/orders": "protects"}.items()
    assert "unknown" not in verdicts.values()


def test_sigterm_stops_everything(start):
    demo = start()
    demo.await_forecast()
    assert {"demo_shop", "prometheus", "foresail"} <= set(demo.processes().values())
    demo.process.terminate()
    demo.assert_ends_cleanly(0)


def test_a_server_that_dies_ends_the_demo_with_its_log(start):
    demo = start()
    demo.await_forecast()
    (prometheus,) = (pid for pid, name in demo.processes().items() if name == "prometheus")
    os.kill(prometheus, signal.SIGKILL)
    demo.assert_ends_cleanly(1)
    assert "prometheus stopped unexpectedly" in demo.output
    assert "level=" in demo.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--duration", "soon"], "soon is not a duration"),
        (["--duration"], "--duration needs a value"),
        (["--colour", "red"], "unknown option --colour"),
        (["--port", "70000"], "70000 is not a port"),
        (["--column", "load"], "name its file too"),
        (["gone.csv"], "gone.csv: cannot be read"),
        (["bad.csv"], 'bad.csv:3: "many" is not a number'),
    ],
)
def test_bad_input_is_refused(start, tmp_path, arguments, message):
    (tmp_path / "bad.csv").write_text("time,load\n1700000000,1\n1700000060,many\n")
    demo = start(*arguments)
    demo.assert_ends_cleanly(2)
    assert message in demo.output
