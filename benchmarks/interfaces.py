"""Time the public functions and the estimator at six sizes, and rank the gaps.

    python benchmarks/interfaces.py [NAME...]

A peer does the same job by its own method. Peers take no gaps, so they get zeros there. Where a
peer repeats one step, over pairs, lags or resamples, a few steps are timed and scaled up.
"""

import argparse
import itertools
import tempfile
import warnings
from collections.abc import Callable
from functools import cached_property
from math import comb
from pathlib import Path
from typing import NamedTuple

import dcor
import numpy as np
import ot
import peers
from scipy.stats import rankdata
from timing import figure, planted, race, table

import copula_transport as ct

# N, d and T, each varied tenfold from the first; then the first with ties, and with gaps.
SIZES = {
    "60 x 2 x 200": (60, 2, 200, ""),
    "N x 10": (600, 2, 200, ""),
    "d x 10": (60, 20, 200, ""),
    "T x 10": (60, 2, 2000, ""),
    "ties": (60, 2, 200, "ties"),
    "gaps": (60, 2, 200, "gaps"),
}
RESAMPLES, LAGS, STEPS = 1999, 10, 10
COSTS = ot.dist(np.indices((10, 10)).reshape(2, -1).T / 10, metric="cityblock")


class Peer(NamedTuple):
    name: str
    work: Callable
    times: float = 1


class Case:
    """One input, with what the jobs need fitted beforehand."""

    def __init__(self, size, folder):
        self.X = planted(*size)[0]
        self.filled, self.saved = np.nan_to_num(self.X), Path(folder, "model.npz")

    @cached_property
    def model(self):
        model = ct.CopulaClustering(3).fit(self.X)
        model.save(self.saved)
        return model

    @cached_property
    def rocket(self):
        return peers.minirocket_pipeline(3).fit(self.filled)

    def dcor(self, times):
        """So many distance correlations of one channel with another."""
        x, y = self.filled[:2, 0]
        methods = dcor.DistanceCovarianceMethod
        method = methods.NAIVE if len(x) < 150 else methods.AVL
        return Peer(
            "dcor",
            lambda: [dcor.distance_correlation(x, y, method=method) for _ in range(STEPS)],
            times / STEPS,
        )


def histogram(x):
    ranks = (rankdata(x, axis=1) - 0.5) / x.shape[1]
    return np.histogram2d(*ranks, 10, [(0, 1)] * 2)[0].ravel() / x.shape[1]


