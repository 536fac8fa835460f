"""Pages as Chromium shows them."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]

PHONE_WIDTH = 390


class Browser(webdriver.Chrome):
    """A context manager. Leaving it fails if a page's script has logged anything, such as an error."""

    def __init__(self):
        options = webdriver.ChromeOptions()
        for flag in ("--headless", *QUIET, *(["--no-sandbox"] if os.geteuid() == 0 else [])):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        super().__init__(service=Service(shutil.which("chromedriver")), options=options)
        self.resize(1280)
        # Far from UTC, so that a time in the reader's own zone would show.
        self.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Kathmandu"})

    def __exit__(self, *failure):
        try:
            assert [entry for entry in self.get_log("browser") if entry["source"] != "network"] == []
        finally:
            self.quit()

    def resize(self, width, height=800):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def find(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def labelled(self, text, within="body"):
        """The link or button whose text starts so."""
        return self.find(within).find_element(By.XPATH, f".//*[self::a or self::button][starts-with(., '{text}')]")

    def text(self, selector="body"):
        return self.execute_script("return document.querySelector(arguments[0]).innerText", selector)

    def rows(self, selector):
        """The text of each cell of the table rows under `selector`."""
        script = "return [...document.querySelectorAll(arguments[0])].map(r => [...r.cells].map(c => c.innerText))"
        return self.execute_script(script, f"{selector} tbody tr")

    def box(self, selector):
        return self.execute_script("return document.querySelector(arguments[0]).getBoundingClientRect()", selector)

    def is_in_view(self, selector):
        """Whether its middle is on the screen, with nothing over it."""
        script = """
            const wanted = document.querySelector(arguments[0]), {x, y, width, height} = wanted.getBoundingClientRect();
            return wanted.contains(document.elementFromPoint(x + width / 2, y + height / 2));"""
        return self.execute_script(script, selector)

    def fits_its_width(self):
        return self.execute_script("return document.documentElement.scrollWidth <= innerWidth")

    def chart(self, selector):
        """The axes of the chart under `selector`, and the points of each line that is shown."""
        script = """
            const chart = Chart.getChart(document.querySelector(arguments[0] + ' canvas'));
            const axis = ({min, max, ticks, options}) => ({min, max, ticks, title: options.title.text});
            const shown = chart.data.datasets.filter((_, i) => chart.isDatasetVisible(i));
            const lines = Object.fromEntries(shown.map(({label, data}) => [label, data.map(({x, y}) => [x, y])]));
            const plain = (key, value) => (key.startsWith('$') ? undefined : value);
            return JSON.parse(JSON.stringify({x: axis(chart.scales.x), y: axis(chart.scales.y), lines}, plain));"""
        return self.execute_script(script, selector)


def render(url):
    """The page's HTML once its scripts have run."""
    with Browser() as browser:
        browser.get(url)
        return browser.page_source
