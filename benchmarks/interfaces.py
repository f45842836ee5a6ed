"""Time the functions, the estimator, the plots and the report at six sizes, and rank the gaps.

    python benchmarks/interfaces.py [NAME...]

A peer does the same job by its own method. Peers take no gaps, so they get zeros there. Where a
peer repeats one step, over pairs, lags or resamples, a few steps are timed and scaled up.
"""

import argparse
import io
import itertools
import tempfile
import warnings
from collections.abc import Callable
from functools import cached_property
from math import comb
from pathlib import Path
from typing import NamedTuple

import dcor
import joblib
import numpy as np
import ot
import pandas as pd
import peers
import ruptures
from matplotlib.figure import Figure
from scipy import signal, stats
from scipy.cluster.hierarchy import dendrogram
from scipy.stats import rankdata
from sklearn.covariance import LedoitWolf
from sklearn.feature_selection import f_classif
from sklearn.metrics import euclidean_distances
from timing import figure, planted, race, table

import copula_transport as ct
from copula_transport.cluster._review import Review
from copula_transport.report._cluster_page import write_cluster_page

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

    @cached_property
    def features(self):
        return self.rocket[:2].transform(self.filled)

    @cached_property
    def review(self):
        return Review.of(self.model, ct.as_panel(self.X), 0, None)

    @cached_property
    def regimes(self):
        return ct.regimes(self.X[:1])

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


def drawn(draw):
    """A work that makes a figure and renders it. ``draw`` is given axes."""

    def work():
        draw(ax := Figure().subplots())
        ax.figure.savefig(io.BytesIO())

    return work


def all_jobs(case):
    """For each interface: its name, then our work and its peer or None."""
    for jobs in (transport, intra, fitted, inter, over_time, signals, pictures):
        yield from jobs(case).items()


def transport(case):
    X, Z = case.X, case.filled
    copulas = [ct.empirical_copula(x[:2]) for x in X]
    stack = np.array([copula.mass for copula in copulas])
    masses = stack[:2].reshape(2, -1)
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
        "barycentre": (
            lambda: ct.barycentre(copulas),
            Peer("POT", lambda: ot.bregman.convolutional_barycenter2d_debiased(stack, 0.01)),
        ),
        "copula_distance, pairs": (
            lambda: ct.copula_distance(X[0], X[1], views="pairs"),
            Peer(
                "ranks, POT",
                lambda: ot.emd2(histogram(Z[0, :2]), histogram(Z[1, :2]), COSTS),
                comb(X.shape[1], 2),
            ),
        ),
    }


def intra(case):
    X, Z, n = case.X, case.filled, len(case.X)
    dtw = Peer("DTW", lambda: peers.dtw_matrix(Z[:60]), comb(n, 2) / comb(60, 2))
    one_row = dtw._replace(times=n / comb(60, 2))
    rocket = Peer("MiniRocket, k-means", lambda: peers.minirocket(Z, 3))
    subjects = np.arange(n) // 6
    return {
        "distance_matrix": (lambda: ct.distance_matrix(X), dtw),
        "nearest_neighbours": (lambda: ct.nearest_neighbours(X[0], X), one_row),
        "nearest_neighbours, embedding": (
            lambda: ct.nearest_neighbours(X[0], X, method="embedding"),
            one_row,
        ),
        "CopulaEmbedding": (
            lambda: ct.CopulaEmbedding().fit_transform(X),
            Peer("MiniRocket", lambda: peers.minirocket_pipeline(3)[0].fit_transform(Z)),
        ),
        "fit, k given": (lambda: ct.CopulaClustering(3).fit(X), rocket),
        "fit, amplitude": (lambda: ct.CopulaClustering(3, amplitude=True).fit(X), rocket),
        "fit, automatic k": (
            lambda: ct.CopulaClustering().fit(X),
            Peer("the same, by silhouette", lambda: peers.minirocket_by_silhouette(Z)),
        ),
        "fit, align": (
            lambda: ct.CopulaClustering(3, align=True).fit(X, groups=subjects),
            Peer("pyriemann, k-means", lambda: peers.recentred(Z, subjects, 3)),
        ),
        "difference_test": (
            lambda: ct.difference_test(X, np.arange(n) % 2, groups=subjects),
            Peer("SciPy, on correlations", lambda: peers.paired_correlations(Z, 6)),
        ),
    }