def jobs(case):
    """For each interface: our work, and its peer or None."""
    X, Z = case.X, case.filled
    (n, d, length), seeds = X.shape, itertools.count()
    one, pairs, window = X[:, 0], comb(n, 2), length // 4
    copulas = [ct.empirical_copula(x[:2]) for x in X]
    masses = [copula.mass.ravel() for copula in copulas[:2]]
    dtw = Peer("DTW", lambda: peers.dtw_matrix(Z[:60]), pairs / comb(60, 2))
    return {
        "empirical_copula": (
            lambda: ct.empirical_copula(X[0, :2]),
            Peer("SciPy ranks, histogram", lambda: histogram(Z[0, :2])),
        ),
        "emd": (lambda: ct.emd(*copulas[:2]), Peer("POT", lambda: ot.emd2(*masses, COSTS))),
        "transport_plan": (
            lambda: ct.transport_plan(*copulas[:2]),
            Peer("POT", lambda: ot.emd(*masses, COSTS)),
        ),
        "barycentre": (lambda: ct.barycentre(copulas), None),
        "copula_distance, pairs": (
            lambda: ct.copula_distance(X[0], X[1], views="pairs"),
            Peer(
                "ranks, POT",
                lambda: ot.emd2(histogram(Z[0, :2]), histogram(Z[1, :2]), COSTS),
                comb(d, 2),
            ),
        ),
        "distance_matrix": (lambda: ct.distance_matrix(X), dtw),
        "nearest_neighbours": (
            lambda: ct.nearest_neighbours(X[0], X),
            dtw._replace(times=n / comb(60, 2)),
        ),
        "CopulaEmbedding": (
            lambda: ct.CopulaEmbedding().fit_transform(X),
            Peer("MiniRocket", lambda: peers.minirocket_pipeline(3)[0].fit_transform(Z)),
        ),
        "fit, k given": (
            lambda: ct.CopulaClustering(3).fit(X),
            Peer("MiniRocket, k-means", lambda: peers.minirocket(Z, 3)),
        ),
        "fit, automatic k": (
            lambda: ct.CopulaClustering().fit(X),
            Peer("the same, by silhouette", lambda: peers.minirocket_by_silhouette(Z)),
        ),
        "predict": (
            lambda: case.model.predict(X),
            Peer("MiniRocket, k-means", lambda: case.rocket.predict(Z)),
        ),
        "stability": (
            lambda: case.model.stability(),
            Peer("22 refits on half the rows", lambda: peers.minirocket(Z[..., ::2], 3), 22),
        ),
        "explain": (lambda: case.model.explain(), None),
        "agreement": (lambda: case.model.agreement(), None),
        "neighbours": (lambda: case.model.neighbours(0), None),
        "save": (lambda: case.model.save(case.saved), None),
        "load_model": (lambda: case.model and ct.load_model(case.saved), None),
        "fit, by inter": (lambda: ct.CopulaClustering(3, by="inter").fit(one), case.dcor(pairs)),
        "tdc": (lambda: ct.tdc(X[0], X[1]), case.dcor(d)),
        "tdc_matrix": (lambda: ct.tdc_matrix(one), case.dcor(pairs)),
        # A new seed each time, or the null would come from the cache.
        "tdc_test": (lambda: ct.tdc_test(X[0], X[1], rng=next(seeds)), case.dcor(d * RESAMPLES)),
        "independence_test": (
            lambda: ct.independence_test(*one[:2], rng=next(seeds)),
            case.dcor(RESAMPLES),
        ),
        "lead_lag": (lambda: ct.lead_lag(X[0], X[1], max_lag=LAGS), case.dcor(d * (2 * LAGS + 1))),
        "pair_table": (lambda: ct.pair_table(one), case.dcor(pairs * length)),
        "pair_atlas": (lambda: ct.pair_atlas(one), None),
        "rolling_tdc": (lambda: ct.rolling_tdc(X[0], X[1], window=window), None),
        "change_points": (lambda: ct.change_points(X[:1]), None),
        "regimes": (lambda: ct.regimes(X[:1]), None),
        "compare_periods": (lambda: ct.compare_periods(X, length // 2, n_clusters=3), None),
        "take_changes": (lambda: ct.take_changes(X, "diff"), None),
        "inspect": (lambda: ct.inspect(X), None),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these interfaces")
    wanted = parser.parse_args().names
    warnings.simplefilter("ignore")
    times, ratios, rivals = {}, {}, {}
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES.values():
            for name, (work, peer) in jobs(Case(size, folder)).items():
                if wanted and name.split(",")[0] not in wanted:
                    continue
                ours, *theirs = race(work, *[peer.work] if peer else [], budget=0.5)
                times.setdefault(name, []).append(ours)
                if peer:
                    ratios.setdefault(name, []).append(theirs[0] * peer.times / ours)
                    rivals[name] = peer.name
    table(
        ["times as fast as the peer", "peer", *SIZES],
        [
            [name, rivals[name], *(figure(ratio, 2) for ratio in ratios[name])]
            for name in sorted(ratios, key=lambda name: min(ratios[name]))
        ],
    )
    table(
        ["milliseconds", *SIZES],
        [
            [name, *(figure(1000 * taken, 2) for taken in times[name])]
            for name in sorted(times, key=lambda name: -max(times[name]))
        ],
    )


if __name__ == "__main__":
    main()
