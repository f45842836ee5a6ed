"""Clustering accuracy on labelled data, beside general-purpose methods.

    python benchmarks/accuracy.py --data DIR [TABLE...]

DIR holds labelled/*.npz (X and y), sp500_prices.csv, sp500_sectors.csv and eeg/*.edf.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from peers import PEERS, resampled, riemann
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_mutual_info_score as ami
from sklearn.metrics import adjusted_rand_score as ari

import copula_transport as ct

WITH_MARGINS = (*ct.DEFAULT_VIEWS, "margins")


def ours(**options):
    return lambda X, k: ct.CopulaClustering(k, **options).fit_predict(X)


OURS = {"ours": ours(), "ours with margins": ours(views=WITH_MARGINS)}


def labelled(data):
    files = {path.stem: np.load(path) for path in sorted((data / "labelled").glob("*.npz"))}
    return {name: (file["X"].astype(float), file["y"]) for name, file in files.items()}


def show(title, rows):
    print(f"\n### {title}\n")
    columns = list(next(iter(rows.values())))
    print("| |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for name, row in rows.items():
        print("|", name, "|", " | ".join(row.values()), "|", flush=True)


def compare(title, methods, sets, scores=(ari, ami)):
    rows = {}
    for name, method in methods.items():
        found = {key: (y, method(X, len(set(y)))) for key, (X, y) in sets.items()}
        values = {key[:10]: [score(*pair) for score in scores] for key, pair in found.items()}
        means = np.mean(list(values.values()), axis=0)
        rows[name] = {key: " / ".join(f"{v:.2f}" for v in own) for key, own in values.items()}
        rows[name]["mean"] = " / ".join(f"{v:.3f}" for v in means)
    show(title, rows)


def main_table(args):
    compare("ARI / AMI, k given", OURS | args.peers, labelled(args.data))


def distorted(args):
    """Every channel of every series gets its own gain and its own increasing curve."""
    rng, sets = np.random.default_rng(0), {}
    for name, (X, y) in labelled(args.data).items():
        gain, power = np.exp(rng.normal(0, 0.5, (2, *X.shape[:2], 1)))
        unit = X / X.std(axis=(0, 2), keepdims=True)
        sets[name] = gain * np.sign(unit) * np.abs(unit) ** power, y
    compare("ARI under random gains and monotone distortions", OURS | args.peers, sets, [ari])


def ablation(args):
    default = ct.DEFAULT_VIEWS
    methods = {f"`{view}` alone": ours(views=view) for view in ("joint", "gaussian", *default)}
    for view in default:
        methods[f"all but `{view}`"] = ours(views=[v for v in default if v != view])
    methods["equal weights"] = ours(weights="equal")
    methods |= {name: ours(algorithm=name) for name in ("ward", "kmedoids")}
    compare("Ablation, ARI", methods, labelled(args.data), [ari])


def exact_joint(args):
    """The paper's distance itself, where it is affordable: 80 series of each shorter set."""
    rng, sets = np.random.default_rng(0), {}
    for name, (X, y) in labelled(args.data).items():
        if X.shape[2] < 200:
            some = rng.permutation(len(X))[:80]
            sets[name] = X[some], y[some]
    methods = {"`joint`, exact": ours(views="joint", method="exact"), "ours": ours()}
    compare("The paper's distance on 80 series, ARI", methods, sets, [ari])


def automatic_k(args):
    found = {
        name[:10]: (y, ct.CopulaClustering().fit_predict(X))
        for name, (X, y) in labelled(args.data).items()
    }
    rows = {
        "true k": {name: str(len(set(y))) for name, (y, _) in found.items()},
        "automatic k": {name: str(len(set(labels))) for name, (_, labels) in found.items()},
        "ARI": {name: f"{ari(*pair):.2f}" for name, pair in found.items()},
    }
    show("Automatic k", rows)


def embedding(args):
    rng, rows = np.random.default_rng(0), {"`pairs`": {}, "all views": {}}
    for name, (X, _) in labelled(args.data).items():
        some = X[rng.permutation(len(X))[:20], :6]
        for row, views in zip(rows.values(), ("pairs", None), strict=True):
            exact, embedded = (
                squareform(ct.distance_matrix(some, views=views, method=method))
                for method in ("exact", "embedding")
            )
            row[name[:10]] = f"{spearmanr(exact, embedded).statistic:.3f}"
    show("Spearman's rho between embedded and exact distances (20 series, 6 channels)", rows)


def other_sets(args):
    """Sets that aeon loads. The peers need equal lengths, so theirs are resampled."""
    from aeon.datasets import load_classification

    names = ("JapaneseVowels", "PickupGestureWiimoteZ", "GunPoint", "ArrowHead", "OSULeaf")
    sets = {name: load_classification(name) for name in names}
    peers = {
        name: lambda X, k, peer=PEERS[name]: peer(resampled(X, 1000), k)
        for name in ("dtw", "minirocket")
    }
    compare("Other sets, ARI", OURS | peers, sets, [ari])


def stocks_and_eeg(args):
    prices = ct.read(args.data / "sp500_prices.csv")
    sectors = pd.read_csv(args.data / "sp500_sectors.csv", index_col=0)["sector"][prices.names]
    windows = ct.read(args.data / "eeg").windows("10s")
    sources, k = windows.origins["source"], sectors.nunique()
    scores = {
        "S&P sectors": ari(sectors, ours(by="inter")(prices, k)),
        "S&P sectors, market removed": ari(sectors, ours(remove_market=True)(prices, k)),
        "EEG windows": ari(sources, ours()(windows, 6)),
        "EEG windows, Riemannian covariance": ari(sources, riemann(np.array(windows.values), 6)),
    }
    show("Stocks and EEG", {name: {"ARI": f"{score:.3f}"} for name, score in scores.items()})


TABLES = (
    main_table, distorted, ablation, exact_joint, automatic_k, embedding, other_sets, stocks_and_eeg
)  # fmt: skip

if __name__ == "__main__":
    tables = {table.__name__: table for table in TABLES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(tables))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peers", default=",".join(PEERS), help="comma-separated; may be empty")
    args = parser.parse_args()
    args.peers = {name: PEERS[name] for name in args.peers.split(",") if name}
    warnings.simplefilter("ignore")
    for name in args.tables or tables:
        tables[name](args)
