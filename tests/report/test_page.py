import html
import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport.cli._main import build_parser, main
from copula_transport.cluster import _landmarks
from copula_transport.cluster._review import Review
from copula_transport.inference._pair_review import PairReview
from copula_transport.prepare._recipe import prepare
from copula_transport.report import _pairs_page, _pictures
from copula_transport.report._cluster_page import write_cluster_page
from copula_transport.report._html import column, command_line

AWKWARD = ["<b>x</b>", "</script><i>y", "<!--<script>", "$x_$", "東京 & \"Co\" 'A'", "=SUM(A1)"]


def prices(rows=200):
    rng = np.random.default_rng(0)
    moves = rng.normal(size=(2, rows))[[0, 1] * 4] + 0.5 * rng.normal(size=(8, rows))
    dates = pd.bdate_range("2020-01-01", periods=rows)
    return pd.DataFrame(np.exp(0.01 * moves.cumsum(1)).T, dates, [*AWKWARD, "C", "CC"])


def write(path, data, *, resamples=0, **options):
    panel = ct.as_panel(data)
    model = ct.CopulaClustering(**options).fit(panel)
    explanation = model.explain(top=1)
    stability = model.stability(n_resamples=resamples) if resamples else None
    review = Review(model, panel, explanation, model.agreement(), stability)
    write_cluster_page(path, review, {"paths": [Path("<b>in.csv")]})
    return model


def write_pairs_report(path, table, panel):
    review = PairReview(table, prepare(panel, table.attrs["transform"], strict=False), 0.05, 10)
    _pairs_page.write_pairs_page(path, review, {})


def words(path):
    """The page's visible text, without running its script."""
    text = re.sub(r"<(script|style).*?</\1>", "", path.read_text("utf-8"), flags=re.S)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", text)).split())


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    panel = ct.as_panel(prices())
    labels = pd.Series(["<i>odd</i>", "even"] * 4, panel.names)
    panel = replace(panel, labels=labels, left_out={"<b>gone</b>": "it is constant"})
    return path, write(path, panel, resamples=2, n_clusters=2)


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("no chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a page; the test fails if it logs anything or requests anything but itself."""
    page, faults, opened = browser.new_page(), [], []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url in opened or faults.append(request.url))

    def go(path):
        opened.append(path.as_uri())
        page.goto(path.as_uri())
        assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
        return page

    yield go
    page.close()
    assert faults == []


def point_at(page, selector, x, y):
    picture = page.locator(selector).first
    picture.scroll_into_view_if_needed()
    box = picture.bounding_box()
    picture.hover(position={"x": x * box["width"], "y": y * box["height"]})
    return page.locator("#tip").text_content()


def shown(page, place=1):
    return page.locator(f"#table td:nth-child({place})").all_text_contents()


def test_it_opens_with_the_finding(report):
    text = words(report[0])
    opening = text[: text.index("Who is near whom")]
    assert "8 series divided into 2 clusters" in opening
    assert "Both are stable." in opening
    assert "1.00 agreement with the known labels" in opening
    assert all(cluster.summary in opening for cluster in report[1].explain(top=1).clusters)
    assert "Took log changes" in text
    assert "<b>gone</b> : it is constant" in text
    assert str(report[0].parent) not in report[0].read_text("utf-8")


def test_names_stay_text(report, visit):
    page = visit(report[0])
    assert sorted(shown(page)) == sorted(report[1].names_)
    assert sorted(page.locator(".ticks span").all_text_contents()) == sorted(report[1].names_)
    assert page.locator("b:text-is('x'), b:text-is('gone'), i:not(:empty)").count() == 0


def test_hovering_the_matrix_gives_names_and_the_distance(report, visit):
    page, model = visit(report[0]), report[1]
    names = page.locator(".ticks span").all_text_contents()
    for row, across in [(0, 7), (5, 4), (2, 2)]:
        lines = point_at(page, "#matrix", (across + 0.5) / 8, (row + 0.5) / 8).split("\n")
        pair = names[row], names[across]
        assert lines[:2] == [f"{n} (cluster {model.members_['cluster'][n]})" for n in pair]
        distance = float(lines[2].removeprefix("Distance: "))
        assert distance == pytest.approx(model.distances_.loc[pair], abs=6e-4)


