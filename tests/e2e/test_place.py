"""`foresail place` and `generate haproxy`, on files."""

import json
import subprocess

import pytest
import yaml
from harness import REPO
from harness.foresail import run
from harness.haproxy import PROGRAM

EXAMPLES = REPO / "deploy" / "examples" / "placement"


@pytest.fixture
def shop():
    return yaml.safe_load((EXAMPLES / "shop.yml").read_text())


def place(folder, problem, *flags):
    (folder / "problem.yml").write_text(yaml.safe_dump(problem))
    return run("place", "--input", folder / "problem.yml", *flags)


def test_the_docs_show_what_the_shop_gives():
    done = run("place", "--input", EXAMPLES / "shop.yml")
    assert (done.returncode, done.stderr) == (0, "")
    shown = (REPO / "docs/research/placement.md").read_text().partition("```text\n")[2].partition("```")[0].splitlines()
    assert len(shown) > 10
    assert [line for line in shown if line not in [*done.stdout.splitlines(), "..."]] == []


def test_the_shops_purchase_is_as_worked_by_hand(tmp_path, shop):
    result = json.loads(place(tmp_path, shop, "--format", "json").stdout)
    assert result["exact"]
    chosen = [route["instance"] for route in result["routes"] if route["class"] == "buy"]
    assert chosen == ["web-1", "stock-1", "payment-2", "cart-1"]
    latency = 0.01 / 4 + 4000 / 1.25e9 + 0.08 / 4 + 2000 / 1.25e9 + 0.01 / 2
    assert result["placed"]["classes"][0]["latency_seconds"] == pytest.approx(latency)
    assert result["placed"]["fit"] < result["round_robin"]["fit"]


def test_loads_are_placed_in_shares_where_round_robin_overloads(tmp_path, shop):
    for request, load in zip(shop["classes"], [40, 20, 10, 100], strict=True):
        request["load"] = load
    done = place(tmp_path, shop, "--format", "json", "--seed", 3)
    result = json.loads(done.stdout)
    assert (done.returncode, result["placed"]["feasible"], result["round_robin"]["feasible"]) == (0, True, False)
    assert result["round_robin"]["latency_seconds"] is None
    assert any(0 < route["share"] < 1 for route in result["routes"])
    assert max(route["utilisation"] for route in result["routes"]) <= 0.9001
    assert place(tmp_path, shop, "--format", "json", "--seed", 3).stdout == done.stdout


def test_a_problem_with_no_feasible_answer_says_what_is_short(tmp_path, shop):
    for request in shop["classes"]:
        request["load"] = 60
    done = place(tmp_path, shop)
    assert done.returncode == 2
    assert "service payment is short of capacity: at a max_utilisation of 0.9 the load needs 5.333" in done.stderr

    shop = yaml.safe_load((EXAMPLES / "shop.yml").read_text())
    shop["machines"][1]["memory"] = shop["machines"][2]["memory"] = 7
    done = place(tmp_path, shop)
    assert done.returncode == 2
    assert "there is no feasible plan" in done.stderr
    assert "is short of memory: it has 7" in done.stderr


def test_a_service_that_no_chain_has_is_warned_of(tmp_path, shop):
    shop["instances"][-1]["service"] = "paymnet"
    done = place(tmp_path, shop)
    assert done.returncode == 0
    assert "no chain has the service paymnet" in done.stderr


def test_a_service_with_nothing_up_is_named(tmp_path, shop):
    shop["instances"][0]["up"] = shop["instances"][1]["up"] = 0
    done = place(tmp_path, shop)
    assert (done.returncode, done.stdout) == (2, "")
    assert "the service web has no instance that is known to be up" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["place"], "give either --input"),
        (["place", "--input", EXAMPLES / "foresail.yml"], "give it with --config.file"),
        (["place", "--config.file", EXAMPLES.parent / "shop" / "foresail.yml"], "no group has a `placement`"),
        (["generate", "haproxy", "--config.file", EXAMPLES / "foresail.yml", "--group", "x"], "a placement: shop"),
    ],
)
def test_bad_usage(arguments, message):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


@pytest.mark.parametrize("address", ["10.0.1.10:8080", "localhost:8080"])
def test_haproxy_accepts_the_example_without_a_warning(tmp_path, address):
    (tmp_path / "rules.yml").write_text((EXAMPLES / "foresail.yml").read_text().replace("10.0.1.10:8080", address))
    (tmp_path / "haproxy.cfg").write_text(run("generate", "haproxy", "--config.file", tmp_path / "rules.yml").stdout)
    done = subprocess.run([PROGRAM, "-c", "-dW", "-f", tmp_path / "haproxy.cfg"], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
