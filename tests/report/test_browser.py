"""Every command's page, as a reader uses it: on a desktop, on a phone, and in print."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from pages import NAMES, hover_data, point_at, prices, results, run, shown
from pypdf import PdfReader

import copula_transport as ct
from copula_transport.cli._main import main

COMMANDS = ["cluster", "pairs", "regimes", "assign"]
# Texts that are too small, or reach past the screen or the box that clips them.
ILLEGIBLE = """() => [...document.querySelectorAll("main *")].filter((element) => {
  const own = [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const box = element.getBoundingClientRect();
  if (!own || !box.width) return false;
  const scale = element.getScreenCTM ? Math.hypot(...["a", "b"].map((k) => element.getScreenCTM()[k])) : 1;
  const frame = element.closest("svg")?.getBoundingClientRect() ?? { left: 0, right: innerWidth };
  const outside = !element.closest(".scroll") && (box.left < frame.left - 1 || box.right > frame.right + 1);
  const cut = element.scrollWidth > element.clientWidth + 1 && getComputedStyle(element).overflow !== "visible";
  return outside || cut || scale * parseFloat(getComputedStyle(element).fontSize) < 11;
}).map((element) => element.textContent)"""  # noqa: E501
COLOURS = """() => [...document.querySelectorAll("main :not(svg *, :disabled)")]
  .filter((element) => [...element.childNodes].some((n) => n.nodeType === 3 && n.data.trim()))
  .map((element) => {
    let behind = element;
    while (getComputedStyle(behind).backgroundColor.startsWith("rgba")) behind = behind.parentNode;
    return [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor]
      .map((colour) => colour.match(/\\d+/g).map(Number));
  })"""


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder, frame = tmp_path_factory.mktemp("pages"), prices()
    pd.Series(["<i>odd</i>", "even"] * 5, NAMES, name="label").to_csv(folder / "known.csv")
    return {
        "cluster": run(folder, "cluster", frame, "-k", 2, "--labels", folder / "known.csv"),
        "pairs": run(folder, "pairs", frame),
        "regimes": run(folder, "regimes", frame, "-k", 2, "--split", "2020-05-20"),
        "assign": run(folder, "assign", frame, model=folder / "cluster"),
    }


@pytest.fixture(scope="module")
def model(pages):
    return ct.load_model(pages["cluster"].parent)


@pytest.mark.parametrize("command", COMMANDS)
def test_no_file_names_a_local_folder(pages, command):
    folder = pages[command].parent
    for name in ("report.html", "run.json"):
        text = (folder / name).read_text("utf-8")
        assert "input.csv" in text and folder.parent.name not in text


def test_a_name_neither_reverses_its_line_nor_squeezes_a_copula(tmp_path, visit):
    frame = prices().rename(columns={"C": "L" * 300})
    page = visit(run(tmp_path, "cluster", frame.add_prefix("\u202e"), "-k", 2), width=390)
    ends = """(line) => [-4, -1].map((at) => {
      const [range, text] = [document.createRange(), line.lastChild];
      range.setStart(text, text.length + at), range.setEnd(text, text.length + at + 1);
      return range.getBoundingClientRect().left;
    })"""
    first, last = page.locator(".overview b + span").first.evaluate(ends)
    assert first < last
    page.fill("#find", "LLL")
    for closest in page.locator("#found li button").all_text_contents()[:3]:
        page.fill("#find", closest)
        assert min(one.bounding_box()["width"] for one in page.locator("#found img").all()) > 80


@pytest.mark.parametrize("command", COMMANDS)
def test_everything_is_legible_on_a_phone(pages, visit, command):
    page = visit(pages[command], width=390)
    page.fill("#find", "very long")
    assert page.locator("#found h2").text_content() == NAMES[8]
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(ILLEGIBLE) == []
    assert page.locator("b:text-is('x'), i:text-is('odd'), i:text-is('y')").count() == 0


@pytest.mark.parametrize("command", COMMANDS)
def test_all_text_has_enough_contrast(pages, visit, command):
    page = visit(pages[command])
    page.fill("#find", "c")
    page.evaluate("colours.forEach((_, cluster) => addBadge(byId('found'), cluster))")
    shades = np.array(page.evaluate(COLOURS)) / 255
    linear = np.where(shades < 0.04045, shades / 12.92, ((shades + 0.055) / 1.055) ** 2.4)
    light = linear @ [0.2126, 0.7152, 0.0722] + 0.05
    assert (light.max(axis=1) / light.min(axis=1)).min() >= 4.5


def test_a_series_is_found_at_the_top_by_keyboard(pages, visit, model):
    page = visit(pages["cluster"])
    assert page.locator("#find").bounding_box()["y"] < 400
    page.keyboard.press("Tab")
    page.keyboard.type("c")
    nearest = list(model.distances_["C"].drop("C").nsmallest(8).index)
    assert page.locator("#found h2").text_content() == "C"
    assert page.locator("#found li button").all_text_contents() == nearest
    assert page.locator("#found .badge").text_content() == str(model.members_["cluster"]["C"])
    assert page.locator("#found .copula").count() == 3
    assert page.locator("#found .scale span").first.text_content() == f"{prices()['C'].max():.4g}"
    page.locator("#found li button").first.press("Enter")
    assert page.locator("#found h2").text_content() == nearest[0]


@pytest.mark.parametrize("width", [390, 1000])
def test_marks_lie_on_the_series_that_they_name(pages, visit, width):
    page = visit(pages["cluster"], width=width)
    page.fill("#find", "T")
    for chart, line in (("#map", 0), ("#matrix", 1)):
        page.locator(chart).scroll_into_view_if_needed()
        marks = page.locator(f"{chart} .mark:visible").all()
        assert len(marks) == 9
        for mark in marks:
            box = mark.bounding_box()
            page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
            said = page.locator("#tip").text_content().split("\n")[line]
            assert mark.get_attribute("data-name") in said
    own = page.locator("#map .mark.own:visible")
    dots = [dot.bounding_box() for dot in page.locator("#map use:visible").all()]
    ring, centre = own.bounding_box(), lambda box, at, size: box[at] + box[size] / 2
    sides = (("x", "width"), ("y", "height"))
    assert min(max(abs(centre(d, *s) - centre(ring, *s)) for s in sides) for d in dots) < 2


def test_a_comparison_of_conditions_has_the_same_page(tmp_path, rng, visit):
    X = rng.normal(size=(24, 6, 200))
    X[::2, 4:] += 2 * rng.normal(size=(12, 1, 200))
    channels = ["Fp1", "Fp2", "C3", "C4", "O1", "O2"]
    np.savez(tmp_path / "eeg.npz", X=X, y=["shut", "open"] * 12, channels=channels, rate=125)
    arguments = [
        "difference",
        tmp_path / "eeg.npz",
        "--n-resamples",
        199,
        "--out",
        tmp_path / "out",
    ]
    assert main([*map(str, arguments), "--quiet"]) == 0
    page = visit(tmp_path / "out" / "report.html", width=390)
    assert page.evaluate(ILLEGIBLE) == []
    darkest = max(hover_data(page, "#scalp")["texts"], key=lambda text: float(text.split()[1]))
    assert darkest[:2] in ("O1", "O2")
    page.fill("#search", "o1 8 ms")
    assert shown(page) and all("8 ms" in name for name in shown(page))


def test_pointing_gives_names_and_values(pages, visit, model):
    page = visit(pages["cluster"])
    names = hover_data(page, "#matrix")["names"]
    assert [name for name in names if len(name) < 20] == [
        text for text in page.locator("#matrix .wide text").all_text_contents() if text in names
    ]
    lines = point_at(page, "#matrix", 0.75, 0.05).split("\n")
    assert lines[0] == f"{names[0]} (cluster {model.members_['cluster'][names[0]]})"
    distance = float(lines[2].removeprefix("Distance: "))
    assert distance == pytest.approx(model.distances_.loc[names[0], names[7]], abs=6e-4)
    assert float(point_at(page, ".copula", 0.05, 0.95).split("\n")[2].split()[0]) > 2
    name, reading = point_at(page, ".trace", 0.5, 0.5).split("\n")
    date, value = reading.split(": ")
    assert float(value) == pytest.approx(prices().loc[date, name], rel=1e-5)
    page.mouse.move(0, 0)
    assert page.locator("#tip").is_hidden()


def test_a_whole_name_keeps_only_its_own_pairs(pages, visit):
    page = visit(pages["pairs"])
    counts = {"C": 9, "t": 9, NAMES[8]: 9, "C, T": 1, "cc <b>x": 1, "c,cc,t": 3, "nothing (": 0}
    for query, count in counts.items():
        page.fill("#search", query)
        assert len(shown(page)) == count, query
    page.fill("#find", "CC")
    page.click("text=List all its pairs")
    assert all("CC" in pair for pair in zip(shown(page), shown(page, 2), strict=True))


def test_filter_and_sort(pages, visit, model):
    page, members = visit(pages["cluster"]), model.members_
    page.select_option("#only", "1")
    page.locator("th button:text-is('Silhouette')").press("Enter")
    assert shown(page) == list(members[members["cluster"] == 1].sort_values("silhouette").index)


def test_after_back_the_filter_and_the_table_agree(pages, visit):
    page = visit(pages["cluster"])
    page.select_option("#only", "1")
    page.fill("#search", "script")
    before = shown(page)
    page.goto("about:blank")
    page.evaluate("history.back()")
    page.wait_for_selector("#search")
    assert (page.input_value("#search"), page.input_value("#only")) == ("script", "1")
    assert shown(page) == before and len(before) == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_without_scripts_the_table_is_whole(pages, visit, command):
    page = visit(pages[command], java_script_enabled=False)
    assert len(shown(page)) == (45 if command == "pairs" else 10)
    assert set(shown(page)) <= set(NAMES)
    assert page.locator("input:visible, button:visible").count() == 0


def test_print_holds_whole_tables_and_keeps_headings_with_their_figures(pages, visit):
    page, printed = visit(pages["pairs"]), {}
    for command, opened in (("pairs", page), ("cluster", visit(pages["cluster"]))):
        pdf = PdfReader(BytesIO(opened.pdf(format="A4")))
        printed[command] = ["".join(sheet.extract_text().split()) for sheet in pdf.pages]
    assert "".join(printed["pairs"]).count("199") >= results(pages["pairs"])["n_pairs"] == 45
    assert all("Spearman" in sheet for sheet in printed["pairs"] if sheet.count("199") > 3)
    for command, heading, within in [
        ("pairs", "Comparedwithcorrelation", "rankcorrelation(Spearman)"),
        ("cluster", "Whoisnearwhom", "<!--<script>"),
        ("cluster", "Howmanyclusters", "Qualityofthedivision"),
        ("cluster", "Whatsetseachclusterapart", "twomembers"),
    ]:
        assert within in next(sheet for sheet in printed[command] if heading in sheet)
    assert len(shown(page)) == 20
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less the margins.
    assert page.evaluate("document.documentElement.scrollWidth") <= 688
