import shutil
import zipfile
from fractions import Fraction

import numpy as np
import pytest
import tiled

import copula_transport as ct
from copula_transport.parallel import _checkpoint, _workers
from copula_transport.parallel._tiles import run_tasks

CALLS = []


def echo(value):
    CALLS.append(value)
    return value


@pytest.fixture
def computed(tmp_path):
    """Run the job under one checkpoint, check its result, and count the tiles computed."""

    def run(points=tiled.POINTS, power=1, n_jobs=2):
        log = tmp_path / "log"
        log.unlink(missing_ok=True)
        with ct.checkpoint(tmp_path / "tiles"):
            found = tiled.matrix(points, power=power, log=log, n_jobs=n_jobs)
        np.testing.assert_array_equal(found, tiled.expected(points, power))
        return len(tiled.calls(log))

    return run


def test_tiles_are_reused_whatever_the_workers(computed):
    assert [computed(), computed(n_jobs=1), computed(n_jobs=3)] == [36, 0, 0]


def test_other_data_settings_or_versions_are_recomputed(computed, monkeypatch):
    computed()
    assert computed(power=2) == 36
    changed = tiled.POINTS.copy()
    changed[0, 0] = np.nextafter(changed[0, 0], 9)
    assert computed(changed) == 8  # The first row of tiles.
    monkeypatch.setattr(_checkpoint, "VALID_SINCE", "0.0.0")
    assert computed() == 36


def test_another_function_is_recomputed(tmp_path):
    with ct.checkpoint(tmp_path):
        found = [list(run_tasks(f, [(1, 2)], n_jobs=1, label="")) for f in (min, max)]
    assert found == [[1], [2]]


def test_damaged_tiles_are_recomputed_and_repaired(computed, tmp_path):
    computed()
    empty, cut, flipped, swapped, other = sorted(tmp_path.rglob("*.npz"))[:5]
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:200])
    with zipfile.ZipFile(flipped) as archive:
        member = archive.read("array0.npy")
    flipped.write_bytes(flipped.read_bytes().replace(member, member[:-1] + b"\x01"))
    shutil.copy(other, swapped)
    assert [computed(), computed()] == [4, 0]


def test_results_keep_their_types(tmp_path):
    value = {3: (np.arange(3, dtype="u1"), [0.1, np.inf, None, True]), (1,): "é"}
    CALLS.clear()
    for _ in range(2):
        with ct.checkpoint(tmp_path):
            (found,) = run_tasks(echo, [(value,)], n_jobs=1, label="")
    assert len(CALLS) == 1
    assert repr(found) == repr(value)


def test_what_would_need_pickle_is_computed_but_not_stored(tmp_path):
    with ct.checkpoint(tmp_path):
        assert list(run_tasks(Fraction, [(1, 3)], n_jobs=1, label="")) == [Fraction(1, 3)]
        for factor in (2, 3):
            scaled = run_tasks(lambda x, factor=factor: x * factor, [(1,)], n_jobs=1, label="")
            assert list(scaled) == [factor]
    assert not list(tmp_path.iterdir())


def test_only_slow_work_is_stored_when_asked(tmp_path, monkeypatch):
    with ct.checkpoint(tmp_path / "tiles", only_slow=True):
        tiled.matrix()
        assert not (tmp_path / "tiles").exists()
        monkeypatch.setattr(_checkpoint, "SLOW_SECONDS", 0.1)
        tiled.matrix(pause=0.03, n_jobs=4)
    assert len(list(tmp_path.rglob("*.npz"))) >= 30


def test_a_file_is_not_a_checkpoint_folder():
    with pytest.raises(ct.InputError, match="is a file"), ct.checkpoint(__file__):
        pass


@pytest.mark.parametrize(
    "compute",
    [
        lambda X: ct.tdc_matrix(X).value,
        lambda X: ct.tdc_matrix(X, targets=("comonotone", lambda u: u * (1 - u))).value,
        lambda X: ct.distance_matrix(X, views=("pairs",), method="exact"),
    ],
    ids=["tdc", "function target", "distances"],
)
def test_real_work_is_restored_whole(compute, rng, tmp_path, monkeypatch):
    X = rng.normal(size=(20, 3, 200))
    X[3, 1, :20] = np.nan
    with ct.checkpoint(tmp_path):
        first = compute(X)
        monkeypatch.setattr(_workers, "call", lambda *task: pytest.fail("recomputed"))
        np.testing.assert_array_equal(compute(X.copy()), first)
