"""Clustering accuracy on labelled data, beside general-purpose methods at their best.

    python benchmarks/accuracy.py --data DIR [--cache FOLDER] [TABLE...]

DIR holds labelled/*.npz (X, padded with NaN, and y), sp500_prices.csv, sp500_sectors.csv and
eeg/*.edf. Sorted by name, the sets at even places are half A and the others half B.
"""

import argparse
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from joblib import Memory
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score as ari

import copula_transport as ct
from copula_transport.cluster._algorithms import Partitions
from copula_transport.cluster._choose_k import best_k, evidence_for_k

# A smaller difference on one set is a draw.
DRAW = 0.01
BOTH = "MiniRocket and DTW"


def distorted(X, curves):
    """Every channel of every series gets its own gain and, if ``curves``, its own power."""
    gain, power = np.exp(np.random.default_rng(0).normal(0, 0.5, (2, *X.shape[:2], 1)))
    unit = X / np.nanstd(X, axis=(0, 2), keepdims=True)
    return gain * np.sign(unit) * np.abs(unit) ** power if curves else gain * X


INPUTS = {
    "as given": lambda X: X,
    "standardised": peers.in_common_units,
    "ranks": peers.ranked,
    "gains": lambda X: distorted(X, False),
    "distorted": lambda X: distorted(X, True),
    "distorted, standardised": lambda X: peers.in_common_units(distorted(X, True)),
}


def load(path, given="as given"):
    file = np.load(path)
    return INPUTS[given](file["X"].astype(float)), file["y"]


def paths(args):
    return sorted((args.data / "labelled").glob("*.npz"))


@cache
def our_fit(path, given, automatic, **options):
    X, y = load(path, given)
    model = ct.CopulaClustering("auto" if automatic else len(set(y)), **options).fit(X)
    levels = model.levels() if automatic else pd.DataFrame({0: model.labels_})
    return ari(y, model.labels_), model.n_clusters_, max(ari(y, levels[k]) for k in levels)


def ours(args, given="as given", automatic=False, **options):
    return np.array([our_fit(path, given, automatic, **options)[0] for path in paths(args)])


def peer_scores(path, given):
    """The ARI of every peer with every last step, on one input."""
    X, y = load(path, given)
    k, scores, matrices = len(set(y)), {}, {}
    for name, peer in peers.PEERS.items():
        if name == "catch22" and "standardised" in given:  # It is slow, and standardises by itself.
            continue
        distances, features = peer(X)
        scores[name, "its usual"] = ari(y, peers.usual_clusters(distances, features, k))
        matrices[name, "graph"] = distances
        if features is not None:
            matrices[name, "stretched, graph"] = peers.stretched(features)
    for step in ("graph", "stretched, graph"):
        matrices[BOTH, step] = peers.added(matrices["MiniRocket", step], matrices["DTW", "graph"])
    for (name, step), distances in matrices.items():
        partitions = Partitions((distances + distances.T) / 2)
        scores[name, step] = ari(y, partitions.labels(k, "auto")[0])
        if name == BOTH:
            chosen = best_k(evidence_for_k(partitions))
            scores[name, f"{step}, automatic k"] = ari(y, partitions.labels(chosen, "auto")[0])
    return scores


def peer_table(args, inputs, automatic=False):
    """A row for each set, and a column for each input, peer and last step."""
    scores = Memory(args.cache, verbose=0).cache(peer_scores)
    found = {given: pd.DataFrame([scores(path, given) for path in paths(args)]) for given in inputs}
    table = pd.DataFrame({(i, *key): own[key] for i, own in found.items() for key in own})
    return table.loc[:, [("automatic" in step) == automatic for *_, step in table]]


def at_their_best(table):
    """For each peer, the input and last step with the best mean, chosen with hindsight."""
    best = table.mean().groupby(level=1, sort=False).idxmax()
    return {f"{name} ({given}; {step})": table[given, name, step] for given, name, step in best}