def test_hovering_the_other_pictures(report, visit):
    page, model = visit(report[0]), report[1]
    spots = json.loads(page.locator("#map script").text_content())
    assert point_at(page, "#map", spots["x"][0], spots["y"][0]).startswith("Series: <b>x</b>\n")
    corner = 100 * model.explain(top=1).clusters[0].features[0].centre.mass[0, 0]
    tip = point_at(page, ".copula", 0.05, 0.95)
    assert re.search(r"Ranks 0.10% with 0.10%", tip)
    assert f"{corner:.2f} times" in tip
    name, reading = point_at(page, ".trace", 0.5, 0.5).split("\n")
    date, value = reading.split(": ")
    assert float(value) == pytest.approx(prices().loc[date, name], rel=1e-5)
    spots = json.loads(page.locator("#evidence script").first.text_content())
    tip = point_at(page, "#evidence .chart", spots["x"][0], spots["y"][0])
    assert tip == f"2 clusters\nQuality: {model.evidence()['quality'][2]:.3g}"
    page.mouse.move(0, 0)
    assert page.locator("#tip").is_hidden()


def test_search_filter_and_sort(report, visit):
    page, members = visit(report[0]), report[1].members_
    page.fill("#search", "<B>x")
    assert shown(page) == ["<b>x</b>"]
    page.fill("#search", "c")
    assert shown(page)[0] == "C"
    page.fill("#search", "nothing (")
    assert page.locator("#count").text_content() == "No match"
    page.fill("#search", "")
    page.select_option("#only", "1")
    page.click("th button:text-is('Silhouette')")
    assert shown(page) == list(members[members["cluster"] == 1].sort_values("silhouette").index)


def test_a_phone_needs_no_sideways_scrolling(report, visit):
    page = visit(report[0])
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


@pytest.mark.parametrize(
    ("n", "k", "finding"),
    [
        (1, "auto", "One series"),
        (2, "auto", "No clear clusters among 2 series"),
        (2, 2, "2 series divided into 2 clusters"),
        (12, "auto", "No clear clusters among 12 series"),
        (12, 1, "12 series divided into 1 cluster"),
        (45, 45, "45 series divided into 45 clusters"),
    ],
)
@pytest.mark.parametrize("by", ["intra", "inter"])
@pytest.mark.filterwarnings("error")
def test_few_series_and_extreme_k(tmp_path, rng, n, k, finding, by):
    views = {"views": "pairs"} if by == "intra" else {}
    write(tmp_path / "r.html", rng.normal(size=(n, 2, 30)), n_clusters=k, by=by, bins=3, **views)
    text = words(tmp_path / "r.html")
    assert finding in text
    assert not re.search(r"\b(nan|None|inf)\b", text)


def test_identical_series(tmp_path, rng, visit):
    write(tmp_path / "r.html", np.tile(rng.normal(size=40), (6, 1)), by="inter")
    assert point_at(visit(tmp_path / "r.html"), "#matrix", 0.1, 0.9).endswith("Distance: 0.000")


def test_past_the_landmarks_every_series_can_be_found(tmp_path, rng, monkeypatch, visit):
    monkeypatch.setattr(_landmarks, "MAX_LANDMARKS", 700)
    data = {f"s{i}": one for i, one in enumerate(rng.normal(size=(1_500, 2, 20)))}
    options = {"views": "pairs", "bins": 3, "method": "embedding", "algorithm": "ward"}
    model = write(tmp_path / "r.html", data, n_clusters=25, by="intra", **options)
    assert "Shown: 600 of the 1,500 series" in words(tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    assert page.locator("article").count() == page.locator(".strip span").count() == 25
    page.click("#next")
    assert (len(shown(page)), page.locator("#count").text_content()[:2]) == (20, "21")
    page.fill("#search", "s1499")
    assert shown(page, 2) == [str(model.labels_[-1])]
    spots = json.loads(page.locator("#map script").text_content())
    edge = int(np.argmax(spots["x"]))
    tip = point_at(page, "#map", spots["x"][edge], spots["y"][edge])
    assert tip.startswith(f"Series: {model.distances_.index[edge]}\n")


def test_the_same_run_gives_the_same_bytes(tmp_path):
    write(tmp_path / "a.html", prices(60))
    write(tmp_path / "b.html", prices(60))
    assert (tmp_path / "a.html").read_bytes() == (tmp_path / "b.html").read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        "cluster 'my file.csv' b.csv -k 3 --views default,margins --no-stability --unsigned",
        "cluster a.csv --missing=-999 --missing 'n a' --series 'US*' --header-row 0 --stability",
        "pairs a.csv --targets v,circle --forget independence --alpha 0.01 --window 10s",
    ],
)
def test_the_command_repeats_the_settings(line):
    given = vars(build_parser().parse_args([*shlex.split(line), "--out", "out"]))
    again = command_line(given["command"], {**given, "jobs": 3, "out": "/elsewhere"})
    assert vars(build_parser().parse_args(shlex.split(again)[1:])) == given


