"""The command line, and that the docs keep up with the code."""

import json
import re
import subprocess

import pytest
import yaml
from harness import REPO, free_port
from harness.foresail import BINARY, commands, rule_file, run


def test_every_command_has_an_example():
    found = commands()
    assert ("serve",) in found
    for command in found:
        assert re.search(rf"Example:\n  foresail {' '.join(command)}", run(*command, "--help").stdout)


@pytest.mark.parametrize("arguments", [[], ["sail"], ["serve"], ["check", "--config.file", "missing.yml"]])
def test_bad_usage_exits_with_2(arguments):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr


def test_check_live_exits_with_1_without_a_server(tmp_path):
    file = tmp_path / "rules.yml"
    file.write_text(yaml.safe_dump(rule_file(f"http://127.0.0.1:{free_port()}", {"name": "a", "expr": "b"})))
    done = run("check", "--config.file", file, "--live", "--format", "json")
    assert done.returncode == 1
    assert "refused" in json.loads(done.stdout)["rules"][0]["problems"][0]


def test_the_installed_binary_runs(tmp_path):
    subprocess.run(["cmake", "--install", BINARY.parent, "--prefix", tmp_path], check=True, capture_output=True)
    version = subprocess.run([tmp_path / "bin" / "foresail", "--version"], check=True, capture_output=True, text=True)
    assert re.fullmatch(r"foresail \d+\.\d+\.\d+\n", version.stdout)
    assert version.stderr == ""


def test_the_docs_list_exactly_the_metrics_that_are_exported():
    name = r"((?:foresail|process)_[a-z_]+)"
    sources = "".join(path.read_text() for path in (REPO / "exporter").rglob("*") if path.suffix in (".h", ".cc"))
    documented = re.findall(rf"^\| `{name}", (REPO / "docs/reference/metrics.md").read_text(), re.MULTILINE)
    assert "foresail_desired_replicas" in documented
    assert set(re.findall(f'"{name}"', sources)) == set(documented)


def test_the_rule_files_in_the_docs_are_valid(tmp_path):
    pages = "".join(path.read_text() for path in [REPO / "README.md", *(REPO / "docs").rglob("*.md")])
    examples = re.findall(r"```yaml\n(prometheus:\n.*?)```", pages, re.DOTALL)
    assert examples
    for example in examples:
        (tmp_path / "rules.yml").write_text(example)
        done = run("check", "--config.file", tmp_path / "rules.yml")
        assert done.returncode == 0, done.stderr