def show(title, rows):
    print(f"\n### {title}\n")
    columns = list(next(iter(rows.values())))
    print("| |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for name, row in rows.items():
        print("|", name, "|", " | ".join(row.values()), "|", flush=True)


def compare(title, scores):
    """Means, and the paired lead of the first method over each of the others."""
    first, rows = next(iter(scores.values())), {}
    for name, own in scores.items():
        own, lead = np.asarray(own), first - np.asarray(own)
        error = lead.std(ddof=1) / np.sqrt(len(lead))
        tally = (lead > DRAW).sum(), (abs(lead) <= DRAW).sum(), (lead < -DRAW).sum()
        rows[name] = {
            "mean": f"{own.mean():.3f}",
            "half A": f"{own[::2].mean():.3f}",
            "half B": f"{own[1::2].mean():.3f}",
            "lead of the first row": f"{lead.mean():+.3f} ± {error:.3f}" * bool(rows),
            "its wins, draws, losses": ", ".join(map(str, tally)) * bool(rows),
        }
    show(title, rows)


def main_tables(args):
    raw, ranks = peer_table(args, ["as given", "standardised"]), peer_table(args, ["ranks"])
    default, seeing = ours(args), ours(args, amplitude=True)
    compare("On ranks alone", {"default": default, **at_their_best(ranks)})
    rivals = at_their_best(raw)
    compare("With amplitude", {"`amplitude=True`": seeing, "default": default, **rivals})
    means = pd.concat([raw, ranks], axis=1).mean().unstack(0, sort=False)
    rows = {
        "; ".join(key): row.map("{:.3f}".format).replace("nan", "").to_dict()
        for key, row in means.iterrows()
    }
    show("Every peer and last step", rows)
    columns = {
        "default": default,
        "best peer on ranks": ranks[ranks.mean().idxmax()],
        "`amplitude=True`": seeing,
        "best peer": raw[raw.mean().idxmax()],
        "automatic k": ours(args, automatic=True),
    }
    rows = {}
    for i, path in enumerate(paths(args)):
        rows[path.stem] = {"half": "AB"[i % 2]} | {c: f"{v[i]:.2f}" for c, v in columns.items()}
        found = our_fit(path, "as given", True)[1]
        rows[path.stem]["k found, true"] = f"{found}, {len(set(load(path)[1]))}"
    show("Each set", rows)


def automatic_k(args):
    scores = {
        "default": ours(args, automatic=True),
        "`amplitude=True`": ours(args, automatic=True, amplitude=True),
        "the default's best level, with hindsight": [
            our_fit(path, "as given", True)[2] for path in paths(args)
        ],
    }
    for inputs in (["ranks"], ["as given", "standardised"]):
        scores |= at_their_best(peer_table(args, inputs, automatic=True))
    compare("Automatic k", scores)


def one_population(args):
    """The share of 100 draws in which the automatic k is above 1."""

    def paired(rng, correlations):
        x, noise = rng.normal(size=(2, len(correlations), 400))
        rho = np.minimum(correlations, 0.95)[:, None]
        return np.stack([x, rho * x + np.sqrt(1 - rho**2) * noise], axis=1)

    def loaded(rng, loadings):
        return loadings[:, None] * rng.normal(size=400) + rng.normal(size=(len(loadings), 400))

    populations = {
        "intra, one correlation": lambda rng, n: paired(rng, np.full(n, 0.5)),
        "intra, exponential correlations": lambda rng, n: paired(rng, rng.exponential(0.2, n)),
        "intra, evenly spread correlations": lambda rng, n: paired(rng, rng.uniform(-0.8, 0.8, n)),
        "inter, independent": lambda rng, n: loaded(rng, np.zeros(n)),
        "inter, exponential loadings": lambda rng, n: loaded(rng, rng.exponential(0.7, n)),
        "inter, evenly spread loadings": lambda rng, n: loaded(rng, rng.uniform(0.3, 2, n)),
    }
    rng, rows = np.random.default_rng(0), {name: {} for name in populations}
    for name, draw in populations.items():
        for n in (10, 15, 30, 100):
            found = [ct.CopulaClustering().fit(draw(rng, n)).n_clusters_ for _ in range(100)]
            rows[name][f"{n} series"] = f"{np.mean(np.greater(found, 1)):.0%}"
    show("More than one cluster in one population", rows)


def distortion(args):
    scores = {
        "default": ours(args, "distorted"),
        "`amplitude=True`": ours(args, "distorted", amplitude=True),
        "`amplitude=True`, gains alone": ours(args, "gains", amplitude=True),
    }
    rivals = at_their_best(peer_table(args, ["distorted, standardised"]))
    compare("Under random gains and powers", scores | rivals)


def ablation(args):
    default = ct.DEFAULT_VIEWS
    options = {"default": {}}
    options |= {f"without `{v}`": {"views": tuple(w for w in default if w != v)} for v in default}
    options |= {f"with `{view}`": {"views": (*default, view)} for view in ("lags", "time")}
    options["`pairs` alone"] = {"views": "pairs"}
    options["equal weights, no stretching"] = {"weights": "equal"}
    options |= {name: {"algorithm": name} for name in ("ward", "kmedoids")}
    compare("Ablation", {name: ours(args, **own) for name, own in options.items()})


def exact_joint(args):
    """The paper's distance itself, where it is affordable: 60 series of each shorter set."""
    rng, options = np.random.default_rng(0), {"views": "joint", "method": "exact"}
    scores = {"default": [], "`joint`, exact": []}
    for X, y in map(load, paths(args)):
        if X.shape[2] <= 100:
            some = rng.permutation(len(X))[:60]
            for own, settings in zip(scores.values(), ({}, options), strict=True):
                model = ct.CopulaClustering(len(set(y[some])), **settings)
                own.append(ari(y[some], model.fit_predict(X[some])))
    title = f"The paper's distance on {len(scores['default'])} sets"
    show(title, {name: {"mean": f"{np.mean(own):.3f}"} for name, own in scores.items()})


def embedding(args):
    rng, rhos = np.random.default_rng(0), {"`pairs`": [], "all views": []}
    for X, _ in map(load, paths(args)):
        some = X[rng.permutation(len(X))[:20], :6]
        for own, views in zip(rhos.values(), ("pairs", None), strict=True):
            exact, embedded = (
                squareform(ct.distance_matrix(some, views=views, method=method))
                for method in ("exact", "embedding")
            )
            own.append(spearmanr(exact, embedded).statistic)
    rows = {
        name: {"median": f"{np.median(own):.3f}", "least": f"{min(own):.3f}"}
        for name, own in rhos.items()
    }
    show("Spearman's rho between embedded and exact distances (20 series, 6 channels)", rows)


def stocks_and_eeg(args):
    prices = ct.read(args.data / "sp500_prices.csv")
    sectors = pd.read_csv(args.data / "sp500_sectors.csv", index_col=0)["sector"][prices.names]
    windows = ct.read(args.data / "eeg").windows("10s")
    sources, k = windows.origins["source"], sectors.nunique()
    covariances = peers.PEERS["Riemann"](np.array(windows.values))[0]
    cases = {
        "S&P sectors": (sectors, ct.CopulaClustering(k, by="inter").fit_predict(prices)),
        "S&P sectors, automatic k": (sectors, ct.CopulaClustering(by="inter").fit_predict(prices)),
        "S&P sectors, market removed": (
            sectors,
            ct.CopulaClustering(k, remove_market=True).fit_predict(prices),
        ),
        "EEG windows": (sources, ct.CopulaClustering(6).fit_predict(windows)),
        "EEG windows, Riemann; graph": (sources, Partitions(covariances).labels(6, "auto")[0]),
    }
    show("Stocks and EEG", {name: {"ARI": f"{ari(*pair):.3f}"} for name, pair in cases.items()})


TABLES = (
    main_tables, automatic_k, one_population, distortion, ablation, exact_joint, embedding,
    stocks_and_eeg,
)  # fmt: skip

if __name__ == "__main__":
    tables = {table.__name__: table for table in TABLES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(tables))
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' scores")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in args.tables or tables:
        tables[name](args)
