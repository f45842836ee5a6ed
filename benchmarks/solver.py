"""Time exact all-pairs EMD on one thread against LEMON (pylmcf) and POT.

LEMON gets the same neighbour graph, built once, and integer masses prepared beforehand. Each of
its pivot rules is tried cold and with warm restarts, and the fastest is used. Peers are timed on
a random sample of the pairs and scaled up; their answers are checked against ours.
"""

import argparse
from functools import partial
from itertools import product
from timeit import repeat

import numpy as np
import ot
import pylmcf
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

import copula_transport as ct
from copula_transport.transport._emd import cell_centres, cross_emd

# Bins, channels, series, and the pairs given to a peer.
GRIDS = [(10, 2, 100, 1000), (16, 2, 60, 400), (32, 2, 24, 80), (8, 3, 40, 160)]
RULES = ["block_search", "first_eligible", "best_eligible", "candidate_list", "altering_list"]
SCALE = 2**40


def seconds(function, repeats=3):
    return min(repeat(function, number=1, repeat=repeats))


def simulate(kind, lengths, channels, rng):
    """Series of the given lengths, all from one copula or each from its own."""
    series = []
    for rows in lengths:
        loading = rng.uniform(-0.97, 0.97, (channels, 1)) if kind == "different" else 0.7
        factor = rng.normal(size=rows)
        x = loading * factor + np.sqrt(1 - loading**2) * rng.normal(size=(channels, rows))
        if kind == "different":
            x[0] = np.sin(rng.uniform(0, 3) * factor + rng.uniform(0, 6))
        series.append(x)
    return series


def lemon(masses, rule, warm):
    """A function from pairs of positions to distances."""
    cells = np.arange(masses[0].size, dtype=np.int32).reshape(masses[0].shape)
    tails, heads = (
        np.concatenate([np.delete(cells, end, axis).ravel() for axis in range(cells.ndim)])
        for end in (-1, 0)
    )
    arcs = np.unique(np.hstack([[tails, heads], [heads, tails]]), axis=1)
    graph = pylmcf.Graph(cells.size, arcs[0].copy(), arcs[1].copy())
    graph.set_edge_costs(np.ones(arcs.shape[1], np.int64))
    graph.set_edge_capacities(np.full(arcs.shape[1], 2 * SCALE))
    graph.set_pivot_rule(rule)
    if not warm:
        graph.set_warm_violation_limit(0)
    counts = np.rint(masses.reshape(len(masses), -1) * SCALE).astype(np.int64)
    counts[:, 0] += SCALE - counts.sum(axis=1)

    def distances(pairs):
        costs = []
        for i, j in pairs:
            graph.set_node_supply(counts[i] - counts[j])
            graph.solve()
            costs.append(graph.total_cost())
        return np.array(costs) / (SCALE * len(cells))

    return distances


def best_lemon(masses, pairs):
    trial = pairs[: max(8, len(pairs) // 10)]
    solvers = {
        f"{rule}, {'warm' if warm else 'cold'}": lemon(masses, rule, warm)
        for rule, warm in product(RULES, (False, True))
    }
    name = min(solvers, key=lambda name: seconds(partial(solvers[name], trial), 2))
    return name, solvers[name]


def sample_pairs(count, most, rng):
    """Some pairs, in the order of an all-pairs loop (which suits warm restarts), and the total."""
    pairs = np.transpose(np.triu_indices(count, 1))
    chosen = np.sort(rng.permutation(len(pairs))[:most])
    return pairs[chosen].tolist(), len(pairs)


def seconds_per_pair(peer, pairs, matrix):
    np.testing.assert_allclose(peer(pairs), matrix[tuple(np.transpose(pairs))], rtol=0, atol=1e-9)
    return seconds(partial(peer, pairs)) / len(pairs)


def solver_table(share, rng):
    print("| grid | copulas | ours, µs a pair | LEMON, µs a pair | ratio | LEMON's best setting |")
    print("|---|---|---:|---:|---:|---|")
    for (bins, channels, count, most), kind in product(GRIDS, ("similar", "different")):
        lengths = np.geomspace(100, 2000, max(3, int(count * share))).astype(int)
        series = simulate(kind, lengths, channels, rng)
        masses = np.array([ct.empirical_copula(x, bins=bins).mass for x in series])
        pairs, total = sample_pairs(len(series), most, rng)
        solve = partial(cross_emd, masses[:, None], masses[:, None], upper_only=True)
        name, peer = best_lemon(masses, pairs)
        theirs = seconds_per_pair(peer, pairs, solve())
        ours = seconds(solve) / total
        grid = " x ".join([str(bins)] * channels)
        times = f"{ours * 1e6:.1f} | {theirs * 1e6:.1f} | {theirs / ours:.1f}x"
        print(f"| {grid} | {kind} | {times} | {name} |", flush=True)


def matrix_table(share, rng, bins=16, rows=512):
    X = np.array(simulate("different", [rows] * max(3, int(100 * share)), 2, rng))
    costs = ot.dist(cell_centres((bins, bins)), metric="cityblock")

    def histograms():
        ranks = (rankdata(X, axis=2) - 0.5) / rows
        return np.array([np.histogram2d(*r, bins, [(0, 1)] * 2)[0] / rows for r in ranks])

    def pot(pairs):
        return [ot.emd2(masses[i].ravel(), masses[j].ravel(), costs) for i, j in pairs]

    solve = partial(ct.distance_matrix, X, views=("pairs",), bins=bins, method="exact", n_jobs=1)
    masses, matrix, ours = histograms(), solve().to_numpy(), seconds(solve)
    print(f"\n| {len(X)} series of 2 x {rows}, {bins} bins, ranking included | seconds | ratio |")
    print(f"|---|---:|---:|\n| `distance_matrix` | {ours:.3f} | 1 |")
    pairs, total = sample_pairs(len(X), 400, rng)
    name, peer = best_lemon(masses, pairs)
    for label, function in [(f"LEMON ({name})", peer), ("a loop over POT's `emd2`", pot)]:
        theirs = seconds(histograms) + total * seconds_per_pair(function, pairs, matrix)
        print(f"| {label} | {theirs:.3f} | {theirs / ours:.1f}x |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="scale the number of series")
    share, rng = parser.parse_args().share, np.random.default_rng(0)
    with threadpool_limits(1):
        solver_table(share, rng)
        matrix_table(share, rng)


if __name__ == "__main__":
    main()
