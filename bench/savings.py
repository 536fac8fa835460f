"""Replays real traces under the default policy, against the cheapest HPA that serves as well.

Each trace is cut to its last 14 days, and scaled so that its last fifth, which is scored, averages 100 requests a
second. A replica saturates at 5 requests a second. A trace with over 1% of its load late has a ratio of at least 1.
With --sizing slo, a request takes 200 ms and the goal is a mean of 1 s. With --sizing target, a replica should carry
3.5, and the rival holds the maximum of the last 5 minutes.
"""

import argparse
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean, geometric_mean, median
from typing import Any

from traces import add_folder_option, files_in, foresail_on, is_held_out, last_two_weeks

MEAN_RATE = 100
BUDGET = 0.01
LOSS = 1.05
SIZINGS = {"capacity": ("--capacity", "5"), "slo": ("--service-time", "200ms", "--slo", "1s")}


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


def ratio_of(runs: Any) -> float:
    return float(runs["foresail"]["replica_hours"] / runs["best_hpa"]["replica_hours"])


def summary(traces: list[Any]) -> str:
    lates = [runs["foresail"]["late_ratio"] for runs in traces]
    usual_lates = [runs["hpa50"]["late_ratio"] for runs in traces]
    ratios = [max(ratio_of(runs), late > BUDGET) for runs, late in zip(traces, lates, strict=True)]
    against_usual = median(runs["foresail"]["replica_hours"] / runs["hpa50"]["replica_hours"] for runs in traces)
    unsafe = sum(late > max(2 * BUDGET, usual) for late, usual in zip(lates, usual_lates, strict=True))
    return (
        f"ratio={geometric_mean(ratios):.3f} median={median(ratios):.3f} worst={max(ratios):.3f} "
        f"wins={sum(ratio < 2 - LOSS for ratio in ratios)} losses={sum(ratio > LOSS for ratio in ratios)} "
        f"median_vs_hpa50={against_usual:.3f} within_budget={sum(late <= BUDGET for late in lates)} "
        f"hpa50_within_budget={sum(late <= BUDGET for late in usual_lates)} unsafe={unsafe} of={len(traces)}"
    )


def against_best_hpa(paths: list[Path], *flags: object) -> None:
    print("| Trace | Replicas | Late | Best HPA | Late | Ratio | HPA at 50% | Late | Events: ours, HPA at 50% |")
    traces = {}
    for path, runs in zip(paths, replay_all(paths, *flags), strict=True):
        traces[path] = runs
        ours, best, usual = runs["foresail"], runs["best_hpa"], runs["hpa50"]
        events = f"{ours['scaling_events']}, {usual['scaling_events']}"
        row = (f"`{path.stem}`", cells(ours), cells(best), f"{ratio_of(runs):.2f}", cells(usual), events)
        print(f"| {' | '.join(row)} |", flush=True)
    if held_out := [runs for path, runs in traces.items() if is_held_out(path)]:
        print(f"held out: {summary(held_out)}")
    print(summary(list(traces.values())))


def by_target(paths: list[Path], startup: str) -> None:
    print("| Trace | Replicas | Late | Maximum of 5m | Late |")
    pairs = []
    for path, runs in zip(paths, replay_all(paths, "--target", "3.5", "--startup", startup), strict=True):
        pairs.append((runs["foresail"], runs["reactive"]))
        print(f"| `{path.stem}` | {cells(runs['foresail'])} | {cells(runs['reactive'])} |", flush=True)
    print(
        f"median_vs_max_5m={median(ours['replica_hours'] / theirs['replica_hours'] for ours, theirs in pairs):.3f} "
        f"less_late={sum(ours['late_ratio'] < theirs['late_ratio'] for ours, theirs in pairs)} "
        f"more_late={sum(ours['late_ratio'] > theirs['late_ratio'] for ours, theirs in pairs)} "
        f"within_budget={sum(ours['late_ratio'] <= BUDGET for ours, _ in pairs)} "
        f"max_5m_within_budget={sum(theirs['late_ratio'] <= BUDGET for _, theirs in pairs)} of={len(paths)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_option(parser)
    parser.add_argument("--startup", default="2m")
    parser.add_argument("--sizing", choices=(*SIZINGS, "target"), default="capacity")
    parser.add_argument("--set", default="wide", help="the folder of traces within it: wide, or minute")
    options = parser.parse_args()
    paths = files_in(options.traces / options.set)
    if options.sizing == "target":
        by_target(paths, options.startup)
    else:
        against_best_hpa(paths, *SIZINGS[options.sizing], "--startup", options.startup)


if __name__ == "__main__":
    main()
