"""Firefox behind the part of Playwright's interface that these tests use, and helpers for both.

Playwright drives only its own build of Firefox, so Selenium drives the installed one.
"""

import base64
import io
import json
import shutil
import time
from types import SimpleNamespace

import pytest
from pypdf import PdfReader
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

_KEYS = {
    "ArrowDown": Keys.DOWN,
    "ArrowLeft": Keys.LEFT,
    "End": Keys.END,
    "Enter": Keys.ENTER,
    "Escape": Keys.ESCAPE,
    "Tab": Keys.TAB,
}


class Firefox:
    def __init__(self):
        program, driver = shutil.which("firefox"), shutil.which("geckodriver")
        if not program or not driver:
            pytest.skip("firefox and geckodriver are not both on PATH")
        options = webdriver.FirefoxOptions()
        options.binary_location = program
        options.enable_bidi = True
        options.add_argument("--headless")
        self.driver = webdriver.Firefox(options, webdriver.FirefoxService(driver))
        self.faults = []
        self.driver.script.add_javascript_error_handler(self.faults.append)
        self.driver.script.add_console_message_handler(self.faults.append)
        self.keyboard = SimpleNamespace(press=self._press)

    def _find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def _press(self, key):
        ActionChains(self.driver).send_keys(_KEYS[key]).perform()

    def set_viewport_size(self, size):
        tab = self.driver.current_window_handle
        self.driver.browsing_context.set_viewport(context=tab, viewport=size)

    def goto(self, url):
        self.driver.get(url)

    def reload(self):
        self.driver.refresh()

    def go_back(self):
        self.driver.back()

    def evaluate(self, expression):
        return self.driver.execute_script(f"return {expression}")

    def click(self, selector):
        # In the middle of the screen, no bar at its edge covers the element.
        element = self._find(selector)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def fill(self, selector, text):
        self._find(selector).clear()
        self._find(selector).send_keys(text)

    def press(self, selector, key):
        self._find(selector).send_keys(_KEYS[key])

    def select_option(self, selector, value):
        Select(self._find(selector)).select_by_value(value)

    def pdf(self):
        return base64.b64decode(self.driver.print_page())


def texts(page, selector):
    """The text of each visible element that matches, with single spaces."""
    found = page.evaluate(
        f"[...document.querySelectorAll({json.dumps(selector)})]"
        ".filter(each => each.checkVisibility()).map(each => each.innerText ?? each.textContent)"
    )
    return [" ".join(text.split()) for text in found]


def wait_for_texts(page, selector, expected):
    """For the few changes that come later than their action, as after Back."""
    deadline = time.monotonic() + 10
    while texts(page, selector) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    assert texts(page, selector) == expected


def printed_text(page):
    """The text of the page's PDF without any spaces, because lines break anywhere."""
    pages = PdfReader(io.BytesIO(page.pdf())).pages
    return "".join("".join(each.extract_text() for each in pages).split())
