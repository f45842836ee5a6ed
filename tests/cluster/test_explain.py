import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.signal import lfilter
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

import copula_transport as ct
from copula_transport.copulas._measures import measures


def limbs(rng, correlations, rows=400):
    """Three channels, of which only the knee and the ankle are linked."""
    found = {}
    for i, rho in enumerate(correlations):
        hip, knee, noise = rng.standard_normal((3, rows))
        ankle = rho * knee + np.sqrt(1 - rho**2) * noise
        found[f"s{i}"] = pd.DataFrame({"hip": hip, "knee": knee, "ankle": ankle})
    return found


def movers(rng, groups, rows=400):
    factors = rng.standard_normal((max(groups) + 1, rows))
    return 1.5 * factors[groups] + rng.standard_normal((len(groups), rows))


def fit(X, k=2, **options):
    method = {} if options.get("by") == "inter" else {"method": "embedding"}
    return ct.CopulaClustering(k, **{"n_jobs": 1, **method, **options}).fit(X)


@pytest.mark.parametrize("method", ["embedding", "exact"])
def test_names_the_pair_and_the_direction(rng, method):
    X = limbs(rng, [0.8] * 5 + [0.3] * 4)
    model = fit(X, method=method)
    strong, weak = model.explain().clusters
    assert [strong.medoid, weak.medoid] == model.medoids_ and len(strong.features) == 3
    top = strong.features[0]
    assert (top.name, top.view, top.measure) == ("knee with ankle", "pairs", "rank correlation")
    rho = [spearmanr(frame["knee"], frame["ankle"]).statistic for frame in X.values()]
    assert (top.inside, top.outside) == pytest.approx(
        (np.mean(rho[:5]), np.mean(rho[5:])), abs=0.015
    )
    assert f"higher rank correlation ({top.inside:.2f} against {top.outside:.2f})" in strong.summary
    assert "lower rank correlation" in weak.summary


def test_names_the_lag(rng):
    X = rng.standard_normal((10, 1, 600))
    X[:6] = lfilter([1, 0, 0, 0, 0.9], 1, X[:6])
    explained = fit(X, by="intra", views="lags").explain(top=1)
    assert explained.to_frame()["name"].tolist() == ["channel 0 with itself at lag 4"] * 2


def test_tells_tails_apart_at_equal_correlation(rng):
    clayton = np.log(rng.gamma(0.5, size=(10, 1, 1000)) / rng.exponential(size=(10, 2, 1000)))
    clayton[6:] *= -1
    model = fit(clayton, views="pairs")
    first, second = (one.features[0] for one in model.explain().clusters)
    assert first.measure != "rank correlation"
    assert first.difference.startswith(("a stronger lower tail", "a weaker upper tail"))
    assert second.difference.startswith(("a weaker lower tail", "a stronger upper tail"))


def test_measures_of_known_copulas():
    found = measures(np.array([np.eye(10), np.eye(10)[::-1], np.ones((10, 10)) / 10]) / 10)
    np.testing.assert_allclose(found["rank correlation"], [1, -1, 0], atol=1e-12)
    np.testing.assert_allclose(found["lower tail"], [1, 0, 0.1])
    np.testing.assert_allclose(found["extremes"], [1, 1, 0], atol=1e-12)


def test_centres_are_barycentres_and_targets(rng):
    X = limbs(rng, [0.9] * 5 + [-0.9] * 4)
    explained = fit(X).explain()
    copulas = [ct.empirical_copula(frame[["hip", "ankle"]]) for frame in X.values()]
    centre = explained.centre(1, "hip with ankle")
    np.testing.assert_allclose(centre.mass, ct.barycentre(copulas[5:]).mass, atol=1e-9)
    assert np.array_equal(explained.centre(0).mass, explained.clusters[0].features[0].centre.mass)
    new = limbs(rng, [0.9])["s0"]
    like, unlike = (
        ct.tdc(new["knee"], new["ankle"], targets=[explained.centre(c, "knee with ankle")]).value
        for c in range(2)
    )
    assert like > 0.8 and unlike < 0.4
    with pytest.raises(ct.InputError, match="closest are 'knee with ankle'"):
        explained.centre(0, "knee with ankel")
    with pytest.raises(ct.InputError, match="0 to 1"):
        explained.centre(2)


def test_the_centre_of_identical_copulas_is_no_blur():
    t = np.arange(100.0)
    model = fit([[t, t**power] for power in range(1, 6)], k=1, views="pairs", transform="none")
    np.testing.assert_allclose(model.explain().centre(0).mass, np.eye(10) / 10)


