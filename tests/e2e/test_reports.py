"""The pages of `backtest` and `replay`, in a real browser."""

import datetime
import json
import math
import random
import re
import time

import pytest
import yaml
from harness import Prometheus
from harness.browser import PHONE_WIDTH, Browser
from harness.foresail import gauge, run
from selenium.webdriver import ActionChains, Keys

START, HOUR, DAY = 1767571200, 3600, 86400
SURGE = START + 13 * DAY + 5 * HOUR
CHART = "#series-0"


def write_trace(path, days):
    """A clear daily cycle under noise, with one surge of five minutes."""
    noise = random.Random(1)
    with path.open("w") as file:
        for t in range(START, START + days * DAY, 60):
            load = 500 + 100 * math.sin(2 * math.pi * t / DAY) + noise.gauss(0, 60)
            file.write(f"{t},{2000 if 0 <= t - SURGE < 300 else load:.1f}\n")
    return path


def report(folder, *arguments):
    """The page's address, and the JSON of the same run."""
    done = run(*arguments, "--report", folder / "report.html", "--format", "json", timeout=300)
    assert done.returncode == 0, done.stderr
    return (folder / "report.html").as_uri(), json.loads(done.stdout)


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    return write_trace(tmp_path_factory.mktemp("trace") / "load.csv", 14)


@pytest.fixture(scope="module")
def backtest(tmp_path_factory, trace):
    folder = tmp_path_factory.mktemp("backtest")
    return *report(folder, "backtest", "--input", trace, "--forecasts", folder / "all.csv"), folder / "all.csv"


@pytest.fixture(scope="module")
def replay(tmp_path_factory, trace):
    flags = ["--capacity", 70, "--startup", "3m", "--min", 2, "--model", "holt", "--timezone", "Europe/Paris"]
    return report(tmp_path_factory.mktemp("replay"), "replay", "--input", trace, *flags)


@pytest.fixture
def browser():
    with Browser() as chromium:
        yield chromium


def span(browser):
    axis = browser.chart(CHART)["x"]
    return axis["min"], axis["max"]


def expect_the_surge_is_listed_first_and_linked(browser):
    assert browser.rows(".spells")[0][0] == f"{datetime.datetime.fromtimestamp(SURGE, datetime.UTC):%F %T}"
    browser.find(".spells a").click()
    first, last = span(browser)
    assert first < SURGE < last <= first + 2 * HOUR
    assert browser.is_in_view(CHART)


def test_a_backtest_has_a_smooth_overview_and_marks_every_miss(browser, trace, backtest):
    page, _, forecasts = backtest
    loads = {int(t): float(load) for t, load in (row.split(",") for row in trace.read_text().split())}
    rows = [row.split(",") for row in forecasts.read_text().split()[1:]]
    missed = {
        int(t) for origin, t, *_, p99 in rows if int(t) - int(origin) == 600 and loads.get(int(t), 0) > float(p99)
    }
    spells = [t for t in missed if t - 60 not in missed]

    browser.get(page)
    lines = browser.chart(CHART)["lines"]
    assert len(lines["Load"]) < browser.box(CHART)["width"] / 3
    assert len(lines["Misses"]) == len(spells) > 10
    assert all(t in missed and load == pytest.approx(loads[t]) for t, load in lines["Misses"])
    assert f"Misses: {len(spells)}." in browser.text()
    expect_the_surge_is_listed_first_and_linked(browser)
    assert all(load == pytest.approx(loads[t]) for t, load in browser.chart(CHART)["lines"]["Load"])


def test_a_backtest_shows_its_baseline_on_honest_axes(browser, backtest):
    page, result, _ = backtest
    browser.get(page)
    assert result["verdict"] == "not predictable"
    assert "up to 10m ahead" in result["summary"]
    assert "the best moving average (smoothing)" in browser.text(".why")
    [baseline] = [row for row in browser.rows("body") if row[0] == "smoothing"]
    # The last value has the noise of two samples, and a long average nearly that of one.
    assert float(baseline[1]) == pytest.approx(result["smoothing"]["error"], abs=1e-3) == pytest.approx(0.74, abs=0.05)

    errors, coverage = (browser.chart(f"[data-scores] figure:nth-child({i})")["y"] for i in (1, 2))
    assert errors["min"] == 0
    assert coverage["min"] <= 0.7 < coverage["max"] == 1


def test_a_long_backtest_is_drawn_whole(browser, tmp_path):
    trace = write_trace(tmp_path / "long.csv", 44)
    page, _ = report(tmp_path, "backtest", "--input", trace, "--model", "naive", "--test-from", START + DAY)
    browser.get(page)
    assert span(browser) == (START + DAY, START + 44 * DAY - 60)
    loads = browser.chart(CHART)["lines"]["Load"]
    assert loads[0][0] < START + 1.2 * DAY < START + 43.8 * DAY < loads[-1][0]
    assert "is the mean of" in browser.text("figcaption")