def fitted(case):
    X, Z, peer_file = case.X, case.filled, case.saved.with_suffix(".joblib")
    return {
        "predict": (
            lambda: case.model.predict(X),
            Peer("MiniRocket, k-means", lambda: case.rocket.predict(Z)),
        ),
        "stability": (
            lambda: case.model.stability(),
            Peer("22 refits on half the rows", lambda: peers.minirocket(Z[..., ::2], 3), 22),
        ),
        "neighbours": (
            lambda: case.model.neighbours(0),
            Peer("DTW", lambda: peers.dtw_matrix(Z[:60]), len(X) / comb(60, 2)),
        ),
        "explain": (
            lambda: case.model.explain(),
            Peer("F tests of MiniRocket", lambda: f_classif(case.features, case.model.labels_), 3),
        ),
        "agreement": (lambda: case.model.agreement(), None),
        "save": (
            lambda: case.model.save(case.saved),
            Peer("joblib", lambda: joblib.dump((case.rocket, case.features), peer_file)),
        ),
        "load_model": (
            lambda: case.model and ct.load_model(case.saved),
            Peer("joblib", lambda: joblib.load(peer_file)),
        ),
    }


def inter(case):
    X, Z, seeds = case.X, case.filled, itertools.count()
    (n, d, length), one, pairs = X.shape, X[:, 0], comb(len(X), 2)
    return {
        "fit, by inter": (lambda: ct.CopulaClustering(3, by="inter").fit(one), case.dcor(pairs)),
        "tdc": (lambda: ct.tdc(X[0], X[1]), case.dcor(d)),
        "tdc, given": (
            lambda: ct.tdc(*one[:2], given=one[2]),
            Peer("dcor", lambda: dcor.partial_distance_correlation(*Z[:3, 0])),
        ),
        "tdc_matrix": (lambda: ct.tdc_matrix(one), case.dcor(pairs)),
        # A new seed each time, or the null would come from the cache.
        "tdc_test": (lambda: ct.tdc_test(X[0], X[1], rng=next(seeds)), case.dcor(d * RESAMPLES)),
        "independence_test": (
            lambda: ct.independence_test(*one[:2], rng=next(seeds)),
            case.dcor(RESAMPLES),
        ),
        "shape_test": (lambda: ct.shape_test(*one[:2], rng=next(seeds)), None),
        "lead_lag": (lambda: ct.lead_lag(X[0], X[1], max_lag=LAGS), case.dcor(d * (2 * LAGS + 1))),
        "pair_table": (lambda: ct.pair_table(one), case.dcor(pairs * length)),
        "pair_table, given others": (
            lambda: ct.pair_table(one[: length // 4], given="others"),
            Peer("Ledoit-Wolf, no tests", lambda: LedoitWolf().fit(Z[: length // 4, 0].T)),
        ),
        "pair_atlas": (lambda: ct.pair_atlas(one), None),
        "compare_periods": (
            lambda: ct.compare_periods(X, length // 2, n_clusters=3),
            Peer("two fits of MiniRocket", lambda: peers.minirocket(Z[..., : length // 2], 3), 2),
        ),
        "take_changes": (lambda: ct.take_changes(X, "diff"), Peer("NumPy", lambda: np.diff(Z))),
        "inspect": (
            lambda: ct.inspect(X),
            Peer("pandas `describe`", lambda: pd.DataFrame(X[0].T).describe(), n),
        ),
    }


def over_time(case):
    X, Z, (_, d, length) = case.X, case.filled, case.X.shape
    window, rows = length // 4, Z[0].T.copy()
    segments = Peer("ruptures", lambda: ruptures.KernelCPD("rbf").fit_predict(rows, pen=5))
    return {
        "rolling_tdc": (
            lambda: ct.rolling_tdc(X[0], X[1], window=window, step=1),
            Peer("SciPy's Spearman", lambda: stats.spearmanr(*Z[:2, 0, :window]), 3 * window * d),
        ),
        "change_points": (lambda: ct.change_points(X[:1]), segments),
        "regimes": (lambda: ct.regimes(X[:1]), segments),
    }


def signals(case):
    panel, Z = ct.as_panel(case.X, rate=128), case.filled
    sections = signal.butter(4, (8, 13), "bandpass", fs=128, output="sos")
    return {
        "band": (lambda: panel.band(8, 13), Peer("SciPy", lambda: signal.sosfiltfilt(sections, Z))),
        "envelope": (panel.envelope, Peer("SciPy", lambda: np.abs(signal.hilbert(Z)))),
        "resample": (
            lambda: panel.resample("64Hz"),
            Peer("SciPy", lambda: signal.resample_poly(Z, 1, 2, axis=2)),
        ),
    }


def pictures(case):
    """Each plot beside the barest Matplotlib picture of its numbers, rendering included."""
    X, Z = case.X, case.filled
    copulas = [ct.empirical_copula(x[:2]) for x in X[:2]]

    def beside(ours, theirs):
        return drawn(ours), Peer("bare Matplotlib", drawn(theirs))

    def heat_map(ax):
        ax.figure.colorbar(ax.imshow(copulas[0].mass))

    def matrix(ax):
        ax.figure.colorbar(ax.imshow(euclidean_distances(case.features)))

    return {
        "plot_copula": beside(lambda ax: ct.plot_copula(copulas[0], ax=ax), heat_map),
        "plot_transport": beside(lambda ax: ct.plot_transport(*copulas, ax=ax), heat_map),
        "plot_tdc": beside(lambda ax: ct.plot_tdc(*X[:2, 0], ax=ax), heat_map),
        "plot_matrix": beside(lambda ax: ct.plot_matrix(case.model, ax=ax), matrix),
        "plot_dendrogram": beside(
            lambda ax: ct.plot_dendrogram(case.model, ax=ax),
            lambda ax: dendrogram(case.model.linkage(), ax=ax),
        ),
        "plot_regimes": beside(
            lambda ax: ct.plot_regimes(case.regimes, ax=ax), lambda ax: ax.plot(Z[0].T)
        ),
        "plot_centres": (
            lambda: ct.plot_centres(case.model).figure.savefig(io.BytesIO()),
            Peer("bare Matplotlib", drawn(heat_map), 9),
        ),
        "report.html": (
            lambda: write_cluster_page(case.saved.with_suffix(".html"), case.review, {}),
            Peer("four bare pictures", drawn(matrix), 4),
        ),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only these interfaces")
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    args = parser.parse_args()
    wanted = args.names
    warnings.simplefilter("ignore")
    times, ratios, rivals = {}, {}, {}
    with tempfile.TemporaryDirectory() as folder:
        for size in map(SIZES.get, args.sizes):
            for name, (work, peer) in all_jobs(Case(size, folder)):
                if wanted and name.split(",")[0] not in wanted:
                    continue
                ours, *theirs = race(work, *[peer.work] if peer else [], budget=0.5, most=3)
                times.setdefault(name, []).append(ours)
                if peer:
                    ratios.setdefault(name, []).append(theirs[0] * peer.times / ours)
                    rivals[name] = peer.name
    table(
        ["times as fast as the peer", "peer", *args.sizes],
        [
            [name, rivals[name], *(figure(ratio, 2) for ratio in ratios[name])]
            for name in sorted(ratios, key=lambda name: min(ratios[name]))
        ],
    )
    table(
        ["milliseconds", *args.sizes],
        [
            [name, *(figure(1000 * taken, 2) for taken in times[name])]
            for name in sorted(times, key=lambda name: -max(times[name]))
        ],
    )


if __name__ == "__main__":
    main()
