"""Replays real traces under the default policy, against the cheapest HPA that serves as well.

Each trace is cut to its last 14 days, and scaled so that its last fifth, which is scored, averages 100 requests a
second. A request takes 200 ms, and the goal is a mean of 1 s. A trace with over 1% of its load late has a ratio of at
least 1. With --target, a replica saturates at 5 requests a second and should carry 3.5, and the rivals hold the recent
maximum.
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean, geometric_mean, median
from typing import Any

from traces import add_folder_option, files_in, foresail_on, last_two_weeks

MEAN_RATE = 100
BUDGET = 0.01
LOSS = 1.05


def replay(path: Path, *flags: object) -> dict[str, Any]:
    series, test_from = last_two_weeks(path)
    factor = MEAN_RATE / fmean(load for time, load in series.items() if time >= test_from)
    scaled = {time: load * factor for time, load in series.items()}
    result = foresail_on(scaled, "replay", "--test-from", test_from, "--max", 5000, *flags)
    return {run["policy"]: run for run in result["policies"]}


def replay_all(paths: list[Path], *flags: object) -> Iterator[dict[str, Any]]:
    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(lambda path: replay(path, *flags), paths)


def cells(run: Any) -> str:
    return f"{run['mean_replicas']:.1f} | {run['late_ratio']:.2%}"


def by_slo(paths: list[Path], startup: str) -> None:
    print("| Trace | Replicas | Late | Best HPA | Late | Ratio | HPA at 50% | Late | Events: ours, HPA at 50% |")
    ratios, against_usual, within_budget, unsafe = [], [], 0, 0
    flags = ["--service-time", "200ms", "--slo", "1s", "--startup", startup]
    for path, runs in zip(paths, replay_all(paths, *flags), strict=True):
        ours, best, usual = runs["foresail"], runs["best_hpa"], runs["hpa50"]
        ratio = ours["replica_hours"] / best["replica_hours"]
        ratios.append(max(ratio, ours["late_ratio"] > BUDGET))
        against_usual.append(ours["replica_hours"] / usual["replica_hours"])
        within_budget += ours["late_ratio"] <= BUDGET
        unsafe += ours["late_ratio"] > max(2 * BUDGET, usual["late_ratio"])
        events = f"{ours['scaling_events']}, {usual['scaling_events']}"
        print(
            f"| `{path.stem}` | {cells(ours)} | {cells(best)} | {ratio:.2f} | {cells(usual)} | {events} |", flush=True
        )
    print(
        f"ratio={geometric_mean(ratios):.3f} median={median(ratios):.3f} worst={max(ratios):.3f} "
        f"losses={sum(ratio > LOSS for ratio in ratios)} "
        f"median_vs_hpa50={median(against_usual):.3f} within_budget={within_budget} unsafe={unsafe} of={len(paths)}"
    )


def by_target(paths: list[Path], startup: str) -> None:
    print("| Trace | Replicas | Late | Maximum of 5m | Late | Maximum of 1h | Late |")
    flags = ["--target", "3.5", "--startup", startup]
    held = replay_all(paths, *flags, "--model", "naive", "--hold", "1h")
    short, long, within_budget, rival_within_budget = [], [], 0, 0
    for path, runs, held_runs in zip(paths, list(replay_all(paths, *flags)), held, strict=True):
        ours, recent, hour = runs["foresail"], runs["reactive"], held_runs["reactive"]
        short.append(ours["replica_hours"] / recent["replica_hours"])
        long.append(ours["replica_hours"] / hour["replica_hours"])
        within_budget += ours["late_ratio"] <= BUDGET
        rival_within_budget += recent["late_ratio"] <= BUDGET
        print(f"| `{path.stem}` | {cells(ours)} | {cells(recent)} | {cells(hour)} |", flush=True)
    print(
        f"median_vs_max_5m={median(short):.3f} median_vs_max_1h={median(long):.3f} "
        f"within_budget={within_budget} max_5m_within_budget={rival_within_budget} of={len(paths)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_option(parser)
    parser.add_argument("--startup", default="2m")
    parser.add_argument("--target", action="store_true", help="size by a target, and not by an SLO")
    parser.add_argument("--set", default="wide", help="the folder of traces within it: wide, or minute")
    options = parser.parse_args()
    (by_target if options.target else by_slo)(files_in(options.traces / options.set), options.startup)


if __name__ == "__main__":
    main()
