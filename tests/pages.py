"""Inputs for the tests of the pages, and ways to read those."""

import html
import json
import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from copula_transport.cli._main import main

AWKWARD = ["<b>x</b>", "</script><i>y", "<!--<script>", "$x_$", "東京 & \"Co\" 'A'", "=SUM(A1)"]
NAMES = [*AWKWARD, "C", "CC", "THE BANK OF A VERY LONG NAME, INC", "T"]


def prices(rows=200):
    rng = np.random.default_rng(0)
    moves = rng.normal(size=(2, rows))[[0, 1] * 5] + 0.5 * rng.normal(size=(10, rows))
    dates = pd.bdate_range("2020-01-01", periods=rows, name="date")
    return pd.DataFrame(np.exp(0.01 * moves.cumsum(1)).T, dates, NAMES)


def run(folder, command, frame, *options, model=None):
    """Run a command on a frame, by absolute paths, and return its page."""
    frame.to_csv(source := folder / "input.csv")
    arguments = [command, *([model] if model else []), source, *options, "--out", folder / command]
    assert main([*map(str, arguments), "--quiet", "--jobs", "1"]) == 0
    return folder / command / "report.html"


def program(*names):
    """The path of a browser. Without it the test skips or, if browsers are required, fails."""
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        stop = pytest.fail if os.environ.get("COPULA_TRANSPORT_BROWSERS") else pytest.skip
        stop(f"no {names[0]} on PATH")
    return found


def words(path):
    """The page's visible text, without running its script."""
    text = re.sub(r"<(script|style).*?</\1>", "", path.read_text("utf-8"), flags=re.S)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", text)).split())


def results(path):
    return json.loads(path.with_name("run.json").read_text("utf-8"))["results"]


def shown(page, place=1):
    return page.locator(f"#table td:nth-child({place})").all_text_contents()


def hover_data(page, selector):
    return json.loads(page.locator(selector).first.get_attribute("data-hover"))


def point_at(page, selector, x, y):
    picture = page.locator(f"{selector} .area:visible").first
    picture.scroll_into_view_if_needed()
    box = picture.bounding_box()
    picture.hover(position={"x": x * box["width"], "y": y * box["height"]})
    return page.locator("#tip").text_content()
