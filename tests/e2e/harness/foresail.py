"""The product under test: `foresail serve` as a server, and its other commands."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

import yaml

from harness.servers import REPO, Server, wait_for

BINARY = Path(os.environ.get("FORESAIL", REPO / "build" / "foresail"))


def _would_leave_loopback(arguments):
    """`generate keda` and `generate hpa` ask the rule file's Prometheus, which in an example is a cluster's."""
    if arguments[:2] not in (("generate", "keda"), ("generate", "hpa")) or "--config.file" not in arguments:
        return False
    file = Path(arguments[arguments.index("--config.file") + 1])
    return "--offline" not in arguments and file.is_file() and "://127.0.0.1" not in file.read_text()


def run(*arguments, timeout=120):
    if _would_leave_loopback(arguments):
        arguments = (*arguments, "--offline")
    return subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True, timeout=timeout, check=False)


def commands(*parents):
    listed = run(*parents, "--help").stdout.partition("Subcommands:")[2].partition("Example:")[0]
    names = re.findall(r"^  (\w+)", listed, re.MULTILINE)
    return [parents, *(command for name in names for command in commands(*parents, name))]


def rule_file(url, *rules, interval="500ms", **client):
    return {
        "prometheus": {"url": url, **client},
        "groups": [{"name": "shop", "interval": interval, "rules": list(rules)}],
    }


def gauge(value_at, past, step=15, future=240):
    """Samples of a function of the seconds from now. They run on into the future, which serves as the live load."""
    now = int(time.time())
    return [(now + offset, value_at(offset)) for offset in range(-past, future, step)]


def counter(rate_at, past, step=15, future=240):
    total, samples = 0.0, []
    for at, rate in gauge(rate_at, past, step, future):
        total += rate * step
        samples.append((at, total))
    return samples


class Scrape:
    def __init__(self, text):
        self.text = text
        self.samples = [
            (name, dict(re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels)), float(value))
            for name, labels, value in re.findall(r"^([\w:]+)(\{.*\})? (\S+)$", text, re.MULTILINE)
        ]

    def values(self, name, **labels):
        return [value for found, have, value in self.samples if found == name and labels.items() <= have.items()]

    def value(self, name, **labels):
        """The only match, or None."""
        values = self.values(name, **labels)
        assert len(values) <= 1, f"{name}{labels} matches {values}"
        return values[0] if values else None


class Foresail(Server):
    def __init__(self, folder, config, flags=()):
        super().__init__(folder)
        self.config_file = self.folder / "foresail.yml"
        self._flags = list(flags)
        self.configure(config)

    def configure(self, config):
        self.config_file.write_text(yaml.safe_dump(config))

    def command(self):
        return [
            BINARY,
            "serve",
            f"--config.file={self.config_file}",
            f"--storage.path={self.folder / 'models'}",
            f"--web.listen-address={self.address}",
            *self._flags,
        ]

    def is_ready(self):
        return self.fetch("/-/healthy")

    def expect_stop(self):
        self.process.terminate()
        assert self.process.wait(timeout=5) == 0

    def expect_clean_stop(self):
        self.expect_stop()
        assert "has not ended" not in self.log()

    def scrape(self):
        return Scrape(self.fetch("/metrics").decode())

    def forecasts(self):
        return json.loads(self.fetch("/api/v1/forecasts"))["rules"]

    def scrape_when(self, condition, timeout=30):
        """The first scrape that meets a condition."""
        try:
            return wait_for(lambda: condition(scrape := self.scrape()) and scrape, timeout, interval=0.05)
        except TimeoutError:
            raise AssertionError(f"no scrape met the condition:\n{self.scrape().text}\n{self.log()}") from None

    def scrape_when_ready(self, **labels):
        return self.scrape_when(lambda scrape: 1 in scrape.values("foresail_forecast_state", state="ready", **labels))

    def scrape_once_settled(self):
        """Well after every series is warm and the start's rate window, four intervals for a gauge, has passed."""
        warm = self.scrape_when(lambda scrape: 1 not in scrape.values("foresail_forecast_state", state="warming"))
        later = max(warm.values("foresail_evaluations_total")) + 8
        return self.scrape_when(lambda scrape: min(scrape.values("foresail_evaluations_total")) >= later)
