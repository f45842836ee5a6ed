import numpy as np
import pytest
from scipy.stats import norm

import copula_transport as ct
from copula_transport.data._ranks import rank_codes
from copula_transport.inference._aim import Aim
from copula_transport.inference._shifts import scan
from copula_transport.inter._ranked_pairs import RankedPairs


@pytest.mark.parametrize("rows", [80, 81, 83])
@pytest.mark.parametrize("max_lag", [0, 3])
@pytest.mark.parametrize("link", [0, 2])
def test_the_scan_equals_rolling_the_scores(rng, rows, max_lag, link):
    x, noise = rng.standard_t(3, (2, 1, rows))
    x, y = rank_codes(x), rank_codes(noise + link * np.roll(x, -max_lag))
    aim = Aim.at(ct.DEFAULT_TARGETS)
    sides = list(zip(aim.candidates(x[None], 0), aim.candidates(y[None], 1), strict=True))
    terms = np.array([[(a * np.roll(b, -h, 2)).sum((0, 1)) for h in range(rows)] for a, b in sides])
    z = terms.sum(axis=2) / terms.sum(axis=2).std(axis=1, keepdims=True)
    lags = np.arange(-max_lag, max_lag + 1)
    found = scan(aim, RankedPairs.matched(x[None], y[None]), max_lag)
    np.testing.assert_allclose(found.z[0], z.max(axis=0)[lags], atol=1e-9)

    best = terms[found.target[0], lags[found.best[0]]]
    a, b = (side[0] for side in sides[found.target[0]])
    crowding = best @ best / ((a @ a.T * (b @ b.T)).sum() + 2 * best.sum() ** 2) * rows
    observed = z[:, lags].max() / np.sqrt(max(crowding, 1))
    if link:
        expected = 2 * len(lags) * norm.sf(observed)
        assert lags[found.best[0]] == -max_lag
    else:
        expected = np.mean([z[:, (h + lags) % rows].max() >= observed for h in range(rows)])
    assert found.pvalue[0] == pytest.approx(expected, rel=1e-6, abs=0)
