import threading
import time
from collections.abc import Sequence

import joblib
import numpy as np
import pytest
import tiled
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

import copula_transport as ct
from copula_transport.parallel import _storage
from copula_transport.parallel._tiles import fill_matrix, run_tasks, tile_shape


def run(function, tasks, n_jobs=2):
    return list(run_tasks(function, tasks, n_jobs=n_jobs, label="work"))


@given(st.integers(1, 30), st.integers(1, 30), st.floats(-8, -1), st.sampled_from([1, 3, -1, None]))
def test_any_tiling_gives_the_whole_matrix(n, m, log_cost, n_jobs):
    points = np.random.default_rng(n).normal(size=(n + m, 2))
    whole = tiled.expected(points)
    options = {"seconds_per_pair": 10**log_cost, "n_jobs": n_jobs, "label": ""}
    for mirror in (True, False):
        square = fill_matrix(tiled.tile, [points[:n]], mirror=mirror, **options)
        np.testing.assert_array_equal(square, whole[:n, :n])
    cross = fill_matrix(tiled.tile, [points[:n]], [points[n:]], **options)
    np.testing.assert_array_equal(cross, whole[:n, n:])


def test_tiles_may_have_more_axes():
    def both(*task):
        return np.stack([tiled.tile(*task), tiled.tile(*task, 2)], axis=-1)

    found = fill_matrix(both, [tiled.POINTS], seconds_per_pair=1e-3, n_jobs=2, label="")
    np.testing.assert_array_equal(found, np.dstack([tiled.expected(), tiled.expected(power=2)]))


def test_tile_sizes():
    assert tile_shape(12, 12, 1e-5, True) == (12, 12)
    assert tile_shape(200, 200, 1e-5, True)[0] <= 200 / 7
    for n, m, mirror in [(10**4, 10**4, True), (10**7, 3, False), (3, 10**7, False)]:
        assert 0.1 < np.prod(tile_shape(n, m, 1e-5, mirror)) * 1e-5 < 0.3
    assert tile_shape(50, 50, 30.0, True) == (1, 1)


def test_two_workers_run_at_once_and_one_task_needs_no_pool():
    meeting = threading.Barrier(2, timeout=20)
    assert sorted(run(meeting.wait, [(), ()])) == [0, 1]
    assert run(threading.get_ident, [()]) == [threading.get_ident()]


def test_nested_work_stays_on_its_worker():
    def outer():
        return set(run(threading.get_ident, [()] * 4)) == {threading.get_ident()}

    assert all(run(outer, [()] * 3))


def test_tasks_are_drawn_as_needed():
    class Endless(Sequence):
        drawn = 0

        def __len__(self):
            return 10**9

        def __getitem__(self, position):
            self.drawn += 1
            return (-position,)

    tasks = Endless()
    results = run_tasks(abs, tasks, n_jobs=2, label="")
    assert [next(results) for _ in range(5)] == [0, 1, 2, 3, 4]
    results.close()
    assert tasks.drawn < 50


def test_an_error_in_a_task_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        run(divmod, [(1, 1), (1, 0), (1, 1)])


@pytest.mark.parametrize("n_jobs", [0, 1.5, "2", True])
def test_bad_n_jobs(n_jobs):
    with pytest.raises(ct.InputError, match="n_jobs"):
        run_tasks(abs, [], n_jobs=n_jobs, label="")


def test_blas_has_one_thread_inside_tasks_only():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = threads()
        assert all(inside <= {1} for inside in run(threads, [()] * 6))
        assert threads() == before


@pytest.mark.parametrize("backend", ["sequential", "loky"])
def test_other_joblib_backends(backend):
    with joblib.parallel_config(backend=backend):
        np.testing.assert_array_equal(tiled.matrix(), tiled.expected())


def test_progress_shows_only_for_long_work_and_only_when_asked(capsys):
    run(time.sleep, [(0.1,)] * 4, 1)
    with ct.progress(delay=60):
        run(time.sleep, [(0,)] * 4)
    assert capsys.readouterr() == ("", "")
    with ct.progress(delay=0.05):
        run(time.sleep, [(0.1,)] * 4, 1)
    shown = capsys.readouterr()
    assert shown.out == ""
    assert "work: 100%" in shown.err


def test_a_large_matrix_is_mapped_from_disk(monkeypatch, tmp_path):
    monkeypatch.setattr(_storage, "MEMORY_BYTES", 100)
    with ct.checkpoint(tmp_path / "tiles"):
        assert _storage.check_room((23, 23)) == tmp_path / "tiles"
        found = tiled.matrix()
    assert isinstance(found, np.memmap)
    np.testing.assert_array_equal(found, tiled.expected())


def test_oversized_matrices_are_refused_before_any_work(monkeypatch, tmp_path):
    log = tmp_path / "log"
    with pytest.raises(ct.LimitError, match=r"64\.8 GB; the limit without a checkpoint"):
        tiled.matrix(np.zeros((90_000, 1)), log=log)
    usage = _storage.shutil.disk_usage(tmp_path)._replace(free=10**9)
    monkeypatch.setattr(_storage.shutil, "disk_usage", lambda _: usage)
    with ct.checkpoint(tmp_path):
        with pytest.raises(ct.LimitError, match=r"1\.0 GB free"):
            tiled.matrix(np.zeros((90_000, 1)), log=log)
        with pytest.raises(ct.LimitError, match="the limit is 2,000 GB"):
            tiled.matrix(np.zeros((10**6, 1)), log=log)
    assert not tiled.calls(log)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_solver_failure_knows_its_cell(n_jobs):
    def tile(rows, columns, upper_only):
        if 7 in rows[0] and 31 in columns[0]:
            raise ct.SolverError("It did not converge.")
        return np.zeros((len(rows[0]), len(columns[0])))

    with pytest.raises(ct.SolverError) as error:
        fill_matrix(tile, [np.arange(40)], seconds_per_pair=1e-3, n_jobs=n_jobs, label="")
    assert error.value.cell == (7, 31)


@pytest.mark.parametrize(
    "job",
    [
        lambda X: ct.distance_matrix(X, method="sinkhorn", views="pairs", bins=3),
        lambda X: ct.tdc_matrix(X, method="sinkhorn", bins=3),
        lambda X: ct.CopulaClustering(2, method="sinkhorn", views="pairs", bins=3).fit(X),
    ],
)
def test_a_solver_failure_in_a_matrix_names_the_pair(job, rng, monkeypatch):
    monkeypatch.setattr("ot.sinkhorn", lambda a, b, *_, **__: np.outer(a, b) * np.nan)
    with pytest.raises(ct.SolverError, match=r"Between series '[abc]' and series '[abc]': Sinkh"):
        job(dict(zip("abc", rng.normal(size=(3, 2, 50)), strict=True)))
