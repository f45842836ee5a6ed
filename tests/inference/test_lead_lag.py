import numpy as np
import pytest
from scipy import signal, stats

import copula_transport as ct


@pytest.mark.parametrize("lag", [-4, 0, 7])
def test_finds_the_lag_and_who_leads(lag, rng):
    x, noise = rng.normal(size=(2, 400))
    y = noise - np.roll(x, lag)
    result = ct.lead_lag(x, y)
    assert (result.lag, result.target) == (lag, "countermonotone")
    assert result.pvalue < 1e-8
    assert result.by_lag.tdc.idxmax() == lag
    swapped = ct.lead_lag(y, x)
    assert swapped.lag == -lag
    assert swapped.statistic == pytest.approx(result.statistic)


def test_each_lag_holds_the_tdc_of_the_overlap(rng):
    x, y = rng.normal(size=(2, 3, 200))
    table = ct.lead_lag(x, y, max_lag=2, targets="v", bins=6).by_lag
    assert table.n_rows.tolist() == [198, 199, 200, 199, 198]
    assert table.tdc[2] == ct.tdc(x[:, :-2], y[:, 2:], targets="v", bins=6).value
    assert table.tdc[-1] == ct.tdc(x[:, 1:], y[:, :-1], targets="v", bins=6).value


def test_prices_are_compared_by_their_changes(rng):
    x, noise = 0.01 * rng.normal(size=(2, 600))
    result = ct.lead_lag(np.exp(x.cumsum()), np.exp((np.roll(x, 2) + noise).cumsum()))
    assert (result.lag, result.transform, result.n_rows) == (2, "log", 599)


def test_without_a_search_it_is_the_shift_test(rng):
    x, y = rng.normal(size=(2, 300))
    assert ct.lead_lag(x, y, max_lag=0).pvalue == ct.tdc_test(x, y, null="shift").pvalue


def test_the_search_is_paid_for(rng):
    pairs = signal.lfilter([1], [1, -0.3], rng.normal(size=(80, 2, 300)))
    results = [ct.lead_lag(x, y, max_lag=3, bins=2) for x, y in pairs]
    assert stats.kstest([result.pvalue for result in results], "uniform").pvalue > 0.01
    assert np.mean([2 * stats.norm.sf(result.statistic) < 0.05 for result in results]) > 0.15


def test_lags_are_limited_by_the_length(rng):
    x, y = rng.normal(size=(2, 20))
    assert len(ct.lead_lag(x, y).by_lag) == 11
    assert ct.lead_lag(x[:5], y[:5]).lag == 0
    with pytest.raises(ct.InputError, match="at most 5"):
        ct.lead_lag(x, y, max_lag=6)
