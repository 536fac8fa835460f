"""Backtests a model on real traces, up to 10 minutes ahead.

Each trace is cut to its last 14 days, and the last fifth is scored. Those of coarse/ go whole, at a 5-minute step.
The summary has geometric means, the worst error, and the least and mean coverage.
"""

import argparse
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any

from traces import DAY, add_folder_option, files_in, foresail, foresail_on, is_held_out, last_two_weeks


def backtest(path: Path, options: argparse.Namespace) -> Any:
    flags = ("--model", options.model)
    if options.set == "coarse":
        return foresail("backtest", "--input", path, "--step", "5m", *flags)
    series, test_from = last_two_weeks(path)
    if options.young:
        born = max(series) + 60 - DAY
        series, test_from = {time: load for time, load in series.items() if time >= born}, born + DAY // 10
    return foresail_on(series, "backtest", "--test-from", test_from, *flags)


def summary(scores: list[Any]) -> str:
    errors, pinballs, p90s, p99s = (
        [score[key] for score in scores] for key in ("error", "pinball", "p90_coverage", "p99_coverage")
    )
    return (
        f"error={geometric_mean(errors):.3f} worst={max(errors):.3f} pinball={geometric_mean(pinballs):.3f} "
        f"p90_low={min(p90s):.3f} p90_mean={fmean(p90s):.3f} p99_low={min(p99s):.3f} of={len(scores)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_option(parser)
    parser.add_argument("--set", choices=("wide", "minute", "coarse"), default="wide", help="which folder to score")
    parser.add_argument("--model", default="auto")
    parser.add_argument("--young", action="store_true", help="keep only the last day, and score nine tenths of it")
    options = parser.parse_args()
    paths = files_in(options.traces / options.set)
    by_model = defaultdict(list)
    held_out = []
    with ThreadPoolExecutor(2) as pool:
        for path, result in zip(paths, pool.map(backtest, paths, repeat(options)), strict=True):
            print(f"{path.stem:22} {summary(result['models'][:1])} {result['verdict']}", flush=True)
            for score in result["models"]:
                by_model[score["model"]].append(score)
            if is_held_out(path):
                held_out.append(result["models"][0])
    chosen = by_model.pop(options.model)
    for model, scores in by_model.items():
        print(f"{model + ' alone':22} {summary(scores)}")
    if held_out:
        print(f"{'held out':22} {summary(held_out)}")
    print(summary(chosen))


if __name__ == "__main__":
    main()
