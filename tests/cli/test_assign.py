import json

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport.cli._main import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line):
        return main([*line.split(), "--quiet"]), *capsys.readouterr()

    return run


def write(path, seed, names, channels=("x", "y"), flat=()):
    """Even series have opposed channels, and odd ones channels that move together."""
    rng, frames = np.random.default_rng(seed), []
    for number, name in enumerate(names):
        x, noise, z = rng.standard_normal((3, 120))
        y = (number % 2 - 0.5) * 6 * x + noise
        frame = pd.DataFrame({"x": x, "y": y * (name not in flat), "z": z})[list(channels)]
        frames.append(frame.assign(series=name, time=range(120)))
    pd.concat(frames).to_csv(path, index=False)


@pytest.fixture
def model(run):
    write("old.csv", 0, "abcdefgh")
    model = ct.CopulaClustering(2, by="intra").fit(ct.read("old.csv"))
    model.save("model.npz")
    return model


def test_new_series_get_the_clusters_of_the_model(run, model):
    write("new.csv", 1, ["p", "=q"], channels=("z", "y", "x"))
    code, out, _ = run("assign model.npz new.csv --out out")
    table = pd.read_csv("out/labels.csv")
    assert code == 0
    assert list(table) == ["series", "cluster", "silhouette", "nearest", "distance"]
    assert table["series"].tolist() == ["p", "'=q"]
    assert table["cluster"].tolist() == model.labels_[:2].tolist()
    assert f"'p': cluster {model.labels_[0]}" in out
    assert "Ignored channel 'z'" in out


def test_the_folder_of_a_cluster_run_is_a_model(run, tmp_path):
    main(["example", "curves.csv"])
    assert run("cluster curves.csv --by inter --channels 5Y --out out")[0] == 0
    code, out, _ = run("assign out curves.csv --json")
    assert code == 0
    fitted = pd.read_csv("out/labels.csv")["cluster"].tolist()
    assert [row["cluster"] for row in json.loads(out)["series"]] == fitted
    for model in ("out", "out/model.npz"):
        code, _, error = run(f"assign {model} curves.csv --out out")
        assert (code, "would replace" in error) == (2, True)
    assert (tmp_path / "out/model.npz").exists()


def test_windows_and_stuck_channels_are_recorded(run, model, tmp_path):
    write("new.csv", 1, "pqr", flat="r")
    code, out, _ = run("assign model.npz new.csv --window 60 --out out")
    assert (code, "is constant in 2 series" in out) == (0, True)
    assert pd.read_csv("out/labels.csv")["source"].tolist() == list("ppqqrr")
    record = json.loads((tmp_path / "out/run.json").read_text())
    assert (record["command"], len(record["left_out"])) == ("assign", 0)
    write("flat.csv", 1, "pqr", flat="pq")
    assert run("assign model.npz flat.csv")[::2] == (0, "")


def test_faults_are_plain_messages(run, model, tmp_path):
    write("other.csv", 1, "pq", channels=("x", "z"))
    for line, message in [
        ("model.npz other.csv", "lacks channel 'y'"),
        ("old.csv model.npz", "not a model"),
        ("absent.npz old.csv", "no model at"),
    ]:
        code, _, error = run(f"assign {line} --out out")
        assert (code, message in error) == (2, True), error
    assert not (tmp_path / "out").exists()


def test_a_file_of_sensors_is_one_recording_once_it_is_cut(tmp_path, capsys, rng):
    names = [f"{sensor}_{axis}" for sensor in ("acc", "gyro") for axis in "xyz"]
    path, out = tmp_path / "imu.csv", str(tmp_path / "out")
    pd.DataFrame(rng.normal(size=(600, 6)), columns=names).to_csv(path, index=False)
    assert ct.read(path).names == ["acc", "gyro"]
    ct.CopulaClustering(2, views="pairs").fit(ct.read(path, window=100)).save(f"{out}.npz")
    assert not main(["assign", f"{out}.npz", str(path)])
    assert "Assigned 6 series" in capsys.readouterr().out
