"""What the pages say."""

import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pages import hover_data, point_at, prices, results, run, shown, words

import copula_transport as ct
from copula_transport.cli._main import build_parser, main
from copula_transport.cluster import _landmarks
from copula_transport.cluster._review import Review
from copula_transport.inference._pair_review import PairReview
from copula_transport.prepare._prepare import prepare
from copula_transport.report._cluster_page import write_cluster_page
from copula_transport.report._html import command_line
from copula_transport.report._pairs_page import MOST_PAIRS, write_pairs_page
from copula_transport.report._pictures import channel_trace
from copula_transport.report._scalp import electrode, is_eeg
from copula_transport.report._tables import table


def write(path, data, **options):
    panel = ct.as_panel(data)
    model = ct.CopulaClustering(**options).fit(panel)
    write_cluster_page(
        path, Review(model, panel, model.explain(top=1), model.agreement(), None), {}
    )
    return model


def write_pairs(path, pairs, panel):
    review = PairReview(
        pairs, prepare(panel, pairs.attrs["transform"], strict=False), 0.05, 10, panel
    )
    write_pairs_page(path, review, {})


def test_the_page_opens_with_the_terminals_verdict_and_warnings(tmp_path, capsys, rng):
    frame = pd.DataFrame(rng.normal(size=(400, 8)), pd.bdate_range("2020", periods=400))
    factors = 2 * rng.normal(size=(400, 2))
    frame += np.vstack([factors[:200, [0, 1] * 4], factors[200:, [0] * 4 + [1] * 4]])
    frame.iloc[:100, 0] = frame.iloc[::5, 1] = np.nan
    page = run(tmp_path, "cluster", frame.add_prefix("s").assign(flat=1.0), "-k", 2)
    printed, found = " ".join(capsys.readouterr().out.split()), results(page)
    opening = words(page).split("Find a series")[0]
    assert "Short histories" in " ".join(found["warnings"])
    assert "missing: 's1'" in " ".join(found["warnings"])
    for sentence in ("The two halves of the period give different clusters.", *found["warnings"]):
        assert sentence in printed and sentence in opening
    assert "flat : it is constant" in words(page)


def test_a_cluster_of_leftovers_is_called_so(tmp_path, rng, monkeypatch):
    from copula_transport.cluster import _solution

    moves = 3 * rng.normal(size=(3, 200)).repeat(6, axis=0) + rng.normal(size=(18, 200))
    labels = np.array([0, 0, 0, 0, 0, 3, 1, 1, 1, 1, 1, 3, 2, 2, 2, 2, 2, 3])
    monkeypatch.setattr(_solution, "cluster_matrix", lambda *_: (labels, "ward", None))
    model = write(tmp_path / "r.html", moves, n_clusters=4, by="inter")
    warning = "Cluster 3 is loose: 3 of its 3 members"
    assert warning in str(model) and warning in words(tmp_path / "r.html")
    assert (tmp_path / "r.html").read_text("utf-8").count('class="verdict loose"') == 2


