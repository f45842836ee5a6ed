"""Bank CDS curves by intra-dependence: the clusters, whether they last, and stale quotes.

    python benchmarks/banks.py --data DIR

DIR holds bank_cds.csv: ten banks by ten tenors of daily spreads, the five US banks first.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn.metrics import adjusted_rand_score, silhouette_score

import copula_transport as ct

REGION = np.repeat([0, 1], 5)
TIMELESS = [view for view in ct.DEFAULT_VIEWS if view not in ("time", "timing")]


def equal_zeros(moves):
    """Zero each bank's smallest changes until, tenor by tenor, all have the stalest one's share."""
    table = np.array(moves.values)
    most = (table == 0).sum(axis=2).max(axis=0)
    size_rank = np.abs(table).argsort(axis=2, kind="stable").argsort(axis=2)
    return replace(moves, values=list(np.where(size_rank < most[:, None], 0.0, table)))


def fresh_days(moves):
    """Blank each bank's days with an unchanged tenor, and the days after, when it catches up."""
    table = np.array(moves.values)
    stale = (table == 0).any(axis=1, keepdims=True)
    stale[..., 1:] |= stale[..., :-1].copy()
    return replace(moves, values=list(np.where(stale, np.nan, table)))


def pearson(table):
    """Distances between the banks' correlation matrices, each on its complete days."""
    return pdist([np.corrcoef(one[:, ~np.isnan(one).any(axis=0)]).ravel() for one in table])


def in_two(distances):
    return fcluster(linkage(distances, "ward"), 2, "maxclust")


def pearson_row(moves):
    table = np.array(moves.values)
    halves = [in_two(pearson(half)) for half in np.array_split(table, 2, axis=2)]
    distances = pearson(table)
    return in_two(distances), distances, "", "", adjusted_rand_score(*halves)


def copula_row(moves, views):
    model = ct.CopulaClustering(2, by="intra", views=views, transform="none").fit(moves)
    automatic = ct.CopulaClustering(by="intra", views=views, transform="none").fit(moves)
    tested = model.stability(n_resamples=10)
    return (
        model.labels_,
        squareform(model.distances_),
        automatic.n_clusters_,
        f"{tested.overall['resampling']:z.2f}",
        tested.between_halves,
    )


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    levels = ct.read(parser.parse_args().data / "bank_cds.csv")
    daily = ct.take_changes(levels, "log")
    versions = {
        "daily": daily,
        "daily, equal zeros": equal_zeros(daily),
        "daily, fresh quotes only": fresh_days(daily),
        "weekly": ct.take_changes(levels.resample("weekly"), "log"),
    }
    zeros = (np.array(daily.values) == 0).mean(axis=2)
    staleness = pdist(zeros)
    rows, splits = [], {"share of zeros": in_two(staleness)}
    for version, moves in versions.items():
        found = {
            "default views": copula_row(moves, None),
            "`pairs`": copula_row(moves, "pairs"),
            "Pearson": pearson_row(moves),
        }
        if version == "daily":
            found["no views of time"] = copula_row(moves, TIMELESS)
        for method, (labels, distances, k, resampling, halves) in found.items():
            splits.setdefault(method, labels)
            figures = (
                halves,
                silhouette_score(squareform(distances), labels, metric="precomputed"),
                adjusted_rand_score(REGION, labels),
                adjusted_rand_score(splits[method], labels),
                spearmanr(distances, staleness).statistic,
            )
            rows.append([version, method, k, resampling, *(f"{x:z.2f}" for x in figures)])

    weekly = (np.array(versions["weekly"].values) == 0).mean(axis=(1, 2))
    fresh = np.isfinite(versions["daily, fresh quotes only"].values).all(axis=1).sum(axis=1)
    print_table(
        ["bank", "daily zeros", "weekly zeros", "fresh days", *(f"by {name}" for name in splits)],
        [
            [name, f"{zeros[i].mean():.0%}", f"{weekly[i]:.0%}", fresh[i]]
            + ["AB"[int(labels[i] != labels[0])] for labels in splits.values()]
            for i, name in enumerate(levels.names)
        ],
    )
    header = ["changes", "method", "automatic k", "resampling", "between halves", "silhouette"]
    print_table([*header, "with region", "with daily", "with staleness"], rows)
    print(ct.CopulaClustering(2, by="intra").fit(levels).explain())


if __name__ == "__main__":
    main()
