"""`foresail backtest` and `train`, from each kind of source."""

import csv
import datetime
import json
import math

import pytest
import yaml
from harness import Prometheus
from harness.browser import render
from harness.foresail import Foresail, gauge, rule_file, run

DAY = 86400
START = 1767571200


def load(seconds):
    return round(100 + 50 * math.sin(seconds / 190) + seconds // 60 * 7919 % 5, 2)


@pytest.fixture
def trace(tmp_path):
    path = tmp_path / "trace.csv"
    path.write_text("timestamp,load\n" + "".join(f"{START + t},{load(t)}\n" for t in range(0, DAY, 60)))
    return path


def backtest(*arguments):
    done = run("backtest", *arguments, "--format", "json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_the_figures_are_those_of_the_forecasts_that_it_writes(tmp_path, trace):
    out, page = tmp_path / "forecasts.csv", tmp_path / "report.html"
    result = backtest("--input", trace, "--forecasts", out, "--report", page, "--test-from", "2026-01-05T20:00:00Z")
    assert result["verdict"] == "predictable"
    models = [model["model"] for model in result["models"]]
    assert models == ["auto", "mlp", "pretrained", "linear", "seasonal", "holt", "naive"]

    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert list(rows[0]) == ["origin", "timestamp", "p50", "p90", "p99"]
    assert len(rows) == 4 * 60 * 10
    pairs = [(int(row["origin"]) - START, int(row["timestamp"]) - START, float(row["p50"])) for row in rows]
    error = sum(abs(load(at) - p50) for _, at, p50 in pairs if at < DAY)
    naive = sum(abs(load(at) - load(origin)) for origin, at, _ in pairs if at < DAY)
    assert result["models"][0]["error"] == pytest.approx(error / naive, rel=1e-3)

    shown = render(page.as_uri())
    assert "Chart of Load, Forecast, p90, p99" in shown
    assert shown.count("Chart of auto, mlp, pretrained, linear") == 2
    assert result["summary"] in shown


def test_a_spreadsheets_file_gives_the_clean_files_result(tmp_path, trace):
    def row(t):
        when = datetime.datetime.fromtimestamp(START + t + 3600, datetime.UTC)
        return f"{when:%Y-%m-%d %H:%M};0;{load(t)}\r\n".replace(".", ",")

    saved = tmp_path / "saved.csv"
    saved.write_text("Our shop\r\n\r\nTime;Errors;Requests\r\n" + "".join(map(row, reversed(range(0, DAY, 60)))))
    flags = ["--column", "requests", "--timezone", "Europe/Paris", "--model", "holt"]
    assert backtest("--input", saved, *flags) == backtest("--input", trace, "--model", "holt")


def test_a_column_for_each_pod_is_summed_as_the_note_says(tmp_path):
    pods, total = tmp_path / "pods.csv", tmp_path / "total.csv"
    rows = [(START + t, round(load(t))) for t in range(0, DAY, 60)]
    pods.write_text("Time\ta\tb\n" + "".join(f"{t}\t{60 * n} req/m\t120 req/m\n" for t, n in rows), encoding="utf-16")
    total.write_text("".join(f"{t},{n + 2}\n" for t, n in rows))
    assert "--column '*' sums all" in run("backtest", "--input", pods, "--model", "holt").stderr
    assert backtest("--input", pods, "--column", "*", "--model", "holt") == backtest(
        "--input", total, "--model", "holt"
    )


@pytest.mark.parametrize(
    "command",
    [
        ["backtest", "--model", "linear"],
        ["backtest", "--model", "holt", "--horizon", "45m"],
        ["replay", "--model", "holt", "--target", "10"],
        ["train", "--model", "linear", "--output", "{folder}/model"],
    ],
    ids=" ".join,
)
def test_samples_that_are_far_apart_set_the_step(tmp_path, command):
    path = tmp_path / "half-hourly.csv"
    path.write_text("".join(f"{START + t},{load(t)}\n" for t in range(0, 30 * DAY, 1800)))
    command = [*(word.format(folder=tmp_path) for word in command), "--input", path, "--format", "json"]
    chosen = run(*command)
    assert chosen.returncode == 0, chosen.stderr
    assert "the step is 30m" in chosen.stderr
    assert chosen.stdout == run(*("1h" if word == "45m" else word for word in command), "--step", "30m").stdout


def test_samples_further_apart_than_the_longest_step_are_forecast_to_the_next(tmp_path):
    path = tmp_path / "two-hourly.csv"
    path.write_text("".join(f"{START + t},{load(t)}\n" for t in range(0, 30 * DAY, 7200)))
    one_hour, two_hours = backtest("--input", path, "--model", "holt")["models"][0]["ahead"]
    assert one_hour["error"] is None
    assert two_hours["error"] > 0


def test_the_default_history_is_enough_to_train_on_hourly_samples(tmp_path):
    path = tmp_path / "hourly.csv"
    path.write_text("".join(f"{START + t},{load(t)}\n" for t in range(0, 30 * DAY, 3600)))
    done = run("train", "--input", path, "--model", "linear", "--output", tmp_path / "model", "--format", "json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["history_seconds"] > 14 * DAY


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--expr", "up"], "give one source"),
        (["--horizon", "90s"], "set horizon to 2m"),
        (["--step", "1"], "is not a duration"),
        (["--forecasts", "{trace}"], "would be lost"),
        (["--report", "{trace}/page.html"], "cannot be written"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_lost(trace, arguments, words):
    before = trace.read_text()
    done = run("backtest", "--input", trace, *(argument.format(trace=trace) for argument in arguments))
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert trace.read_text() == before


def test_a_prometheus_and_a_rule_are_sources_and_serve_starts_from_a_trained_model(tmp_path):
    history = {'load{app="a"}': gauge(load, DAY, 60), 'load{app="<b>"}': gauge(lambda _: 7, DAY, 60)}
    with Prometheus(tmp_path / "prometheus", history) as prometheus:
        page = tmp_path / "report.html"
        result = backtest("--prometheus.url", prometheus.url, "--expr", "load", "--model", "linear", "--report", page)
        verdicts = {series["labels"]["app"]: series["verdict"] for series in result["series"]}
        assert verdicts == {"a": "predictable", "<b>": "constant"}
        assert "<b>" not in page.read_text().partition("<script>")[0]

        rule = {"name": "requests", "expr": "load", "model_file": "requests.model"}
        foresail = Foresail(tmp_path, rule_file(prometheus.url, rule))
        source = ["--config.file", foresail.config_file, "--rule", "requests"]
        assert run("train", *source, "--output", tmp_path / "requests.model").returncode == 0
        with foresail:
            scrape = foresail.scrape_when_ready()
            assert scrape.value("foresail_model_weight", app="a", model="linear") is not None
            assert scrape.value("foresail_trainings_total") == 0

    foresail.config_file.write_text(yaml.safe_dump(rule_file(prometheus.url, {**rule, "horizon": "30m"})))
    check = run("check", "--config.file", foresail.config_file)
    assert check.returncode == 2
    assert "horizon 15m and 0 inputs, but the rule has" in check.stdout
