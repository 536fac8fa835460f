"""The status page of a fleet, in a real browser."""

import datetime
import math
import signal
import time

import pytest
from harness import Prometheus, wait_for
from harness.browser import PHONE_WIDTH, Browser
from harness.foresail import Foresail, gauge, rule_file
from selenium.webdriver import ActionChains, Keys

HOUR, DAY = 3600, 86400
HOSTILE = "<img src=x onerror=console.log(1)>"
NAMES = ["checkout", "checkout-api", HOSTILE, *(f"svc-{i:02}" for i in range(34)), "x-uncounted", "y-sick", "z-full"]
RULE = {
    "name": "</h2><i>",
    "expr": "load",
    "model": "holt",
    "history": "3d",
    "scale": {"target": 10, "max": 50, "hold": "0s", "policy": "reactive", "current": "current", "healthy": "healthy"},
}


def samples(value_at, past):
    return gauge(value_at, past, step=60, future=HOUR)


def fleet_history():
    history = {}
    for name in NAMES:
        labels = f'{{namespace="shop",deployment="{name}"}}'
        level = 905 if name == "z-full" else 105
        daily = samples(lambda t, level=level: level - 50 * (1 - math.cos(2 * math.pi * t / DAY)) + t % 7 / 7, 3 * DAY)
        history["load" + labels] = daily if name == "checkout" else daily[-300:]
        history["healthy" + labels] = samples(lambda _, name=name: int(name != "y-sick"), 300)
        if name != "x-uncounted":
            history["current" + labels] = samples(lambda _: 11, 300)
    return history


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    with Prometheus(tmp_path_factory.mktemp("prometheus"), fleet_history()) as server:
        yield server


@pytest.fixture
def foresail(prometheus, tmp_path):
    with Foresail(tmp_path, rule_file(prometheus.url, RULE)) as server:
        server.scrape_once_settled()
        yield server


@pytest.fixture
def browser():
    with Browser() as chromium:
        yield chromium


def names(browser):
    return [row[0].removesuffix(" " + RULE["name"]) for row in browser.rows("#fleet")]


def open_checkout(browser, foresail):
    browser.get(foresail.url)
    browser.labelled("shop/checkout").click()


def unix_time(text):
    return datetime.datetime.fromisoformat(text + "Z").timestamp()


def wait_for_refresh(browser):
    before = browser.text("#as-of")
    wait_for(lambda: browser.text("#as-of") != before, 30, interval=0.2)


def test_troubled_workloads_come_first_and_the_counts_are_links(browser, foresail):
    browser.get(foresail.url)
    rows = browser.rows("#fleet")
    assert names(browser)[:3] == ["shop/x-uncounted", "shop/z-full", "shop/y-sick"]
    assert [row[1] for row in rows] == ["no count", "at max", "unhealthy", *["ready"] * 37]
    assert "current" in rows[0][-1]
    assert rows[1][-1] == "It needs 91 replicas, and max is 50."
    assert f"shop/{HOSTILE}" in names(browser)
    assert browser.execute_script("return document.querySelectorAll('img, i').length") == 0

    browser.labelled("3 in trouble").click()
    assert len(names(browser)) == 3
    browser.labelled("1 unhealthy").click()
    assert names(browser) == ["shop/y-sick"]
    browser.labelled("shop/y-sick").click()
    assert "healthy is not 1" in browser.text("#troubles")
    browser.get(foresail.url)
    browser.labelled("shop/<img").click()
    assert browser.text("h1").startswith(f"shop/{HOSTILE}")


def test_the_filter_takes_what_people_type(browser, foresail):
    both = ["shop/checkout", "shop/checkout-api"]
    browser.get(foresail.url)
    for text, expected in [
        ("Checkout", both),
        ("shop checkout", both),
        ("checkout ", both),
        ('deployment="checkout"', both[:1]),
        ("at max", ["shop/z-full"]),
        ("burst", []),
    ]:
        browser.find("input").clear()
        browser.find("input").send_keys(text)
        browser.execute_script("document.body.dataset.old = 1")
        browser.find("input").send_keys(Keys.ENTER)
        wait_for(
            lambda: browser.execute_script("return document.readyState == 'complete' && !document.body.dataset.old")
        )
        assert names(browser) == expected, text
    assert "Nothing matches" in browser.text()


def test_a_burst_can_be_filtered_for(browser, tmp_path):
    history = {f'load{{app="{app}"}}': gauge(lambda _: 100, 2 * HOUR, future=0) for app in ("calm", "surging")}
    with (
        Prometheus(tmp_path / "prometheus", history) as prometheus,
        Foresail(tmp_path, rule_file(prometheus.url, {**RULE, "scale": {"target": 10}})) as foresail,
    ):
        foresail.scrape_once_settled()
        prometheus.write({'load{app="surging"}': [(time.time(), 150)]})
        foresail.scrape_when(lambda scrape: scrape.value("foresail_burst", app="surging") == 1)
        browser.get(foresail.url + "?q=burst")
        assert names(browser) == ["surging"]


def test_a_range_shows_the_outlook_in_utc_and_weights_are_detail(browser, foresail):
    open_checkout(browser, foresail)
    now = unix_time(browser.text("#as-of"))
    assert now == pytest.approx(time.time(), abs=60)
    assert browser.chart("#load")["x"]["max"] == pytest.approx(now + 900, abs=10)
    assert "11 replicas, because" in browser.text("#present")
    assert "Error against" not in browser.text()
    browser.find("summary").click()
    assert "Error against" in browser.text()

    for choice, seconds in (("1h", HOUR), ("1d", DAY)):
        browser.labelled(choice, "#charts").click()
        chart = browser.chart("#load")
        assert chart["lines"]["Outlook"][-1][0] == pytest.approx(now + seconds, abs=660)
    assert min(load for _, load in chart["lines"]["Outlook"]) == pytest.approx(5, abs=3)
    past = [point for point in chart["lines"]["Load"] if point[1] is not None]
    assert past[0][0] == pytest.approx(now - DAY, abs=660)
    assert min(load for _, load in past) == pytest.approx(5, abs=3)
    assert chart["x"]["title"] == "Time (UTC)"
    for tick in chart["x"]["ticks"]:
        assert unix_time(" ".join(reversed(tick["label"]))) == tick["value"]