@pytest.mark.parametrize("view", [*ct.DEFAULT_VIEWS, "joint", "gaussian", "margins"])
@pytest.mark.parametrize("k", [1, 2, 5])
def test_every_view_and_k(rng, view, k):
    X = limbs(rng, [0.8, 0.8, 0.8, -0.8, -0.8], rows=60)
    X = {name: frame[: 30 + 7 * i] for i, (name, frame) in enumerate(X.items())}
    explained = fit(X, k, views=view, bins=4, method="exact").explain(top=2)
    assert len(explained.clusters) == k and len(explained.to_frame()) == 2 * k
    for one in explained.clusters:
        feature = one.features[0]
        assert one.summary.endswith(".") and "nan" not in one.summary
        assert (feature.rest is None) == (k == 1) and np.isfinite(feature.effect)
        np.testing.assert_allclose(feature.centre.mass.sum(axis=0), 0.25, atol=1e-6)


def test_margins_are_put_in_words(rng):
    X = limbs(rng, [0.5] * 10)
    for name in list(X)[:6]:
        X[name]["hip"] += 5
    summary = fit(X, views=["pairs", "margins"]).explain().clusters[0].summary
    assert "a higher level in the values of hip" in summary


def test_one_cluster_is_described_by_its_strongest_link(rng):
    (only,) = fit(limbs(rng, [0.8] * 4), k=1).explain().clusters
    assert only.summary == "Most strongly linked: knee with ankle, rank correlation 0.80."


def test_inter_compares_pairs_within_and_across(rng):
    X = movers(rng, [0] * 5 + [1] * 4 + [2])
    first, _, alone = fit(X, k=3, by="inter").explain().clusters
    rho = spearmanr(X.T).statistic
    assert first.features[0].inside == pytest.approx(rho[np.triu_indices(5, 1)].mean(), abs=0.01)
    assert first.features[0].outside == pytest.approx(0, abs=0.1)
    assert not alone.features and "single series" in alone.summary


def test_unsigned_members_do_not_cancel(rng):
    X = movers(rng, [0] * 4 + [1] * 4) * np.array([1, -1] * 4)[:, None]
    assert fit(X, by="inter", signed=False).explain().clusters[0].features[0].inside > 0.6


@pytest.mark.parametrize("by", ["intra", "inter"])
def test_a_bounded_sample_ignores_the_order(rng, by):
    groups = [0] * 30 + [1] * 5
    X = limbs(rng, 0.8 - 1.6 * np.array(groups), 100)
    if by == "inter":
        X = dict(zip(X, movers(rng, groups, 100), strict=True))
    first, second = (fit(one, by=by).explain() for one in (X, dict(reversed(X.items()))))
    pd.testing.assert_frame_equal(first.to_frame(), second.to_frame())
    assert np.array_equal(first.centre(0).mass, second.centre(0).mass)


def test_agreement_with_labels_by_position_and_by_name(rng):
    model = fit(limbs(rng, [0.8] * 4 + [-0.8] * 4))
    assert model.agreement().to_dict("index") == {"correlation": {"ari": 1, "ami": 1}}
    known = list("aaabbbbc")
    expected = [f(known, model.labels_) for f in (adjusted_rand_score, adjusted_mutual_info_score)]
    for labels in (known, pd.Series(known, model.names_)[::-1]):
        assert model.agreement(labels).loc["labels"].tolist() == pytest.approx(expected)
    some = {"s0": "x", "s1": "x", "s6": "y", "s7": "y"}
    assert model.agreement(some).loc["labels", "ari"] == 1
    with pytest.raises(ct.InputError, match="each of the 8 series"):
        model.agreement(["a", "b"])
    with pytest.raises(ct.InputError, match="cover 0 of the series"):
        model.agreement(pd.Series(known))


def test_the_correlation_clustering_is_the_plain_one(rng):
    X = limbs(rng, [0.5] * 12)
    model = fit(X, k=3)
    plain = fcluster(linkage(pdist([x.corr().stack() for x in X.values()]), "ward"), 3, "maxclust")
    assert model.agreement()["ari"].iloc[0] == adjusted_rand_score(plain, model.labels_)
    table = pd.DataFrame(movers(rng, [0, 1] * 3).T).mask(rng.random((400, 6)) < 0.1)
    model = fit(table, by="inter")
    found = squareform(model._space.correlation_distances(), checks=False)
    np.testing.assert_allclose(found, squareform(np.sqrt((1 - table.corr()) / 2), checks=False))


def test_agreement_on_one_cluster_is_no_number(rng):
    assert fit(limbs(rng, [0.5] * 4), k=1).agreement().isna().all(axis=None)


def test_a_loaded_model_says_what_it_cannot_do(rng, tmp_path):
    fit(limbs(rng, [0.8] * 3 + [-0.8] * 3)).save(tmp_path / "model.npz")
    loaded = ct.load_model(tmp_path / "model.npz")
    for method in (loaded.explain, loaded.stability, loaded.agreement):
        with pytest.raises(ct.InputError, match=r"A loaded model cannot .* Fit it on them again"):
            method()
    assert loaded.agreement(list("aaabbb"))["ari"].to_dict() == {"labels": 1}
    assert str(loaded).startswith("2 clusters of 6 series")
