"""Measures three entry points against one on a real HAProxy, and then runs the paper's eight placement experiments.

Every entry has the same cap on connections, and the same clients ask a service that sleeps for each request. It is run
with room behind the entries, and again with only as many requests served at once as one entry admits.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import yaml
from harness import REPO
from harness.haproxy import Haproxy, Instance, keep_asking

CONNECTIONS_PER_ENTRY = 10
CLIENTS = 60
SERVICE_SECONDS = 0.2
SECONDS = 20


def throughput(entries: int, max_requests: int) -> float:
    with tempfile.TemporaryDirectory() as folder, Instance("web-1", SERVICE_SECONDS) as web:
        names = ["desktop", "mobile", "vpn"][:entries]
        haproxy = Haproxy(folder, names, max_connections=CONNECTIONS_PER_ENTRY, max_requests=max_requests)
        placement = {
            "machines": [{"name": "a", "cpu": 1, "memory": 1}],
            "instances": [
                {"name": "web-1", "service": "web", "machine": "a", "cpu": 1, "memory": 1, "address": web.address}
            ],
            "classes": [{"name": "view", "load": 1, "chain": [{"service": "web", "work": SERVICE_SECONDS}]}],
            "haproxy": haproxy.settings,
        }
        rules = {"prometheus": {"url": "http://127.0.0.1:1"}, "groups": [{"name": "shop", "placement": placement}]}
        Path(folder, "rules.yml").write_text(yaml.safe_dump(rules))
        with haproxy.generate(Path(folder, "rules.yml")):
            began = time.monotonic()
            waits = keep_asking([(haproxy.entries[names[i % entries]], "/") for i in range(CLIENTS)], SECONDS)
            return sum(map(len, waits)) / (time.monotonic() - began)


def gain_of_three_entries(max_requests: int) -> float:
    one, three = throughput(1, max_requests), throughput(3, max_requests)
    print(f"{max_requests} served at once: {one:.1f} requests a second by one entry, {three:.1f} by three", flush=True)
    return three / one


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with_room, without = gain_of_three_entries(CLIENTS), gain_of_three_entries(CONNECTIONS_PER_ENTRY)
    *table, figures = subprocess.check_output([REPO / "build" / "placement_bench"], text=True).splitlines()
    print("", *table, sep="\n")
    print(f"three_entries={with_room:.2f} three_entries_without_room={without:.2f} {figures}")


if __name__ == "__main__":
    main()
