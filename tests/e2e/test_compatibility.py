"""What was written against one release must work with the next. interface.txt lists it, and may only grow."""

import re
from pathlib import Path

from harness import REPO
from harness.foresail import Foresail, commands, rule_file, run

GOLDEN = {
    line for line in Path(__file__).with_name("interface.txt").read_text().splitlines() if not line.startswith("#")
}


def promised(kind):
    return {line.removeprefix(f"{kind} ") for line in GOLDEN if line.startswith(f"{kind} ")}


def assert_kept(kind, found):
    assert promised(kind) - found == set(), "these were promised, and must come back"
    assert found - promised(kind) == set(), f"add these to interface.txt, each after `{kind} `"


def sources(folder):
    return "".join(path.read_text() for path in sorted((REPO / folder).rglob("*.cc")))


def flags():
    for command in commands():
        yield " ".join(("foresail", *command))
        for flag in re.findall(r"^  (?:-\w,)?(--[\w.-]+)", run(*command, "--help").stdout, re.MULTILINE):
            yield " ".join(("foresail", *command, flag))


def keys():
    for path in (REPO / "rules" / "config").glob("*.cc"):
        for listed in re.findall(r"AllowKeys\(\s*\{(.*?)\}", path.read_text(), re.DOTALL):
            yield from (f"{path.stem} {key}" for key in re.findall(r'"(\w+)"', listed))


def metrics():
    """Other tests hold this page to what is exported."""
    return re.findall(
        r"^\| `((?:foresail|process)_.*?)`", (REPO / "docs/reference/metrics.md").read_text(), re.MULTILINE
    )


def routes():
    return re.findall(r'path == "(/(?!static).*?)"', sources("exporter"))


def test_commands_and_flags():
    assert_kept("command", set(flags()))


def test_the_keys_of_rule_files():
    assert_kept("key", set(keys()))


def test_metrics_and_their_labels():
    assert_kept("metric", set(metrics()))


def test_routes(tmp_path):
    assert_kept("route", set(routes()))
    with Foresail(tmp_path, rule_file("http://127.0.0.1:1", {"name": "a", "expr": "b"})) as foresail:

        def is_missing(route):
            try:
                return not foresail.fetch(route)
            except OSError as error:
                return "answered 404" in str(error)

        assert [route for route in [*promised("route"), "/gone"] if is_missing(route)] == ["/gone"]


def test_the_columns_of_csv_output(tmp_path):
    trace, out = tmp_path / "trace.csv", tmp_path / "out.csv"
    trace.write_text("".join(f"{1767571200 + 60 * minute},{50 + minute % 7}\n" for minute in range(600)))
    found = set()
    for *command, flag in (["backtest", "--forecasts"], ["replay", "--target", "10", "--timeline"]):
        assert run(*command, flag, out, "--input", trace, "--model", "holt").returncode == 0
        found |= {f"{flag} {place} {name}" for place, name in enumerate(out.read_text().split()[0].split(","), 1)}
    assert_kept("column", found)


def test_every_version_of_the_model_file_has_a_fixture():
    [newest] = re.findall(r"kVersion = (\d+)", (REPO / "inference/training/model_file.cc").read_text())
    fixtures = {path.name for path in (REPO / "tests/inference/fixtures").iterdir()}
    assert fixtures == {f"v{version}.model" for version in range(1, int(newest) + 1)}
