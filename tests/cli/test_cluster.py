import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

import copula_transport as ct
from copula_transport.cli._main import main

NAMES = ["=SUM(A1)", "<b>x</b>", "007", "NA", "e", "f", "g", "h"]


def cluster(*arguments):
    return main(["cluster", *map(str, arguments), "--jobs", "1", "--quiet"])


def write_prices(path, groups=(0, 0, 0, 0, 1, 1, 1, 1), names=NAMES, flat=True):
    rng = np.random.default_rng(0)
    moves = 1.5 * rng.standard_normal((300, 2))[:, groups] + rng.standard_normal((300, len(groups)))
    dates = pd.bdate_range("2020", periods=300, name="date")
    table = pd.DataFrame(100 * np.exp(moves.cumsum(axis=0) / 100), dates, names)
    (table.assign(flat=5.0) if flat else table).to_csv(path)
    return path


@pytest.fixture
def prices(tmp_path):
    return write_prices(tmp_path / "prices.csv")


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    assert cluster(write_prices(folder / "prices.csv"), "-k", 2, "--out", folder / "out") == 0
    return folder / "out"


def test_the_files(out):
    files = {path.name for path in out.iterdir() if not path.name.startswith(".")}
    assert files == {"labels.csv", "distances.csv", "run.json", "model.npz", "report.html"}
    labels = pd.read_csv(out / "labels.csv", keep_default_na=False)
    assert list(labels.columns[:2]) == ["series", "cluster"]
    assert adjusted_rand_score([0] * 4 + [1] * 4, labels["cluster"]) == 1
    assert labels["stays_resampling"].min() == 1
    assert ct.load_model(out / "model.npz").labels_.tolist() == labels["cluster"].tolist()


def test_the_matrix_passes_squareform_as_it_is(out):
    matrix = pd.read_csv(out / "distances.csv", index_col=0, keep_default_na=False)
    assert list(matrix.index) == list(matrix.columns)
    assert squareform(matrix, checks=True).min() > 0


def test_names_stay_text(out):
    labels = pd.read_csv(out / "labels.csv", keep_default_na=False)
    assert labels["series"].tolist() == ["'=SUM(A1)", *NAMES[1:]]
    assert (out / "distances.csv").read_text().count("'=SUM(A1)") == 2
    assert "<b>x</b>" not in (out / "report.html").read_text(encoding="utf-8")


def test_run_json(out):
    record = json.loads((out / "run.json").read_text())
    results = record["results"]
    assert list(record["left_out"]) == ["flat"] and results["transform"] == "log"
    assert results["agreement"] == {"correlation": {"ari": 1, "ami": 1}}
    assert results["stability"]["overall"] == {"resampling": 1, "halves": 1, "dropping": 1}
    assert all("rank correlation" in one["summary"] for one in results["clusters"])
    assert {name for one in results["clusters"] for name in one["members"]} == set(NAMES)


def test_the_summary_opens_with_the_finding(prices, capsys):
    assert cluster(prices, "-k", 2) == 0
    text = capsys.readouterr().out
    first = "2 clusters of 8 series, by how they move together (inter). Both are stable.\n"
    assert text.startswith(first) and max(map(len, text.splitlines())) <= 100
    assert "Left out 'flat': it is constant" in text and "Took log changes" in text


def test_one_group_is_not_passed_off_as_two(tmp_path, capsys):
    path = write_prices(tmp_path / "one.csv", [0] * 16, [f"s{i}" for i in range(16)])
    assert cluster(path, "-k", 2) == 0
    assert "Both are unstable" in capsys.readouterr().out
    assert cluster(path, "--stability", "--out", tmp_path / "out") == 0
    text = capsys.readouterr().out
    assert text.startswith("1 cluster of 16") and "No clear structure" in text.splitlines()[0]
    assert "ARI" not in text


def test_stability_is_optional(prices, capsys):
    def tested(*options):
        assert cluster(prices, "-k", 2, "--json", *options) == 0
        return json.loads(capsys.readouterr().out)["stability"] is not None

    assert tested() and tested("--stability") and not tested("--no-stability")


def test_agreement_with_a_file_of_labels(prices, tmp_path, capsys):
    pd.DataFrame({"series": NAMES, "label": list("aaaabbbb")}).to_csv(
        tmp_path / "y.csv", index=False
    )
    assert cluster(prices, "-k", 2, "--no-stability", "--labels", tmp_path / "y.csv") == 0
    assert "1.00 with the known labels" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-k", 20], "20"),
        (["--by", "inter", "--views", "pairs"], "does not apply to inter"),
        (["--by", "intra", "--views", "wrong"], "must be one of"),
        (["--algorithm", "wrong"], "must be one of"),
    ],
)
def test_bad_options_exit_2_and_write_nothing(prices, tmp_path, capsys, options, message):
    assert cluster(prices, *options, "--out", tmp_path / "out") == 2
    printed = capsys.readouterr()
    assert message in printed.err and "Traceback" not in printed.err and not printed.out
    assert not (tmp_path / "out" / "labels.csv").exists()


def test_a_missing_file_exits_2(tmp_path, capsys):
    assert cluster(tmp_path / "absent.csv") == 2
    assert "absent.csv" in capsys.readouterr().err


def test_us_and_european_banks(real_data, tmp_path):
    assert (
        cluster(real_data / "bank_cds.csv", "--by", "inter", "-k", 2, "--out", tmp_path / "o") == 0
    )
    labels = pd.read_csv(tmp_path / "o" / "labels.csv")
    assert adjusted_rand_score([0] * 5 + [1] * 5, labels["cluster"]) == 1
    assert len(squareform(pd.read_csv(tmp_path / "o" / "distances.csv", index_col=0))) == 45


def test_four_activities(real_data, tmp_path):
    path = real_data / "formats" / "ts" / "BasicMotions_TRAIN.ts"
    assert cluster(path, "-k", 4, "--out", tmp_path / "motions") == 0
    labels = pd.read_csv(tmp_path / "motions" / "labels.csv")
    ari = adjusted_rand_score(labels["label"], labels["cluster"])
    results = json.loads((tmp_path / "motions" / "run.json").read_text())["results"]
    assert ari >= 0.8 and results["agreement"]["labels"]["ari"] == pytest.approx(ari)
    assert len(squareform(pd.read_csv(tmp_path / "motions" / "distances.csv", index_col=0))) == 780


def test_amplitude_is_advised_and_levels_are_written(capsys, monkeypatch, rng, tmp_path):
    def run(line):
        assert cluster(*line.split(), "--no-stability") == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    truth = np.arange(48) % 4
    x, noise = rng.normal(size=(2, 48, 600))
    slope = np.array([2, 1, -2, -1])[truth, None]
    np.save("nested.npy", np.stack([x, slope * x + noise], axis=1))
    run("nested.npy --out out")
    levels = pd.read_csv("out/levels.csv")
    assert list(levels) == ["series", "k2", "k4"]
    assert levels.groupby(truth)["k4"].nunique().tolist() == [1] * 4
    assert json.loads((tmp_path / "out/run.json").read_text())["results"]["levels"] == [2, 4]
    assert "Coarser and finer" in (tmp_path / "out/report.html").read_text(encoding="utf-8")

    np.save("loud.npy", np.stack([x, noise], axis=1) * (1 + 2 * (truth[:, None, None] % 2)))
    out = run("loud.npy")
    assert out.startswith("1 cluster")
    assert "--amplitude" in out
    assert run("loud.npy --amplitude").startswith("2 clusters")
