"""Runs `capacity: auto` in a closed loop on real traces, against a run that is told the true capacity.

Each trace is cut to its last 14 days, and scaled to a mean of 100 requests a second. Six kinds of simulated service
each run it under an HPA at 50% for three days, and then under Foresail with only a goal.
docs/measurements/capacity.md has the rest.
"""

import argparse
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from math import inf
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import Any

from traces import ROOT, add_folder_option, as_file, files_in, is_held_out, last_two_weeks

MEAN_RATE = 100
RUNAWAY_MINUTES = 60
BUDGET = 0.01


def runs_on(path: Path, seed: str) -> list[dict[str, Any]]:
    series, _ = last_two_weeks(path)
    factor = MEAN_RATE / fmean(series.values())
    with as_file({time: load * factor for time, load in series.items()}) as name:
        line = [str(ROOT / "build/capacity_worker"), name, path.stem + seed]
        runs = json.loads(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)
    return [run | {"trace": path} for run in runs]


def row(run: dict[str, Any]) -> str:
    return (
        f"| `{run['trace'].stem}` | {run['kind']} | {run['first_capacity']:.2f} | {run['last_capacity']:.2f} "
        f"| {run['vs_known']:.2f} | {run['vs_hpa50']:.2f} | {run['late']:.2%} | {run['told_late']:.2%} "
        f"| {run['minutes_at_over_twice']:.0f} |"
    )


def summary(runs: list[dict[str, Any]]) -> str:
    def middle(key: str) -> float:
        return float(median(run[key] for run in runs))

    def extra(key: str) -> float:
        return float(quantiles([run[key] - run["told_" + key] for run in runs], n=10, method="inclusive")[-1])

    def within_budget(key: str) -> int:
        return sum(run[key] <= BUDGET for run in runs)

    def runaways(key: str) -> int:
        return sum(run[key] >= RUNAWAY_MINUTES for run in runs)

    notices = [run["minutes_to_notice"] for run in runs if "minutes_to_notice" in run]
    notices = [inf if minutes is None else minutes for minutes in notices]
    return (
        f"capacity_found={middle('last_capacity'):.3f} extra_in_breach={extra('in_breach'):.4f} "
        + (f"minutes_to_notice={median(notices):.0f} " if notices else "")
        + f"runaways_on_same_tactic={runaways('minutes_at_over_twice_on_same_tactic')} "
        f"within_budget={within_budget('late')} hpa50_within_budget={within_budget('hpa50_late')} "
        f"runs={len(runs)} vs_known={middle('vs_known'):.3f} vs_hpa50={middle('vs_hpa50'):.3f} "
        f"extra_late={extra('late'):.4f} "
        f"runaways={runaways('minutes_at_over_twice')}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_option(parser)
    parser.add_argument("--seed", default="", help="any text, for other noise and outages")
    options = parser.parse_args()
    print("| Trace | Service | Capacity/truth: first | Last | Over told | Over HPA | Late | Told | Minutes at 2x |")
    runs = []
    with ThreadPoolExecutor(2) as pool:
        for of_trace in pool.map(lambda path: runs_on(path, options.seed), files_in(options.traces / "wide")):
            runs += of_trace
            print(*map(row, of_trace), sep="\n", flush=True)
    for kind in dict.fromkeys(run["kind"] for run in runs):
        print(f"{kind}: {summary([run for run in runs if run['kind'] == kind])}")
    if held_out := [run for run in runs if is_held_out(run["trace"])]:
        print(f"held out: {summary(held_out)}")
    print(summary(runs))


if __name__ == "__main__":
    main()