def test_levels_labels_and_subjects(tmp_path, rng, visit):
    sector = np.arange(48) // 8
    X = 1.5 * rng.normal(size=(2, 500))[sector // 3] + rng.normal(size=(6, 500))[sector]
    panel = ct.as_panel(X + rng.normal(size=X.shape), groups=np.arange(48) % 3)
    write(tmp_path / "r.html", replace(panel, labels=pd.Series(sector // 3)), n_clusters=2)
    page = visit(tmp_path / "r.html")
    assert page.locator(".level > span").all_text_contents() == ["2 clusters (used)", "6 clusters"]
    labels, subjects = (one.locator("td") for one in page.locator(".crossed").all())
    assert sorted(labels.all_text_contents()) == ["", "", "24", "24"]
    assert subjects.all_text_contents() == ["8"] * 6


def test_the_scalp_shows_where_recordings_differ(tmp_path, rng, visit):
    X = rng.normal(size=(16, 6, 320))
    X[:8, 4:] += 2 * rng.normal(size=(8, 1, 320))
    channels = ["Fp1.", "Fp2.", "C3..", "C4..", "O1..", "O2.."]
    frames = {f"r{i}": pd.DataFrame(one.T, columns=channels) for i, one in enumerate(X)}
    write(tmp_path / "r.html", ct.as_panel(frames, rate=160), n_clusters=2, views="pairs")
    text = words(tmp_path / "r.html")
    assert re.search("Most at O[12], O[12]", text) and "O1 with O2" in text and ".." not in text
    page = visit(tmp_path / "r.html")
    assert page.locator("article .across").first.text_content() == "O1\N{NO-BREAK SPACE}→"
    assert page.locator("article .span span").nth(1).text_content() == "1.994s"
    assert ct.as_panel(frames).select(channels="C4").channels == ["C4.."]


def test_electrodes_lie_near_their_standard_places():
    mne = pytest.importorskip("mne")
    places = mne.channels.make_standard_montage("biosemi64").get_positions()["ch_pos"]
    for name, (x, y, z) in places.items():
        radius = np.arctan2(np.hypot(x, y), z) / np.radians(115)
        assert electrode(name)[1:] == pytest.approx(
            radius * np.array([x, y]) / (np.hypot(x, y) or 1), abs=0.12
        ), name
    assert electrode("EEG T3-REF")[1:] == electrode("T7")[1:]
    assert electrode("Cp2.") == ("Cp2", *electrode("CP2")[1:])
    assert not is_eeg(["C1", "C2", "C3", "C4", "T1"]) and electrode("5Y") is None


@pytest.mark.parametrize(("n", "k"), [(1, "auto"), (2, "auto"), (2, 2), (12, 1), (45, 45)])
@pytest.mark.parametrize("by", ["intra", "inter"])
@pytest.mark.filterwarnings("error")
def test_few_series_and_extreme_k(tmp_path, rng, n, k, by):
    views = {"views": "pairs"} if by == "intra" else {}
    write(tmp_path / "r.html", rng.normal(size=(n, 2, 30)), n_clusters=k, by=by, bins=3, **views)
    text = words(tmp_path / "r.html")
    assert re.search(f"{1 if k == 'auto' else k} clusters? of {n} series", text)
    assert not re.search(r"\b(nan|None|inf)\b", text)


def test_identical_series(tmp_path, rng, visit):
    write(tmp_path / "r.html", np.tile(rng.normal(size=40), (6, 1)), by="inter")
    assert point_at(visit(tmp_path / "r.html"), "#matrix", 0.1, 0.9).endswith("Distance: 0.000")


def test_past_the_landmarks_every_series_can_be_found(tmp_path, rng, monkeypatch, visit):
    monkeypatch.setattr(_landmarks, "MAX_LANDMARKS", 620)
    data = {f"s{i}": one for i, one in enumerate(rng.normal(size=(2_100, 2, 20)))}
    options = {"views": "pairs", "bins": 3, "method": "embedding", "algorithm": "ward"}
    model = write(tmp_path / "r.html", data, n_clusters=5, by="intra", **options)
    assert "Shown: 600 of the 2,100 series" in words(tmp_path / "r.html")
    assert "the first 2,000 of 2,100 rows" in words(tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    page.click("#next")
    assert (len(shown(page)), page.locator("#count").text_content()[:2]) == (20, "21")
    other = np.setdiff1d(np.arange(2_100), model.landmarks_)[-1]
    page.fill("#find", f"s{other}")
    assert page.locator("#found .badge").text_content() == str(model.labels_[other])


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
        "regimes a.csv --window 3M --step 1M --split 2020 --name-split / --clusters 3",
        "assign fitted/model.npz a.csv",
    ],
)
def test_the_command_repeats_the_settings(line):
    given = vars(build_parser().parse_args([*shlex.split(line), "--out", "out"]))
    again = command_line(given["command"], {**given, "jobs": 3, "out": "/elsewhere"})
    assert vars(build_parser().parse_args(shlex.split(again)[1:])) == given


def test_a_folder_given_by_its_absolute_path_is_not_named(tmp_path):
    for name, series in prices().iloc[:, [6, 7, 9]].items():
        (tmp_path / "in" / name).mkdir(parents=True)
        series.rename("price").to_csv(tmp_path / "in" / name / "prices.csv")
    (tmp_path / "in" / "notes.docx").write_text("not data")
    assert main(["cluster", str(tmp_path / "in"), "--out", str(tmp_path / "out"), "--quiet"]) == 0
    for name in ("report.html", "run.json"):
        assert tmp_path.name not in (tmp_path / "out" / name).read_text("utf-8")


def test_a_table_shows_any_column():
    frame = pd.DataFrame({"pvalue": [1.234e-7, np.nan], "lag": [-1, 2], "moved": [True, False]})
    made = table(frame.assign(lower_tail=[-0.0001, 0.5], since=pd.to_datetime(["2020-01-02"] * 2)))
    assert made["rows"][0] == ["1.2e-07", "-1", "yes", "0.000", "2020-01-02"]
    assert made["rows"][1][0] == "" and made["columns"][3]["title"] == "Lower tail"


def test_a_vast_column_is_cut_to_fit():
    names = pd.DataFrame({"series": [f"{'long/' * 60}{i}" for i in range(50_000)]})
    stored = table(names)["columns"][0]["words"]
    assert sum(map(len, stored)) < 5e6 and len(set(stored)) == 50_001


def test_a_trace_keeps_spikes_and_breaks_at_gaps():
    values = np.sin(np.arange(10_000.0))
    values[1234], values[5000:6000] = 99, np.nan
    trace = channel_trace(ct.as_panel({"a": values}), 0, 0, hover=True)
    assert len(trace["hover"]["x"]) <= 400 and "row 1234: 99" in trace["hover"]["texts"]
    assert (trace["path"].count("M"), trace["low"], trace["high"]) == (2, "-1", "99")


def test_a_pattern_that_correlation_misses_is_shown(tmp_path, rng):
    x = rng.permutation(np.linspace(-1, 1, 300))
    panel = ct.as_panel({"x": x, "bowl": x**2 + 0.02 * rng.normal(size=300)})
    write_pairs(tmp_path / "r.html", ct.pair_table(panel, targets=["comonotone", "v"]), panel)
    assert "of zero: 1. The strongest: bowl → x → x with bowl" in words(tmp_path / "r.html")


def test_direct_links_are_drawn_as_a_network(tmp_path, rng, visit):
    a, b, c, d, alone = rng.normal(size=(5, 300))
    frame = pd.DataFrame({"a": a, "b": a + b, "c": c, "d": d - c, "alone": alone})
    path = run(tmp_path, "pairs", frame, "--given", "others", "--alpha", 0.001)
    page = visit(path)
    page.fill("#find", "b")
    assert page.locator("#found .scale span").first.text_content() == f"{max(a + b):.4g}"
    assert sorted(hover_data(page, "#network")["names"]) == list("abcd")
    texts = page.locator("#network .wide text").all_text_contents()
    assert sorted(texts) == [*"abcd", "opposite", "together"]
    assert "so not drawn: 1." in words(path)


def test_a_continued_run_says_who_joined_and_left(tmp_path):
    earlier = run(tmp_path, "cluster", prices().drop(columns="C"), "-k", 2).parent
    page = run(tmp_path, "cluster", prices().drop(columns="T"), "-k", 2, "--previous", earlier)
    opening, rest = words(page).split("Since the earlier run")
    assert "Joined: 'C'. Left: 'T'." in opening and re.search(r"C joined \d T left \d", rest)
    assert tmp_path.name not in page.read_text("utf-8")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("n", "finding"), [(2, "could be tested"), (3, "2 of 3 pairs could not")])
def test_pairs_that_never_overlap(tmp_path, rng, visit, n, finding):
    frame = pd.DataFrame(rng.normal(size=(60, n)), pd.bdate_range("2020", periods=60))
    frame.iloc[:30, 0] = frame.iloc[30:, 1:] = np.nan
    panel = ct.as_panel(frame)
    write_pairs(tmp_path / "r.html", ct.pair_table(panel), panel)
    page = visit(tmp_path / "r.html")
    assert finding in page.locator("header").text_content()
    assert "share 0 rows" in page.locator("#table tr").last.text_content()


def test_more_pairs_than_the_page_lists(tmp_path, rng, visit):
    panel = ct.as_panel(pd.DataFrame(rng.normal(size=(20, 700))).add_prefix("a long name "))
    x, y = np.array(panel.names)[np.array(np.triu_indices(700, 1))]
    first = ct.pair_table(panel.take([0, 1]))
    pairs = first.loc[np.zeros(len(x), int)].reset_index(drop=True).assign(x=x, y=y)
    for column in pairs.select_dtypes(float):
        pairs[column] = rng.random(len(x))
    write_pairs(tmp_path / "r.html", pairs, panel)
    assert (tmp_path / "r.html").stat().st_size < 15e6
    page = visit(tmp_path / "r.html")
    assert page.locator("#count").text_content().endswith(f"of {MOST_PAIRS:,}")
    assert "pairs.csv holds all 244,650" in page.locator("#members").text_content()


@pytest.mark.parametrize(
    "time",
    [pd.RangeIndex(1200), pd.date_range("2020", periods=1200, freq="20ms")],
    ids=["rows", "dates"],
)
def test_activities_are_drawn_over_the_recording(tmp_path, rng, time):
    loud = np.c_[:1200] // 300 % 2
    frame = pd.DataFrame(rng.normal(size=(1200, 2)) * (1 + 4 * loud), time, ["hip", "$knee$"])
    options = ["--amplitude", "--layout", "one-series"]
    text = words(run(tmp_path, "regimes", frame.rename_axis("time"), *options))
    assert "2 regimes in 4 spells" in text and "Find a channel" in text
    assert re.search(r"hip \$knee\$ (0 1 0 1|1 0 1 0) regime 0", text)
    assert "trailing TDC" not in text


def test_doubts_about_regimes_are_warnings(tmp_path, rng):
    moves = rng.normal(size=(1200, 3)) + 2 * rng.normal(size=(1200, 1)) * (np.c_[:1200] < 600)
    moves[600:] = (2 * moves[600:]).round()
    page = run(tmp_path, "regimes", pd.DataFrame(moves, columns=[*"abc"]).rename_axis("time"))
    (doubt,) = [text for text in results(page)["warnings"] if "share of ties" in text]
    assert doubt in results(page)["notes"]
    assert words(page).index(doubt) < words(page).index("Find a series")
    assert " · strength · correlation" in words(page)


def test_conditions_that_differ_are_charted(tmp_path, rng):
    X, y = rng.normal(size=(20, 2, 200)), np.array(["rest", "_task"] * 10)
    X[1::2, 1] += X[1::2, 0]
    np.savez(tmp_path / "study.npz", X=X, y=y)
    assert main(["difference", str(tmp_path / "study.npz"), "--out", str(tmp_path / "out")]) == 0
    chart = words(tmp_path / "out/report.html").split("How they differ")[1].split("clearest first")
    assert "channel 0 with channel 1" in chart[0] and "_task rest" in chart[0]


def test_an_aligned_page_offers_no_levels_that_the_summary_withholds(tmp_path, rng):
    subject, task = np.arange(48) // 8, np.arange(48) % 2
    sources = rng.normal(size=(48, 3, 200))
    sources[task == 1, 0] *= 3
    sources[5, 1, 50] = 500
    X = (np.eye(3) + rng.normal(0, 0.3, (6, 3, 3)))[subject] @ sources
    np.savez(tmp_path / "study.npz", X=X, group=subject, rate=100)
    options = ["--align", "-k", "2", "--band", "1-40", "--no-stability"]
    assert (
        main(["cluster", str(tmp_path / "study.npz"), *options, "--out", str(tmp_path / "o")]) == 0
    )
    opening, rest = words(tmp_path / "o/report.html").split("Find a series")
    assert "was removed first" in opening and "may hold artefacts" in opening
    assert not re.search(r"most cleanly|Coarser|How many clusters|Cluster \(of", opening + rest)
