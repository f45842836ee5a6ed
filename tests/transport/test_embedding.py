import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian

import copula_transport as ct
from copula_transport.copulas._batch import Batch
from copula_transport.intra._views import Plan
from copula_transport.transport._embedding import embed, embedded_distances


def test_with_all_frequencies_it_is_the_least_l2_flow(rng):
    bins = 5
    a, b = (ct.empirical_copula(rng.random((2, 30)), bins=bins).mass for _ in range(2))
    path = np.eye(bins, k=1) + np.eye(bins, k=-1)
    grid = laplacian(np.kron(path, np.eye(bins)) + np.kron(np.eye(bins), path))
    surplus = (a - b).ravel()
    vectors = embed(np.array([[a], [b]]))
    expected = np.sqrt(surplus @ np.linalg.pinv(grid) @ surplus)
    assert embedded_distances(vectors, vectors)[0, 1] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("gap", [np.s_[:0], np.s_[1, :, 40:], np.s_[2, 3, 10:15]])
@pytest.mark.parametrize("bins", [3, 10])
def test_the_matrix_product_equals_embedding_each_copula(rng, gap, bins):
    values = rng.normal(size=(3, 7, 53)).round(1)
    values[gap] = np.nan
    views = tuple(view for view in ct.DEFAULT_VIEWS if view not in ("shape", "pace"))  # No copulas
    plan, batch = Plan(views, 7, bins, (1, 2, 4)), Batch(values)
    for view in map(plan.view, plan.views):
        np.testing.assert_allclose(view.embedded(batch), embed(view.described(batch)), atol=1e-7)