def test_only_exported_counts_are_shown_each_with_its_reason(browser, prometheus, tmp_path):
    started = time.time()
    with Foresail(tmp_path, rule_file(prometheus.url, RULE)) as foresail:
        foresail.scrape_once_settled()
        for least in (40, 1):
            foresail.configure(rule_file(prometheus.url, {**RULE, "scale": {**RULE["scale"], "min": least}}))
            foresail.process.send_signal(signal.SIGHUP)
            wanted = max(least, 11)
            foresail.scrape_when(lambda s, n=wanted: s.value("foresail_desired_replicas", deployment="checkout") == n)
        foresail.expect_clean_stop()
        foresail.start()
        foresail.scrape_once_settled()
        open_checkout(browser, foresail)
    changes = browser.rows("#changes")
    [(when, _, why)] = [change for change in changes if change[1] == "11 → 40"]
    assert why.startswith("40 replicas, because that is the minimum")
    assert started - 1 <= unix_time(when) <= time.time()
    assert "40 → 11" in [change[1] for change in changes]

    counts = browser.chart("#replicas")["lines"]["Desired replicas"]
    assert counts[0][0] >= started
    assert {count for _, count in counts} - {None} == {11, 40}


def test_a_refresh_keeps_hidden_lines_focus_and_scroll(browser, foresail):
    browser.resize(1280, 400)
    open_checkout(browser, foresail)
    browser.find("summary").click()
    browser.execute_script("scrollTo(0, 200)")
    browser.labelled("p99").click()
    browser.execute_script("scrollTo(0, 300)")
    drawn = browser.chart("#load")["x"]["max"]
    wait_for_refresh(browser)
    chart = browser.chart("#load")
    assert chart["x"]["max"] > drawn
    assert sorted(chart["lines"]) == ["Forecast", "Live", "Load", "p90"]
    assert browser.switch_to.active_element.text == "p99"
    assert browser.execute_script("return scrollY") == 300
    assert browser.find("details").get_property("open")


def test_focus_follows_a_row_that_moves(browser, prometheus, foresail):
    browser.get(foresail.url)
    browser.execute_script("arguments[0].focus()", browser.labelled("shop/y-sick"))
    scale = {key: value for key, value in RULE["scale"].items() if key != "healthy"}
    foresail.configure(rule_file(prometheus.url, {**RULE, "scale": scale}))
    foresail.process.send_signal(signal.SIGHUP)
    wait_for(lambda: names(browser)[-1] == "shop/y-sick", 30, interval=0.2)
    assert browser.switch_to.active_element.text == "shop/y-sick"


def test_old_figures_come_with_a_warning_that_is_in_view(browser, foresail):
    def expect_warning(words):
        wait_for(lambda: words in browser.text("#outdated") and browser.is_in_view("#outdated"), 30, interval=0.2)
        assert browser.is_in_view("#as-of")

    def expect_recovery():
        wait_for_refresh(browser)
        assert not browser.find("#outdated").is_displayed()

    browser.get(foresail.url)
    browser.execute_script("scrollTo(0, document.body.scrollHeight)")
    assert not browser.is_in_view("header")
    ActionChains(browser).double_click(browser.find("tr:last-child .badge")).perform()
    expect_warning("paused while text is selected")
    assert browser.execute_script("return getSelection().toString().trim()") == "ready"
    browser.execute_script("getSelection().empty(); scrollTo(0, document.body.scrollHeight)")
    expect_recovery()

    foresail.process.send_signal(signal.SIGSTOP)
    expect_warning("does not answer")
    foresail.process.send_signal(signal.SIGCONT)
    expect_recovery()

    foresail.expect_stop()
    expect_warning("does not answer")


def test_it_fits_a_phone(browser, foresail):
    browser.resize(PHONE_WIDTH)
    browser.get(foresail.url)
    assert browser.fits_its_width()
    assert browser.box("input")["width"] > 250
    assert browser.box("td.sentence")["width"] > 250
    browser.labelled("shop/checkout").click()
    assert browser.fits_its_width()
    assert browser.box("#load canvas")["width"] > 250


def test_the_page_of_ten_thousand_series_is_as_small_as_that_of_a_hundred(browser, tmp_path):
    now = int(time.time())
    history = {f'load{{app="{i:05}"}}': [(now - 5, 900 if i == 9999 else 10)] for i in range(10_000)}
    rule = {"name": "wide", "expr": "load", "model": "naive", "history": "1h", "scale": {"target": 10, "max": 50}}
    with (
        Prometheus(tmp_path / "prometheus", history) as prometheus,
        Foresail(tmp_path, rule_file(prometheus.url, rule, interval="5s")) as foresail,
    ):
        wait_for(lambda: b"1 at max" in foresail.fetch("/"), 120, interval=0.5)
        assert len(foresail.fetch("/")) < 1.1 * len(foresail.fetch("/?q=000"))
        browser.get(foresail.url)
        assert "10000 in all" in browser.text("#counts")
        assert browser.rows("#fleet")[0][:2] == ["09999 wide", "at max"]
        browser.labelled("Next").click()
        assert browser.text("#place") == "Page 2 of 100"
