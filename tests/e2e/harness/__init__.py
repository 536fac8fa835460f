"""Real servers on loopback for the end-to-end tests, and a proxy that breaks them."""

from harness.faults import FaultProxy, Request
from harness.servers import REPO, History, Prometheus, Server, VictoriaMetrics, find_tool, free_port, wait_for
from harness.wire import STALE

__all__ = [
    "REPO",
    "STALE",
    "FaultProxy",
    "History",
    "Prometheus",
    "Request",
    "Server",
    "VictoriaMetrics",
    "find_tool",
    "free_port",
    "wait_for",
]
