"""Real load traces, cut to what the benchmarks score."""

import argparse
import csv
import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from statistics import fmean
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DAY = 86400

# No setting of the forecaster or the policy was chosen on these. Traces of one source share events, so siblings stay
# together.
HELD_OUT = ("wsd_2[789]", "wsd_3[012]", "wsd_5?", "wsd_60", "smd_[23]-*")

Series = dict[int, float]


def is_held_out(path: Path) -> bool:
    return any(fnmatch(path.stem, pattern) for pattern in HELD_OUT)


def add_folder_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--traces",
        type=Path,
        default=ROOT.parent / "shared/traces",
        help="has the folders minute/, coarse/ and wide/, of CSV files with a heading, Unix seconds and a load",
    )


def files_in(folder: Path) -> list[Path]:
    if files := sorted(folder.glob("*.csv")):
        return files
    raise SystemExit(f"{folder} has no CSV files; name another folder with --traces")


def last_two_weeks(path: Path) -> tuple[Series, int]:
    """The mean of each minute, and where the last fifth begins."""
    minutes = defaultdict(list)
    with path.open() as file:
        for time, load, *_ in list(csv.reader(file))[1:]:
            minutes[int(time) // 60 * 60].append(float(load))
    end = max(minutes) + 60
    start = max(min(minutes), end - 14 * DAY)
    series = {time: fmean(loads) for time, loads in sorted(minutes.items()) if time >= start}
    return series, start + (end - start) // 60 * 4 // 5 * 60


def foresail(*arguments: object) -> Any:
    line = [str(ROOT / "build/foresail"), *map(str, arguments), "--format", "json"]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


@contextmanager
def as_file(series: Series) -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write("timestamp,load\n" + "".join(f"{time},{load:.8g}\n" for time, load in series.items()))
        file.flush()
        yield file.name


def foresail_on(series: Series, command: str, *flags: object) -> Any:
    with as_file(series) as name:
        return foresail(command, "--input", name, *flags)
