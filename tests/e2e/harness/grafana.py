"""The dashboards, and the queries that Grafana would make of them."""

import json
import re
import time
import urllib.parse

from harness.servers import REPO

BOARDS = {path.stem: json.loads(path.read_text()) for path in sorted((REPO / "dashboards").glob("*.json"))}


def seconds(relative):
    """Of Grafana's now-3h, or of a duration."""
    match = re.fullmatch(r"(?:now)?(?:([-+]?\d+)([smh]))?", relative)
    return int(match[1]) * {"s": 1, "m": 60, "h": 3600}[match[2]] if match[1] else 0


class View:
    """A dashboard as opened with some variables chosen. It asks what Grafana would, and accepts no warning."""

    def __init__(self, prometheus, name, **chosen):
        self.prometheus = prometheus
        self.board = BOARDS[name]
        self.values = {"__rate_interval": "1m", "__range": "4h"}
        self.options = {}
        for variable in self.board["templating"]["list"]:
            if variable["type"] == "query":
                options = self.options[variable["name"]] = self._options(variable)
                default = variable["allValue"] if variable.get("includeAll") else next(iter(options), "")
                self.values[variable["name"]] = chosen.get(variable["name"], default)

    def _options(self, variable):
        expr = re.fullmatch(r"query_result\((.*)\)", variable["query"])[1]
        assert "foresail_forecast{" not in expr
        rows = self.ask({"expr": expr, "instant": True})
        lines = (",".join(f'{name}="{value}"' for name, value in row["metric"].items()) for row in rows)
        return sorted(match[1] for line in lines if (match := re.search(variable["regex"].strip("/"), line)))

    def ask(self, target, panel=None):
        span = {"from": f"now-{panel['timeFrom']}", "to": "now"} if "timeFrom" in (panel or {}) else self.board["time"]
        start, end = (round(time.time() + seconds(span[side]), 3) for side in ("from", "to"))
        form = {"query": re.sub(r"\$([a-z_]\w*)", lambda match: self.values[match[1]], target["expr"])}
        form["query"] = (
            form["query"].replace("[4h:1m]", "[1m:1s]").replace("[3m:1m]", "[3s:1s]")
        )  # It has run for seconds.
        form |= (
            {"time": end} if target.get("instant") else {"start": max(start, end - 25 * 3600), "end": end, "step": 15}
        )
        route = "/api/v1/query" if target.get("instant") else "/api/v1/query_range"
        reply = json.loads(self.prometheus.fetch(route, urllib.parse.urlencode(form).encode()))
        assert "warnings" not in reply, form
        return reply["data"]["result"]

    def panel(self, title):
        [panel] = [panel for panel in self.board["panels"] if panel["title"] == title]
        return panel

    def line(self, title, legend=None):
        """The (seconds, value) points of a query that must give one series."""
        panel = self.panel(title)
        [target] = [target for target in panel["targets"] if target.get("legendFormat") == legend]
        [series] = self.ask(target, panel)
        return [(at, float(value)) for at, value in series["values"]]

    def last(self, title, legend=None):
        return self.line(title, legend)[-1][1]

    def rows(self, title):
        panel = self.panel(title)
        rows = self.ask(panel["targets"][0], panel)
        return sorted((row["metric"].get("deployment", row["metric"]["rule"]), float(row["value"][1])) for row in rows)

    def empty_panels(self):
        targets = [(panel, target) for panel in self.board["panels"] for target in panel["targets"]]
        return [(panel["title"], target["refId"]) for panel, target in targets if not self.ask(target, panel)]
