"""The script and the charts in a second engine. Playwright cannot drive a stock Firefox."""

import socket

import pytest
from marionette_driver.marionette import Marionette
from pages import NAMES, prices, program, run


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    browser = Marionette(
        bin=program("firefox-esr", "firefox"),
        port=port,
        headless=True,
        gecko_log=str(tmp_path_factory.mktemp("firefox") / "log"),
    )
    browser.start_session()
    yield browser
    browser.quit()
    browser.cleanup()


def texts(browser, selector):
    return [
        one.get_property("textContent") for one in browser.find_elements("css selector", selector)
    ]


def test_finding_filtering_and_back(firefox, tmp_path):
    firefox.set_window_rect(width=500, height=800)
    firefox.navigate(run(tmp_path, "pairs", prices()).as_uri())
    firefox.find_element("id", "find").send_keys("very long")
    assert texts(firefox, "#found h2") == [NAMES[8]]
    assert len(texts(firefox, "#matrix .narrow .mark")) == 9
    assert firefox.find_element("css selector", "#matrix .narrow image").rect["width"] > 100
    assert firefox.execute_script("return document.documentElement.scrollWidth <= innerWidth")
    firefox.find_element("id", "search").send_keys("C, T")
    firefox.navigate("about:blank")
    firefox.go_back()
    assert firefox.find_element("id", "search").get_property("value") == "C, T"
    assert texts(firefox, "#table button.name") == ["C", "T"]