def test_a_vast_column_is_cut_to_fit():
    names = [f"{'long/' * 60}{i}" for i in range(50_000)]
    stored = column("Series", names)
    assert len(json.dumps(stored, ensure_ascii=False)) < 5e6
    assert len(set(stored["words"])) == 50_000


def test_a_trace_keeps_spikes_and_breaks_at_gaps():
    values = np.sin(np.arange(10_000.0))
    values[1234], values[5000:6000] = 99, np.nan
    trace = _pictures.trace(ct.as_panel({"a": values}), 0, 0)
    assert len(trace["x"]) <= 400
    assert trace["times"][trace["values"].index("99")] == "row 1234"
    assert trace["path"].count("M") == 2


def test_a_fine_copula_is_drawn_coarser_with_uniform_margins():
    coarse = _pictures.coarsened(ct.target_copula("v", bins=50).mass, 32)
    np.testing.assert_allclose([coarse.sum(0), coarse.sum(1)], np.full((2, 32), 1 / 32))


def test_centres_on_a_fine_grid_are_merged_first(tmp_path):
    write(tmp_path / "r.html", prices(60).iloc[:, :4], n_clusters=2, bins=24)
    assert (tmp_path / "r.html").read_text("utf-8").count('{"cells":{"n":16,') == 4


def test_the_pairs_command_writes_its_page(tmp_path, visit):
    prices().to_csv(tmp_path / "prices.csv")
    assert main(["pairs", str(tmp_path / "prices.csv"), "--out", str(tmp_path / "out")]) == 0
    table = pd.read_csv(tmp_path / "out/pairs.csv")
    page = visit(tmp_path / "out/report.html")
    dependent = (table["pvalue_adjusted"] <= 0.05).sum()
    assert page.locator("h1").text_content() == f"{dependent} of 28 pairs are dependent"
    assert shown(page, 3) == [f"{value:.3f}" for value in table["calibrated"][:20]]
    page.fill("#search", "cc <b>x")
    assert (shown(page), shown(page, 2)) == (["<b>x</b>"], ["CC"])
    names = page.locator(".ticks span").all_text_contents()
    x, y = ((names.index(name) + 0.5) / 8 for name in ("C", "<b>x</b>"))
    value = table.set_index(["x", "y"])["calibrated"]["<b>x</b>", "C"]
    assert float(point_at(page, "#matrix", x, y).split(": ")[1]) == pytest.approx(value, abs=6e-4)
    spots = json.loads(page.locator("#scatter script").text_content())
    assert "Nearest target: comonotone" in point_at(page, "#scatter", spots["x"][0], spots["y"][0])


def test_a_pattern_that_correlation_misses_is_shown(tmp_path, rng):
    x = rng.permutation(np.linspace(-1, 1, 300))
    panel = ct.as_panel({"x": x, "bowl": x**2 + 0.02 * rng.normal(size=300)})
    table = ct.pair_table(panel, targets=["comonotone", "v"])
    write_pairs_report(tmp_path / "r.html", table, panel)
    assert "of zero: 1. The strongest: x with bowl" in words(tmp_path / "r.html")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("n", "finding"), [(2, "No pair could be"), (3, "2 of 3 pairs could not")])
def test_pairs_that_never_overlap(tmp_path, rng, visit, n, finding):
    frame = pd.DataFrame(rng.normal(size=(60, n)), pd.bdate_range("2020", periods=60))
    frame.iloc[:30, 0] = frame.iloc[30:, 1:] = np.nan
    panel = ct.as_panel(frame)
    write_pairs_report(tmp_path / "r.html", ct.pair_table(panel), panel)
    page = visit(tmp_path / "r.html")
    assert finding in page.locator("header").text_content()
    assert "share 0 rows" in shown(page, 10)[-1]


def test_more_pairs_than_the_page_lists(tmp_path, rng, visit):
    panel = ct.as_panel(pd.DataFrame(rng.normal(size=(20, 700))).add_prefix("a long name "))
    x, y = np.array(panel.names)[np.array(np.triu_indices(700, 1))]
    numbers = ["tdc", "calibrated", "pvalue", "pvalue_adjusted", "spearman"]
    table = pd.DataFrame(rng.random((len(x), 5)), columns=numbers)
    table = table.assign(x=x, y=y, target="comonotone", n_rows=1_257, note="")
    table.attrs = {"transform": "none", "null": "shift"}
    write_pairs_report(tmp_path / "r.html", table, panel)
    assert (tmp_path / "r.html").stat().st_size < 15e6
    page = visit(tmp_path / "r.html")
    assert page.locator("#count").text_content().endswith(f"of {_pairs_page.MOST_PAIRS:,}")
    assert "pairs.csv holds all 244,650" in page.locator("#members").text_content()
