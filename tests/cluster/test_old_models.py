"""Files in an earlier format must still open, and mean what they meant.

Running this file writes the models of the current format. Do that for a new format only.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import copula_transport as ct
from copula_transport.cluster._store import FORMAT_VERSION

MODELS = Path(__file__).with_name("models")
# The first format of which each kind of model is kept. A wide one has more copulas than the budget.
FIRST = {"intra": 1, "inter": 1, "wide": 2}


def collection(by, names):
    """Even and odd series form two groups. The legacy generator's stream never changes."""
    days = pd.date_range("2020-01-01", periods=80, tz="Europe/Paris")
    factors, series = np.random.RandomState(99).standard_normal((2, 80)), {}
    for number in names:
        x, noise = np.random.RandomState(number).standard_normal((2, 80))
        if by != "inter":
            columns = {"x": x, "y": (-1) ** number * 3 * x + noise}
            if by == "wide":
                columns |= {f"z{i}": np.roll(noise, i) + columns["y"] for i in range(7)}
        else:
            columns = {"price": np.exp((3 * factors[number % 2] + noise).cumsum() / 100)}
        series[f"s{number}"] = pd.DataFrame(columns, days)
    return series


@pytest.mark.parametrize(
    ("by", "version"),
    [(by, v) for by, first in FIRST.items() for v in range(first, FORMAT_VERSION + 1)],
)
def test_a_stored_model_opens_and_predicts(by, version):
    model = ct.load_model(MODELS / f"{by}-{version}.npz")
    even, odd = model.labels_[:2]
    assert even != odd
    assert model.predict(collection(by, range(10, 14))).tolist() == [even, odd] * 2
    # If this fails, series are now described differently, and the format needs a new version.
    found = model.neighbours(collection(by, [0])["s0"], count=6).set_index("series")["distance"]
    assert found.to_dict() == pytest.approx(model.distances_["s0"].to_dict(), abs=1e-4)


if __name__ == "__main__":
    MODELS.mkdir(exist_ok=True)
    for by in FIRST:
        options = {"by": "inter", "method": "exact", "transform": "log"}
        if by != "inter":
            options = {"by": "intra", "method": "embedding", "transform": "none"}
        model = ct.CopulaClustering(2, **options)
        model.fit(collection(by, range(6))).save(MODELS / f"{by}-{FORMAT_VERSION}.npz")
