import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import copula_transport as ct


@pytest.mark.parametrize(
    "time",
    [
        pd.RangeIndex(600),
        pd.date_range("2020", periods=600, tz="Europe/Paris"),
        pd.period_range("1970-01", periods=600, freq="M"),
        pd.timedelta_range(0, periods=600, freq="10ms"),
        pd.Index([f"$day_{i}_$" for i in range(600)]),
    ],
    ids=lambda time: str(time.dtype),
)
def test_bands_lines_and_legend_on_every_kind_of_time(time, rng):
    moves = rng.normal(size=(600, 3)) + 3 * rng.normal(size=(600, 1)) * (np.c_[:600] >= 400)
    frame = pd.DataFrame(moves, time)
    found = ct.regimes(frame, window=100, n_regimes=2)
    ax = ct.plot_regimes(found, rolling=ct.rolling_tdc(frame, window=100), ax=Figure().subplots())
    ax.figure.savefig(io.BytesIO(), dpi=30)
    first, second = ax.patches
    assert first.get_width() / second.get_width() == pytest.approx(2, abs=0.02)
    assert list(ax.lines[0].get_ydata()) == found.windows["correlation"].tolist()
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert legend[:2] == ["regime 0 (67%)", "regime 1 (33%)"]
    assert legend[2:] == ["rank correlation", "trailing TDC", "change point"]
