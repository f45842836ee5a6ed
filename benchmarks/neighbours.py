"""Exact nearest neighbours with lower bounds, against solving every transport problem.

Both search the same fitted copulas on one thread, and must agree. Without --data, only
simulated series are used.
"""

import argparse
from pathlib import Path
from time import perf_counter

import numpy as np

import copula_transport as ct
from copula_transport.intra._metric import fit_metric
from copula_transport.intra._neighbours import search


def collections(folder):
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((500, 3, 256))
    yield "simulated, no structure", noise
    mixed = rng.standard_normal((500, 3, 3)) @ noise
    mixed[..., 1:] += rng.uniform(-1, 1, (500, 3, 1)) * mixed[..., :-1]
    yield "simulated, varied", mixed
    for path in sorted(folder.glob("labelled/*.npz")) if folder else []:
        yield path.stem, np.load(path)["X"]


def measure(X, queries, count):
    metric, features = fit_metric(ct.as_panel(X), method="exact", n_jobs=1)
    skipped, pruned, brute = [], 0.0, 0.0
    for query in np.linspace(0, len(X) - 1, queries + 1).astype(int).tolist():
        one, others = features.take([query]), np.delete(np.arange(len(X)), query)
        start = perf_counter()
        found, share = search(metric, one, features, others, count, 1)
        middle = perf_counter()
        row = metric.distances(one, features, 1)[0]
        if query:  # The first one compiles.
            pruned, brute = pruned + middle - start, brute + perf_counter() - middle
        assert (np.sort(found[others])[:count] == np.sort(row[others])[:count]).all()
        skipped.append(share)
    return np.mean(skipped), brute / pruned


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder that holds labelled/*.npz")
    parser.add_argument("--queries", type=int, default=5)
    parser.add_argument("--count", type=int, default=5)
    parser.add_argument("--most", type=int, default=600, help="series kept of a larger collection")
    args = parser.parse_args()
    print("| collection | series | solves skipped | speed-up |\n|---|---|---|---|")
    for name, X in collections(args.data):
        X = X[:: -(-len(X) // args.most)]
        skipped, ratio = measure(X, args.queries, args.count)
        print(f"| {name} | {len(X)} | {skipped:.0%} | {ratio:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
