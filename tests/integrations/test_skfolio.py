import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform
from sklearn.base import clone

import copula_transport as ct

pytest.importorskip("skfolio")

from skfolio.optimization import HierarchicalRiskParity

from copula_transport.integrations.skfolio import TDCDistance


@pytest.fixture
def returns(rng):
    """Two sectors, in alternate columns."""
    moves = np.tile(rng.normal(size=(300, 2)), 3) + 0.5 * rng.normal(size=(300, 6))
    return pd.DataFrame(0.01 * moves, pd.bdate_range("2020-01-01", periods=300), list("zayxbc"))


@pytest.mark.parametrize("targets", [("comonotone", "countermonotone"), ("comonotone", "v")])
def test_hierarchical_risk_parity_runs_on_the_tdc_distance(returns, targets):
    model = HierarchicalRiskParity(distance_estimator=TDCDistance(targets=targets)).fit(returns)
    assert (model.distance_estimator_.distance_[0] < 0.6).tolist() == [True, False] * 3
    assert model.weights_.sum() == pytest.approx(1)
    assert model.weights_.min() > 0
    expected = ct.tdc_matrix(returns, targets=targets).distance
    np.testing.assert_array_equal(model.distance_estimator_.distance_, expected)


def test_arrays_have_time_in_rows_and_may_have_gaps(returns):
    returns.iloc[:20, 0] = np.nan
    returns["a"] = -returns["z"]
    fitted = TDCDistance().fit(returns.to_numpy())
    assert squareform(fitted.distance_).shape == (15,)
    np.testing.assert_allclose(fitted.codependence_[0, :2], [1, -1])
    assert TDCDistance(signed=False).fit(returns).codependence_[0, 1] == 1


def test_it_keeps_the_estimator_contract(returns):
    model = HierarchicalRiskParity(distance_estimator=TDCDistance())
    model = clone(model.set_params(distance_estimator__bins=5)).fit(returns)
    restored = pickle.loads(pickle.dumps(model.distance_estimator_))
    assert restored.feature_names_in_.tolist() == list(returns)
    np.testing.assert_array_equal(restored.distance_, ct.tdc_matrix(returns, bins=5).distance)


def test_a_constant_asset_is_named(returns):
    with pytest.raises(ValueError, match="'cash' is constant"):
        TDCDistance().fit(returns.assign(cash=0.0))
