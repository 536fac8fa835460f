"""Usage: main_job.py RULE_FILE COMMAND...

Has an installed Foresail do its main job beside a real Prometheus, for scripts/check-packaging. RULE_FILE is the
example that was installed, and COMMAND a `foresail serve` that reads it, with @ADDRESS@ for the address to listen on.
"""

import math
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

import yaml
from harness import Prometheus, wait_for
from harness.foresail import Foresail, counter, gauge

HISTORY = 2 * 86400
WEB = '{namespace="shop",deployment="web"}'


class Installed(Foresail):
    def __init__(self, folder, command):
        super().__init__(folder, config=None)
        self.command = lambda: [word.replace("@ADDRESS@", self.address) for word in command]


def generated_load(seconds):
    return 500 + 200 * math.sin(seconds / 190)


def main(folder, rule_file, command):
    began = time.time()
    history = {
        f"http_requests_total{WEB}": counter(generated_load, HISTORY, future=900),
        f"kube_deployment_spec_replicas{WEB}": gauge(lambda _: 3, 600, future=900),
    }
    foresail = Installed(folder / "foresail", command)
    target = {"job_name": "foresail", "honor_labels": True, "static_configs": [{"targets": [foresail.address]}]}
    with (
        Prometheus(folder / "source", history) as source,
        Prometheus(folder / "scraper", config={"scrape_configs": [target]}) as scraper,
    ):
        config = yaml.safe_load(rule_file.read_text())
        config["prometheus"]["url"] = source.url
        config["groups"][0]["rules"][0]["model"] = "wtt"  # It uses the most kernels.
        rule_file.write_text(yaml.safe_dump(config))
        with foresail:
            wait_for(lambda: scraper.query('foresail_model_weight{model="wtt"} == 1'), timeout=600, interval=1)
            [series] = foresail.forecasts()[0]["series"]
            [desired] = scraper.query(f"foresail_desired_replicas{WEB}")
            assert foresail.scrape().value("foresail_storage_failures_total") == 0
            foresail.stop()
            assert foresail.process.returncode == 0

    error = mean(abs(step["p50"] - generated_load(step["timestamp"] - began)) for step in series["forecast"])
    replicas = int(desired["value"][1])
    print(f"network_forecast_error={error:.0f} desired_replicas={replicas}")
    assert error < 50  # A flat forecast is out by over 100.
    assert 6 <= replicas <= 16  # The load runs from 300 to 700, and the example's target is 50.


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]), sys.argv[2:])
