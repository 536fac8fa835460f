"""Input past a limit is refused by name, by a process with little memory and time."""

import json
import re
import subprocess
import time

import pytest
import yaml
from harness import FaultProxy, Prometheus
from harness.foresail import BINARY, rule_file
from harness.wire import read_response

NOWHERE = "http://127.0.0.1:1"
RULE = {"name": "requests", "expr": "load"}
SAMPLES = {"Content-Type": "application/x-protobuf"}
STREAMED = {"Content-Type": "application/x-streamed-protobuf; proto=prometheus.ChunkedReadResponse"}


def refusal(*arguments):
    capped = ["prlimit", f"--data={512 << 20}", "--cpu=10", BINARY]
    done = subprocess.run([*capped, *arguments], capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode in (1, 2), done.stderr
    return done.stdout + done.stderr


def with_rule(**keys):
    return yaml.safe_dump(rule_file(NOWHERE, RULE | keys))


def with_placement(**keys):
    group = {"name": "shop", "placement": {"machines": [{"name": "a", "cpu": 1, "memory": 1}], **keys}}
    return yaml.safe_dump({"prometheus": {"url": NOWHERE}, "groups": [group]})


def doubling_anchors():
    levels = "".join(f"  - &level{i + 1} {{<<: [*level{i}, *level{i}]}}\n" for i in range(60))
    return f"rule_files:\n  - &level0 {{}}\n{levels}prometheus: *level60\n"


FILES = {
    "over the limit of 4096 KiB": lambda: "#" * (5 << 20),
    "not valid YAML": lambda: "[" * 1_000_000,
    ":2: this is not valid YAML: a stray comma": lambda: "{a: 1}\n, {b: 2}",
    "merges over 32 mappings": doubling_anchors,
    "over 10000 rules": lambda: json.dumps(rule_file(NOWHERE, *(RULE | {"name": f"r{i}"} for i in range(10_001)))),
    "name is over 200 bytes": lambda: with_rule(name="n" * 201),
    "expr: .*16 KiB": lambda: with_rule(expr="a+" * 10_000 + "a"),
    "expr: .*64": lambda: with_rule(expr="(" * 5000 + "a" + ")" * 5000),
    "over 16 inputs": lambda: with_rule(inputs={f"i{i}": "a" for i in range(17)}),
    "exclude has over 1000": lambda: with_rule(exclude=[{"from": 0, "to": 1}] * 1001),
    "over 100 events": lambda: with_rule(scale={"target": 1, "events": [{"at": "9:00", "for": "1h", "min": 2}] * 101}),
    "over 32 KiB": lambda: yaml.safe_dump(rule_file(NOWHERE, RULE, authorization={"credentials": "x" * 40_000})),
    "ahead has over 100": lambda: with_rule(ahead=["1m"] * 101),
    "history .* is over 1500000 steps": lambda: with_rule(history="90y"),
    "horizon .* is over 24h or 720 steps": lambda: with_rule(horizon="90y"),
    "instances has over 2000": lambda: with_placement(instances=[{}] * 2001),
    "max_series cannot be": lambda: with_rule(max_series=10**9),
}


@pytest.mark.parametrize("message", FILES)
def test_a_rule_file(tmp_path, message):
    (tmp_path / "rules.yml").write_text(FILES[message]())
    assert re.search(message, refusal("check", "--config.file", tmp_path / "rules.yml"))


def series_with_1001_labels():
    labels = ",".join(f'l{i}="x"' for i in range(1000))
    return read_response({f"load{{{labels}}}": [(time.time(), 1)]})


REPLIES = {
    "over 1000 labels": ("remote_read", SAMPLES, series_with_1001_labels),
    "nests over 32 deep": ("query_range", {}, lambda: b'{"data":' + b"[" * 1_000_000),
    "frame is over the limit of 50 MB": ("remote_read", STREAMED, lambda: b"\xff\xff\xff\xff\x7f"),
    "unpacks to over 256 MiB": ("remote_read", SAMPLES, lambda: b"\xff\xff\xff\xff\x0f"),
}


@pytest.mark.parametrize("read", ["remote_read", "query_range"])
def test_series_and_their_labels(tmp_path, read):
    sample = [(time.time() - 5, 1)]
    rules = [{"name": name, "expr": name} for name in ("many", "wordy")]
    with Prometheus(tmp_path / "prometheus") as prometheus:
        prometheus.write({f'wordy{{query="{"x" * 20_000}"}}': sample})
        for thousand in range(21):
            prometheus.write({f'many{{pod="{thousand}-{pod}"}}': sample for pod in range(1000)})
        (tmp_path / "rules.yml").write_text(yaml.safe_dump(rule_file(prometheus.url, *rules, read=read)))
        printed = refusal("check", "--live", "--config.file", tmp_path / "rules.yml")
    assert re.search("more than 20000 series.*raise max_series", printed)
    assert "labels are over the limit of 16 KiB at query" in printed


@pytest.mark.parametrize("message", REPLIES)
def test_a_reply(tmp_path, message):
    read, headers, body = REPLIES[message]
    with FaultProxy(NOWHERE) as proxy:
        proxy.answer(200, body(), headers)
        proxy.answer(404, path="buildinfo")
        (tmp_path / "rules.yml").write_text(yaml.safe_dump(rule_file(proxy.url, RULE, read=read)))
        assert message in refusal("check", "--live", "--config.file", tmp_path / "rules.yml")


@pytest.mark.parametrize(
    ("message", "text", "flags"),
    [
        ("over the limit of 65536 KiB", None, []),
        ("1000 columns", "1767571200" + ",1" * 1_000_000, []),
        ("over 1500000 steps", "1000000000,1\n1767571200,2\n", ["--step", "1s", "--history", "30y"]),
    ],
    ids=["size", "columns", "history"],
)
def test_a_trace(tmp_path, message, text, flags):
    (tmp_path / "trace.csv").write_text(text or "")
    assert message in refusal("backtest", "--input", tmp_path / "trace.csv" if text else "/dev/zero", *flags)
