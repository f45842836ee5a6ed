"""A real cluster of worker processes on loopback."""

import os
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
import tiled

import copula_transport as ct
from copula_transport._errors import check_count
from copula_transport.cli._main import main
from copula_transport.parallel._tiles import run_tasks

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")
_Cluster = pytest.importorskip("copula_transport.parallel._dask")._Cluster

LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    "worker_dashboard_address": None,
    "silence_logs": 50,
    "threads_per_worker": 1,
}


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(n_workers=2, **LOOPBACK) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as client:
        client.wait_for_workers(2)
        yield client


def on_dask(function, *args, **options):
    with joblib.parallel_config(backend="dask"):
        return function(*args, **options)


def test_work_inside_a_task_does_not_wait_for_the_busy_workers(client):
    def inner():
        return list(run_tasks(check_count, [("n", 1), ("n", 2)], n_jobs=-1, label=""))

    with joblib.parallel_config(backend="dask"):
        outer = joblib.Parallel(n_jobs=-1, timeout=60)
        assert outer(joblib.delayed(inner)() for _ in range(4)) == [[1, 2]] * 4


def test_a_worker_without_the_package_says_what_to_install(client):
    def hide():
        sys.hidden = {n: m for n, m in sys.modules.items() if n.startswith("copula_transport")}
        sys.modules.update(dict.fromkeys([*sys.hidden, "copula_transport"]))

    def restore():
        del sys.modules["copula_transport"]
        sys.modules.update(sys.hidden)

    client.run(hide)
    try:
        with pytest.raises(ct.InputError, match=r"pip install 'copula-transport\[dask\]=="):
            on_dask(lambda: list(run_tasks(check_count, [("n", 1)], n_jobs=-1, label="")))
    finally:
        client.run(restore)


def test_tiles_run_on_the_workers_and_are_checkpointed(client, tmp_path):
    log = tmp_path / "log"
    with ct.checkpoint(tmp_path):
        found = on_dask(tiled.matrix, log=log)
        np.testing.assert_array_equal(tiled.matrix(log=log), found)
    np.testing.assert_array_equal(found, tiled.expected())
    assert len(tiled.calls(log)) == 36
    assert str(os.getpid()) not in tiled.calls(log)


def test_an_error_on_a_worker_keeps_its_type(client):
    with pytest.raises(ct.InputError, match="bins"):
        on_dask(list, run_tasks(check_count, [("bins", 0)], n_jobs=-1, label=""))


def test_real_matrices_equal_local_ones(client, rng):
    X = rng.normal(size=(30, 3, 200)).round(1)
    X[3, 1, :20] = np.nan
    options = {"views": ("pairs",), "method": "exact"}
    remote = on_dask(ct.distance_matrix, X, **options)
    np.testing.assert_array_equal(remote, ct.distance_matrix(X, **options))
    remote, local = on_dask(ct.tdc_matrix, X), ct.tdc_matrix(X)
    np.testing.assert_array_equal(remote.value, local.value)
    np.testing.assert_array_equal(remote.target, local.target)


def test_the_cluster_command_writes_the_same_files(client, cluster, tmp_path):
    curves = str(tmp_path / "curves.csv")
    assert main(["example", curves]) == 0
    command = ["cluster", curves, "--by", "inter", "-k", "2", "--out"]
    assert main([*command, str(tmp_path / "local")]) == 0
    before = cluster.scheduler.n_tasks
    assert main([*command, str(tmp_path / "dask"), "--scheduler", cluster.scheduler_address]) == 0
    assert cluster.scheduler.n_tasks > before
    for name in ("labels.csv", "distances.csv"):
        assert (tmp_path / "dask" / name).read_bytes() == (tmp_path / "local" / name).read_bytes()


def test_a_worker_killed_mid_run_loses_nothing(client, rng, tmp_path):
    log = tmp_path / "log"
    points = rng.normal(size=(23, 10_000))  # Blocks large enough to be held by one worker.
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(on_dask, tiled.matrix, points, log=log, pause=0.05)
        tiled.wait_until(lambda: len(tiled.calls(log)) >= 6)
        victim = int(tiled.calls(log)[-1])
        assert victim in client.run(os.getpid).values()
        psutil.Process(victim).kill()
        assert not running.done()
        np.testing.assert_array_equal(running.result(90), tiled.matrix(points))


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_a_fit_that_loses_a_worker_equals_a_local_one(by, client, rng):
    X = rng.normal(size=(90, 3, 1000)).round(1)
    X[::3, :, ::7] = np.nan
    local = ct.CopulaClustering(3, by=by).fit(X)
    address = min(client.nthreads())
    victim = client.run(tiled.die_during_task, 2, workers=[address])[address]
    remote = on_dask(ct.CopulaClustering(3, by=by).fit, X)
    assert victim not in client.run(os.getpid).values()
    np.testing.assert_array_equal(remote.distances_, local.distances_)
    np.testing.assert_array_equal(remote.labels_, local.labels_)


def test_a_large_fit_sends_each_worker_only_its_batches(client, rng, tmp_path, monkeypatch):
    monkeypatch.setattr("copula_transport.cluster._landmarks.MAX_LANDMARKS", 40)
    monkeypatch.setattr("copula_transport.cluster._stream._SERIES_AT_ONCE", 50)
    monkeypatch.setattr("copula_transport.data._stored.MOST_HELD", 10_000)
    np.save(tmp_path / "X.npy", rng.normal(size=(600, 2, 200)).astype(np.float32))
    X, sent, pack = np.load(tmp_path / "X.npy", mmap_mode="r"), [], _Cluster._pack

    def counted(cluster, part):
        if isinstance(part, ct.Panel):
            sent.append(len(pickle.dumps(part)))
        return pack(cluster, part)

    monkeypatch.setattr(_Cluster, "_pack", counted)
    remote, local = on_dask(ct.CopulaClustering(3).fit, X), ct.CopulaClustering(3).fit(X)
    assert remote.members_.equals(local.members_)
    assert max(sent) < X.nbytes / 10 and X.nbytes < sum(sent) < 2 * X.nbytes
    assert on_dask(remote.assign, X).equals(local.assign(X))


def test_a_lost_scheduler_is_an_error_not_a_hang(tmp_path):
    log = tmp_path / "log"
    cluster = distributed.LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK)

    def stop():
        tiled.wait_until(lambda: tiled.calls(log))
        cluster.close()

    with cluster, distributed.Client(cluster.scheduler_address, timeout=1):
        threading.Thread(target=stop, daemon=True).start()
        with pytest.raises(ConnectionError, match="scheduler was lost"):
            on_dask(tiled.matrix, log=log, pause=0.2)
