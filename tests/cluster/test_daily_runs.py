"""Markets that close at different times, and runs that continue each other."""

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport.cli._main import main


def closes(rng, factors, rows=1000):
    """Daily changes of twelve names, which close a third of a day apart by turns."""
    news = rng.normal(size=(factors, 3 * rows + 3)).repeat(12 // factors, axis=0)
    paths = (news + 0.7 * rng.normal(size=news.shape)).cumsum(axis=1)
    return np.array([path[i % 3 :: 3][:rows] for i, path in enumerate(paths)])


def sectors(rng, rows, sizes=(6, 5, 4)):
    factors = rng.normal(size=(len(sizes), rows)).repeat(sizes, axis=0)
    values = 1.2 * factors + rng.normal(size=factors.shape)
    names = [f"n{i}" for i in range(len(values))]
    return pd.DataFrame(values.T, pd.bdate_range("2020-01-01", periods=rows), names)


def test_closing_times_make_no_clusters(rng):
    models = [ct.CopulaClustering().fit(closes(rng, 1)) for _ in range(5)]
    assert sum(model.n_clusters_ == 1 for model in models) >= 4
    assert all("closes" in [note.code for note in model.notes_] for model in models)


def test_true_groups_show_across_closing_times(rng, tmp_path):
    X = closes(rng, 2)
    model = ct.CopulaClustering().fit(X)
    assert model.labels_.tolist() in ([0] * 6 + [1] * 6, [1] * 6 + [0] * 6)
    model.save(tmp_path / "model.npz")
    assert ct.load_model(tmp_path / "model.npz").assign(X).distance.max() < 1e-6
    assert ct.CopulaClustering().fit(sectors(rng, 1000)).recipe_.span == 1


def test_the_table_gives_the_lag(rng):
    X = closes(rng, 1)[:3]
    table = ct.pair_table({"late": X[2], "early": X[0], "noise": rng.normal(size=1000)})
    assert table.lag.tolist() == [1, 0, 0]
    assert table.lag_tdc[0] == ct.tdc(X[2, :-1], X[0, 1:]).value > table.tdc[0]
    assert table.lag_tdc[1:].equals(table.tdc[1:])


def test_unchanged_dependence_moves_no_name(rng):
    table, previous, fresh = sectors(rng, 400), None, set()
    table["border"] = table.n0 + table.n6 + rng.normal(size=400)
    for day in range(0, 240, 8):
        model = ct.CopulaClustering(3).fit(table[day : day + 150])
        fresh.add(tuple(model.labels_))
        if previous is not None:
            assert model.follow(previous).empty
            assert model.labels_.tolist() == previous.labels_.tolist()
        previous = model
    assert len(fresh) > 1


def test_a_move_a_newcomer_and_a_leaver_are_written(rng, tmp_path, capsys):
    table, out = sectors(rng, 1000), str(tmp_path / "out")
    table.iloc[500:, :2] = table.iloc[500:, -4:].sum(axis=1).to_numpy()[:, None] + rng.normal(
        size=(500, 2)
    )
    table.to_csv(tmp_path / "x.csv")
    command = ["cluster", str(tmp_path / "x.csv"), "--last", "500", "--quiet", "--out", out]
    assert main([*command, "--end", str(table.index[499].date()), "--exclude", "n14"]) == 0
    before = pd.read_csv(f"{out}/labels.csv", index_col=0).cluster
    command += ["--previous", out, "--signal-moves", "--exclude", "n7"]
    assert main(command) == 3
    assert "Moved: " in capsys.readouterr().out
    changes = pd.read_csv(f"{out}/changes.csv", index_col=0)
    assert changes.change.to_dict() == {"n0": "moved", "n1": "moved", "n14": "joined", "n7": "left"}
    after = pd.read_csv(f"{out}/labels.csv", index_col=0).cluster
    assert after[["n0", "n3", "n6", "n14"]].tolist() == before[["n13", "n3", "n6", "n13"]].tolist()
    assert main(command) == 0


def test_a_cluster_that_splits_gains_a_number(rng):
    earlier = ct.CopulaClustering().fit(sectors(rng, 600, (10, 5)))
    model = ct.CopulaClustering().fit(sectors(rng, 600))
    assert model.follow(earlier).series.tolist() == ["n6", "n7", "n8", "n9", "n10"]
    assert model.labels_.tolist() == [0] * 6 + [2] * 5 + [1] * 4


def test_newcomers_form_their_own_cluster(rng):
    table = sectors(rng, 600)
    earlier, model = ct.CopulaClustering().fit(table.iloc[:, :11]), ct.CopulaClustering().fit(table)
    assert model.follow(earlier).after.tolist() == [2] * 4


def test_a_merger_is_reported(rng):
    earlier = ct.CopulaClustering().fit(sectors(rng, 600))
    model = ct.CopulaClustering().fit(sectors(rng, 600, (11, 4)))
    assert model.follow(earlier).series.tolist() == ["n6", "n7", "n8", "n9", "n10"]
    assert model.n_clusters_ == 2


def test_closing_times_are_found_on_few_rows_and_under_a_factor(rng):
    assert sum(ct.CopulaClustering().fit(closes(rng, 1, 120)).n_clusters_ for _ in range(6)) <= 8
    X = closes(rng, 1)
    assert ct.CopulaClustering(given=X[2::3].mean(axis=0)).fit(X[:9]).recipe_.span > 1


def test_a_run_on_other_names_is_refused(rng):
    earlier = ct.CopulaClustering().fit(sectors(rng, 200).add_prefix("old_"))
    with pytest.raises(ct.InputError, match="none of these series"):
        ct.CopulaClustering().fit(sectors(rng, 200)).follow(earlier)


def test_regimes_reach_the_newest_row(rng):
    x, noise = rng.normal(size=(2, 1690))
    coupled = np.arange(1690) // 400 % 2 == 0
    found = ct.regimes([x, noise + 3 * x * coupled], window=100)
    assert found.periods.end.iloc[-1] == 1689
    assert found.current == found.periods.regime[0] != found.periods.regime.iloc[-2]
    assert f"Now (1689): regime {found.current}" in found.summary()
