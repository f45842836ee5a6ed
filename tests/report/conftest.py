import pytest
from pages import program
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium", "chromium-browser"))


@pytest.fixture
def visit(chromium):
    """Open a page; the test fails if it logs anything or requests anything but itself."""
    faults, pages = [], []

    def go(path, width=1000, **options):
        page = chromium.new_page(viewport={"width": width, "height": 800}, **options)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        local = (path.as_uri(), "data:", "about:")
        page.on("request", lambda asked: asked.url.startswith(local) or faults.append(asked.url))
        page.goto(path.as_uri())
        return page

    yield go
    for page in pages:
        page.close()
    assert faults == []
