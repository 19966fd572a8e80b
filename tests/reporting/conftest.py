"""One real browser for all the tests of the report, with a desk's window and a phone's."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

import xrm
from tests.conftest import EXAMPLES, need
from tests.reporting.reader import Reader

DESK = {"viewport": {"width": 1280, "height": 900}, "permissions": ["clipboard-read", "clipboard-write"]}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="package")
def browser():
    need("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="package")
def desk_page(browser):
    return browser.new_page(**DESK)


@pytest.fixture
def desk(desk_page, tmp_path):
    with Reader(desk_page, tmp_path) as reader:
        yield reader


@pytest.fixture
def phone(browser, tmp_path):
    with browser.new_page(**PHONE) as page, Reader(page, tmp_path) as reader:
        yield reader


@pytest.fixture(scope="package")
def shop():
    return xrm.mine("apriori", EXAMPLES / "bike-shop.csv", minsup=0.01, minconf=0.2, max_consequent=2)
