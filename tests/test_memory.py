"""Work that cannot fit in the memory of this process is refused before it starts."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport import _memory
from copula_transport.data import _stored

linux = pytest.mark.skipif(sys.platform != "linux", reason="limits of Linux")


@pytest.fixture
def one_megabyte(monkeypatch):
    monkeypatch.setattr(_memory, "_TRIFLE", 0)
    monkeypatch.setattr(_memory, "free_memory", lambda: (1e6, "the limit"))


@pytest.mark.parametrize(
    ("by", "said"),
    [("intra", r"Keeping \d+ copulas .* fewer views"), ("inter", "by inter .* fewer")],
)
def test_a_fit_is_refused_with_a_remedy(one_megabyte, rng, by, said):
    X = rng.normal(size=(300, 3, 100))
    with pytest.raises(ct.LimitError, match=said):
        ct.CopulaClustering(2, by=by).fit(X)
    assert len(ct.CopulaClustering(2, by=by).fit(X[:8]).labels_) == 8


def test_what_needs_every_series_at_once_says_so(one_megabyte, rng, monkeypatch):
    monkeypatch.setattr(_stored, "MOST_HELD", 1_000)
    with pytest.raises(ct.LimitError, match="Loading 600 series at once"):
        ct.distance_matrix(rng.normal(size=(600, 3, 100)).astype(np.float32))


@linux
@pytest.mark.parametrize(
    ("line", "folder", "most", "held"),
    [
        ("0::/job/step", "job", "max", "anon"),
        ("4:memory:/job", "memory", "limit_in_bytes", "total_rss"),
    ],
)
def test_the_limit_of_a_control_group_counts(tmp_path, monkeypatch, line, folder, most, held):
    (tmp_path / "own").write_text(f"7:cpu:/other\n{line}\n")
    for path, limit in [(folder, 3_000), (f"{folder}/step", "max")]:
        (tmp_path / path).mkdir()
        (tmp_path / path / f"memory.{most}").write_text(f"{limit}\n")
        (tmp_path / path / "memory.stat").write_text(f"file 2000\n{held} 1000\n")
    monkeypatch.setattr(_memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(_memory, "_OWN_GROUPS", tmp_path / "own")
    assert _memory.free_memory() == (2_000, "the limit of this container or job")


@linux
def test_ulimit_counts():
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (300_000_000, 300_000_000)); "
        "from copula_transport._memory import check_memory; check_memory(4e8, 'It', 'Do less.')"
    )
    error = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert "needs about 0.4 GB" in error and "(ulimit -v) leaves 0.3 GB. Do less." in error


def test_windows_are_views_of_their_recording(rng):
    recording = rng.normal(size=(2, 2_000))
    windows = ct.as_panel([recording]).windows(200, step=10).reject()
    assert len(windows) == 181 and all(np.shares_memory(x, recording) for x in windows.values)


def test_overlapping_windows_of_prices_are_never_all_copied(rng, monkeypatch):
    prices = np.exp(0.01 * rng.normal(size=(4_400, 3)).cumsum(axis=0))
    prices[50::100] = prices[49::100]
    frame = pd.DataFrame(prices, pd.bdate_range("2000-01-03", periods=len(prices)), [*"abc"])
    windows = ct.as_panel([frame]).windows(4_000, step=2)

    def fit():
        tracemalloc.start()
        model = ct.CopulaClustering(2, views="pairs", n_jobs=1).fit(windows.select(channels="a,c"))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return model, peak

    fit()  # Compiling takes memory too.
    copied, most = fit()
    monkeypatch.setattr(_stored, "MOST_HELD", 100_000)
    model, peak = fit()
    assert {"changes", "holidays"} <= {note.code for note in model.notes_}
    assert model.distances_.equals(copied.distances_) and model.notes_ == copied.notes_
    assert most - peak > 8 * 2 * windows.lengths.sum()  # A copy of every window.
