import datetime
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

import copula_transport as ct
from copula_transport._records import Writer, read

MARK = 123456.789


def recordings(seed, n=12, rows=60):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, 2, rows))
    X[:, 1] += np.where(np.arange(n) % 2, 2, -2)[:, None] * X[:, 0]
    return X


def reopened(model, folder):
    model.save(folder / "model")
    assert [path.name for path in folder.iterdir()] == ["model"]
    return ct.load_model(folder / "model")


def assert_same(model, loaded, new):
    public = {name for name in vars(model) if not name.startswith("_")}
    assert public == {name for name in vars(loaded) if not name.startswith("_")}
    for name in public:
        ours, theirs = getattr(model, name), getattr(loaded, name)
        if isinstance(ours, pd.DataFrame):
            pd.testing.assert_frame_equal(ours, theirs, check_exact=True)
        elif isinstance(ours, ct.Recipe):
            assert repr(ours) == repr(theirs)
        else:
            np.testing.assert_equal(ours, theirs)
    pd.testing.assert_frame_equal(model.assign(new), loaded.assign(new), check_exact=True)
    pd.testing.assert_frame_equal(model.evidence(), loaded.evidence(), check_exact=True)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_clusters": 2, "method": "embedding", "views": (*ct.DEFAULT_VIEWS, "margins")},
        {"n_clusters": np.int64(2), "method": "exact", "views": ["joint", "gaussian"]},
        {"views": ("pairs", "time"), "weights": {"pairs": 3, "time": 1}, "bins": 6},
    ],
)
def test_an_intra_model_comes_back_bit_for_bit(options, tmp_path):
    model = ct.CopulaClustering(**options).fit(recordings(0))
    assert_same(model, reopened(model, tmp_path), recordings(1, rows=45))


def test_an_intra_model_holds_no_raw_values(tmp_path):
    X = recordings(0)
    X[0, 0, 0] = MARK
    ct.CopulaClustering(2).fit(X).save(tmp_path / "m.npz")
    assert np.float64(MARK).tobytes() not in (tmp_path / "m.npz").read_bytes()


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2020-03-01", periods=90, tz="Europe/Paris", name="day"),
        pd.date_range("2020-03-01", periods=90, tz=datetime.timezone(datetime.timedelta(hours=2))),
        pd.date_range("2020-03-01", periods=90, unit="s"),
        pd.period_range("2001-01", periods=90, freq="M"),
        pd.timedelta_range(0, periods=90, freq="4ms"),
        pd.RangeIndex(90),
        pd.Index([f"row {i:02}" for i in range(90)]),
    ],
    ids=lambda index: str(index.dtype),
)
@pytest.mark.parametrize("remove_market", [False, True])
def test_an_inter_model_keeps_its_times(index, remove_market, rng, tmp_path):
    moves = rng.standard_normal((90, 8)) + 2 * np.tile(rng.standard_normal((90, 2)), 4)
    prices = pd.DataFrame(100 + moves.cumsum(axis=0), index, list("abcdefgh"))
    prices.iloc[:7, 0] = np.nan
    model = ct.CopulaClustering(2, transform="log", remove_market=remove_market)
    loaded = reopened(model.fit(prices.iloc[:, :6]), tmp_path)
    pd.testing.assert_index_equal(*(each._space.series.panel.times[0] for each in (loaded, model)))
    assert_same(model, loaded, prices.iloc[:, 6:])


def test_names_and_channels_keep_their_types(tmp_path):
    names = ["1", 1, ("a", 2), 2.5, "=é\n\0", pd.Timestamp("2020-01-01")]
    series = [pd.DataFrame(one.T, columns=[7, "7"]) for one in recordings(0, n=6)]
    loaded = reopened(ct.CopulaClustering(2).fit(dict(zip(names, series, strict=True))), tmp_path)
    assert [(type(name), name) for name in loaded.names_] == [(type(n), n) for n in names]
    assert loaded.channels_ == [7, "7"]


@pytest.mark.parametrize(
    "value",
    [
        {"tuple": [1, None, True], (1, "a"): float("inf")},
        b"\xff",
        frozenset({1, "a"}),
        datetime.date(2020, 2, 29),
        datetime.time(9, 30),
        pd.Timestamp("2020-10-25 01:30", tz="UTC").tz_convert("Europe/London"),
        pd.Timedelta("1ns"),
        pd.Period("2020Q3"),
    ],
)
def test_records_survive_strict_json(value):
    writer = Writer()
    text = json.dumps(writer.write(value), allow_nan=False)
    found = read(json.loads(text), writer.arrays)
    assert (type(found), found) == (type(value), value)
    assert getattr(found, "utcoffset", int)() == getattr(value, "utcoffset", int)()


def test_a_failed_save_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "model.npz"
    path.write_text("earlier")
    with pytest.raises(NotFittedError):
        ct.CopulaClustering().save(path)
    model = ct.CopulaClustering(2).fit({object(): one for one in recordings(0)})
    with pytest.raises(ct.InputError, match="cannot be saved"):
        model.save(path)
    assert path.read_text() == "earlier"


@pytest.fixture
def saved(tmp_path):
    ct.CopulaClustering(2, views="pairs").fit(recordings(0)).save(tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_a_folder_of_results_stands_for_its_model(saved):
    assert ct.load_model(saved.parent).n_clusters_ == 2
    with pytest.raises(ct.InputError, match="no model at"):
        ct.load_model(saved.with_name("other.npz"))


def test_a_newer_format_asks_for_an_upgrade(saved):
    arrays = dict(np.load(saved))
    header = {**json.loads(arrays["header"].tobytes()), "format_version": 99}
    np.savez(saved, **{**arrays, "header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    with pytest.raises(ct.InputError, match=r"format 99.*Upgrade"):
        ct.load_model(saved)


def test_other_files_are_refused(tmp_path):
    np.savez(tmp_path / "data.npz", X=np.ones(3))
    np.savez(tmp_path / "objects.npz", header=np.array([{}], dtype=object))
    np.save(tmp_path / "array.npy", np.ones(3))
    (tmp_path / "model.pickle").write_bytes(pickle.dumps(ct.CopulaClustering()))
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    (tmp_path / "empty").touch()
    for path in tmp_path.iterdir():
        with pytest.raises(ct.InputError, match="not a model") as caught:
            ct.load_model(path)
        assert path.name in str(caught.value)


def test_damaged_bytes_are_refused_or_harmless(saved, rng):
    intact, expected = saved.read_bytes(), ct.load_model(saved).assign(recordings(1))
    for place in rng.integers(len(intact), size=150):
        saved.write_bytes(intact[:place])
        with pytest.raises(ct.InputError, match="damaged"):
            ct.load_model(saved)
        saved.write_bytes(intact[:place] + bytes([intact[place] ^ 0x10]) + intact[place + 1 :])
        try:
            model = ct.load_model(saved)
        except ct.InputError:
            continue
        assert model.assign(recordings(1)).equals(expected)


@pytest.mark.parametrize("spoil", [lambda array: array[:-1], lambda array: array * np.nan])
def test_arrays_that_do_not_fit_are_refused(saved, spoil):
    arrays = dict(np.load(saved))
    for name in (name for name in arrays if arrays[name].size):
        np.savez(saved, **{**arrays, name: spoil(arrays[name])})
        with pytest.raises(ct.InputError, match="damaged"):
            ct.load_model(saved)
