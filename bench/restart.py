"""Starts Foresail on a generated fleet with 14 days of history, stops it once it is trained, and starts it again.

The last line has the size of the checkpoint, the time to write it, and the CPU time of the second start until every
series has the network's forecast and may scale down.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

from fleet import INTERVAL, finished, rules_of, wait_for_all
from harness.foresail import Foresail, rule_file
from stage import cpu_seconds, prometheus_with_fleet

CATCHING_UP = b'cause="reading_history"'


def await_ready(foresail: Any, size: int) -> float:
    """Returns the seconds that it took."""
    began = time.monotonic()
    wait_for_all(foresail, size, lambda page: 0 if CATCHING_UP in page else finished(page))
    return time.monotonic() - began


def checkpoint_figures(foresail: Any, folder: Path) -> str:
    if not any(folder.rglob("*.checkpoint")):
        return ""
    scrape = foresail.scrape_when(lambda one: one.values("foresail_checkpoint_size_bytes"), timeout=4 * INTERVAL)
    return (
        f"checkpoint_mib={scrape.value('foresail_checkpoint_size_bytes') / 2**20:.1f} "
        f"checkpoint_seconds={scrape.value('foresail_checkpoint_duration_seconds'):.3f} "
        f"missed_evaluations={scrape.value('foresail_evaluations_missed_total'):.0f} "
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--series", type=int, default=1000)
    size = parser.parse_args().series
    with (
        tempfile.TemporaryDirectory() as folder,
        prometheus_with_fleet(Path(folder, "prometheus"), size, 0, "1m") as prometheus,
    ):
        foresail = Foresail(folder, rule_file(prometheus.url, *rules_of("series", size), interval=f"{INTERVAL}s"))
        with foresail:
            seconds = await_ready(foresail, size)
            print(f"The first start took {seconds:.1f} s, and {cpu_seconds(foresail):.1f} s of CPU.", flush=True)
            foresail.expect_stop()
            foresail.start()
            seconds = await_ready(foresail, size)
            cpu = cpu_seconds(foresail)
            print(f"The second took {seconds:.1f} s.")
            print(f"{checkpoint_figures(foresail, Path(folder))}restart_cpu_seconds={cpu:.2f}")


if __name__ == "__main__":
    main()