def test_a_replay_marks_late_spells_and_explains_itself(browser, replay):
    page, result = replay
    browser.get(page)
    assert any(abs(t - SURGE) <= 300 for t, _ in browser.chart(CHART)["lines"]["foresail: late"])
    expect_the_surge_is_listed_first_and_linked(browser)
    browser.labelled("foresail", CHART).click()
    assert "foresail: late" not in browser.chart(CHART)["lines"]

    explained = dict(browser.rows("#policies + article"))
    assert list(explained) == [policy["policy"] for policy in result["policies"]]
    assert "in hindsight" in explained["best_hpa"]
    settings = {name: value for name, value, _ in browser.rows("#settings + article")}
    assert {"capacity": "70", "startup": "3m", "min": "2", "max": "none", "model": "holt"}.items() <= settings.items()
    assert "nothing to scale" not in browser.text()


def check_rule(browser, folder):
    (folder / "copied.yml").write_text(browser.text("#rule"))
    done = run("check", "--config.file", folder / "copied.yml")
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(browser.text("#rule"))["groups"][0]["rules"][0]


def test_a_replays_rule_can_be_copied(browser, replay, tmp_path):
    browser.get(replay[0])
    rule = check_rule(browser, tmp_path)
    assert (rule["model"], rule["timezone"]) == ("holt", "Europe/Paris")
    assert rule["scale"] == {"capacity": 70, "startup": "3m", "min": 2}

    flags = [
        "--service-time",
        "200ms",
        "--slo",
        "1s",
        "--percentile",
        "p95",
        "--startup",
        "20m",
        "--objective",
        "99.5%",
    ]
    browser.get(report(tmp_path, "replay", "--input", write_trace(tmp_path / "day.csv", 1), "--model=holt", *flags)[0])
    assert check_rule(browser, tmp_path)["scale"]["slo"]["latency"] == "1s"


def test_a_replay_of_several_series_has_a_verdict_a_short_title_and_a_hint(browser, tmp_path):
    history = {
        f'load{{app="{app}"}}': gauge(lambda t, n=n: n + t % 7, 6 * HOUR) for app, n in (("big", 900), ("idle", 2))
    }
    expr = "sum by (app) (\n" + "\n  or ".join(["load"] * 8) + "\n)"
    flags = ["--history", "6h", "--model", "holt", "--test-from", int(time.time()) - HOUR]
    with Prometheus(tmp_path / "prometheus", history) as prometheus:
        source = ["--prometheus.url", prometheus.url, "--expr", expr]
        page, result = report(tmp_path, "replay", *source, "--target", 50, *flags)
        browser.get(page)
        assert browser.title == browser.text("h1") == "Foresail replay of your query"
        assert check_rule(browser, tmp_path)["expr"] == expr
        assert browser.text("#overall .why") == result["summary"]
        verdicts = [series["verdict"] for series in result["series"]]
        counts = re.findall(r" on (\d)", result["summary"])
        assert counts == [str(verdicts.count(word)) for word in ("foresail", "hpa", "neither")]
        assert ["nothing to scale" in series["summary"] for series in result["series"]] == [False, True]
        assert "far below the 50 that one replica carries" in browser.text()

        browser.get(report(tmp_path, "replay", "--config.file", tmp_path / "copied.yml", "--max", 30, *flags)[0])
    assert browser.text("h1") == "Foresail replay of rule load"
    assert yaml.safe_load(browser.text("#rule"))["scale"] == {"max": 30}


@pytest.mark.parametrize("command", ["backtest", "replay"])
def test_a_chart_zooms_and_pans_by_mouse_and_keyboard(browser, request, command):
    browser.get(request.getfixturevalue(command)[0])
    canvas = browser.find(f"{CHART} canvas")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", canvas)
    start, end = span(browser)
    ActionChains(browser).drag_and_drop_by_offset(canvas, 200, 0).perform()
    first, last = span(browser)
    width = last - first
    assert first == pytest.approx((start + end) / 2, abs=0.05 * (end - start))
    assert width / (end - start) == pytest.approx(200 / canvas.size["width"], rel=0.15)

    ActionChains(browser).key_down(Keys.SHIFT).drag_and_drop_by_offset(canvas, 100, 0).key_up(Keys.SHIFT).perform()
    panned = span(browser)
    assert (first - panned[0]) / width == pytest.approx(100 / canvas.size["width"], rel=0.15)
    canvas.send_keys(Keys.ARROW_RIGHT)
    assert span(browser) == pytest.approx([at + width / 4 for at in panned], abs=1)
    canvas.send_keys("+")
    first, last = span(browser)
    assert last - first == pytest.approx(width / 2)
    browser.labelled("All", CHART).click()
    assert span(browser) == (start, end)


@pytest.mark.parametrize("command", ["backtest", "replay"])
def test_tables_scroll_on_a_phone(browser, request, command):
    browser.resize(PHONE_WIDTH)
    browser.get(request.getfixturevalue(command)[0])
    assert browser.fits_its_width()
    script = "return [...document.querySelectorAll('tr:not(:has(.sentence))')].map(row => row.offsetHeight)"
    assert max(browser.execute_script(script)) < 40
    assert (
        browser.execute_script(
            "const table = document.querySelector('.wide'); table.scrollLeft = 30; return table.scrollLeft"
        )
        == 30
    )
