"""Time every interface beside its fastest peer, and rank the gaps.

    python benchmarks/speed.py --data DIR [PART...]

Run it on an idle machine. Each figure is the best of a few runs, with compiled code cached.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import peers
from sklearn.metrics import adjusted_rand_score as ari

import copula_transport as ct

HERE = Path(__file__).parent
COMMAND = str(Path(sys.executable).with_name("copula-transport"))
# N, d and T, each varied tenfold from the first; then the first with ties, and with gaps.
SIZES = {
    "60 x 2 x 200": (60, 2, 200, ""),
    "600 x 2 x 200": (600, 2, 200, ""),
    "60 x 20 x 200": (60, 20, 200, ""),
    "60 x 2 x 2,000": (60, 2, 2000, ""),
    "ties": (60, 2, 200, "ties"),
    "gaps": (60, 2, 200, "gaps"),
}


def seconds(work):
    """The best of a few runs; at least two, since the first may compile."""
    times = []
    while len(times) < 2 or (len(times) < 7 and sum(times[1:]) < 3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def planted(n, d, length, flaw=""):
    """Three groups, whose channels have correlations 0.8, 0 and -0.8 with the first."""
    rng, truth = np.random.default_rng(0), np.arange(n) % 3
    X = rng.standard_normal((n, d, length))
    for series, rho in zip(X, np.array([0.8, 0, -0.8])[truth], strict=True):
        series[1:] = rho * series[0] + np.sqrt(1 - rho**2) * series[1:]
    if flaw:
        X[rng.random(X.shape) < (0.3 if flaw == "ties" else 0.02)] = 0 if flaw == "ties" else np.nan
    return X, truth


def run(*arguments):
    return subprocess.run(arguments, check=True, capture_output=True, text=True).stdout


def table(header, rows):
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        cells = [f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row]
        print("| " + " | ".join(cells) + " |", flush=True)


def fit(args):
    """The default fit with k given, on the labelled sets; both sides use every core."""
    peers.minirocket(planted(30, 2, 50)[0], 3)
    rows = []
    for path in sorted((args.data / "labelled").glob("*.npz")):
        X, k = np.load(path)["X"].astype(float), len(set(np.load(path)["y"]))
        ours = seconds(lambda X=X, k=k: ct.CopulaClustering(k).fit(X))
        others = {"MiniRocket, k-means": lambda X=X, k=k: peers.minirocket(X, k)}
        if path.stem.startswith("Articulary"):
            others["DTW matrix"] = lambda X=X: peers.dtw_matrix(X)
        for name, work in others.items():
            theirs = seconds(work)
            rows.append([path.stem, name, ours, theirs, theirs / ours])
    table(["set", "peer", "ours (s)", "peer (s)", "ratio"], sorted(rows, key=lambda row: row[-1]))
    ours, theirs, ratios = np.array([row[2:] for row in rows if row[1] != "DTW matrix"]).T
    print(f"\nMean ratio {ratios.mean():.2f}; ratio of total times {theirs.sum() / ours.sum():.2f}")


def interfaces(args):
    """Seconds for each public function, the estimator and the commands."""
    rows = {}
    for size in SIZES.values():
        X, _ = planted(*size)
        model = ct.CopulaClustering(3).fit(X)
        filled = np.nan_to_num(X)
        work = {
            "`empirical_copula`": lambda X=X: ct.empirical_copula(X[0, :2]),
            "`copula_distance`": lambda X=X: ct.copula_distance(X[0], X[1]),
            "`distance_matrix`": lambda X=X: ct.distance_matrix(X),
            "`CopulaEmbedding`": lambda X=X: ct.CopulaEmbedding().fit_transform(X),
            "`fit`, k given": lambda X=X: ct.CopulaClustering(3).fit(X),
            "peer: MiniRocket, k-means": lambda filled=filled: peers.minirocket(filled, 3),
            "`fit`, automatic k": lambda X=X: ct.CopulaClustering().fit(X),
            "`predict`": lambda X=X, model=model: model.predict(X),
            "`tdc`": lambda X=X: ct.tdc(X[0], X[1]),
            "`tdc_test`": lambda X=X: ct.tdc_test(X[0], X[1]),
            "`independence_test`": lambda X=X: ct.independence_test(X[0, :2], X[1, :2]),
            "`tdc_matrix`, one channel": lambda X=X: ct.tdc_matrix(X[:, 0]),
        }
        for name, job in work.items():
            rows.setdefault(name, [name]).append(seconds(job))
    table(["seconds", *SIZES], rows.values())


def scaling(args):
    X = planted(150, 2, 1000)[0]
    one, two = (
        seconds(lambda n=n: ct.distance_matrix(X, views="pairs", bins=16, method="exact", n_jobs=n))
        for n in (1, 2)
    )
    short, long = (
        seconds(lambda X=X: ct.CopulaClustering(3).fit(X))
        for X in (planted(150, 3, length)[0] for length in (1000, 10_000))
    )
    rows = [
        ["Exact matrix, 150 series at 16 x 16: two threads, one", two, one, one / two],
        ["`fit`, 150 x 3 series: T = 1,000, T = 10,000", short, long, long / short],
    ]
    code = f"import sys; sys.path.insert(0, {str(HERE)!r}); import speed; speed.large_fit({{}})"
    small, large = (run(sys.executable, "-c", code.format(n)).split() for n in (5000, 50_000))
    label = f"`fit`, 3 x 256: 5,000 series, 50,000 (peak {large[1]} GB, ARI {large[2]})"
    rows.append([label, float(small[0]), float(large[0]), float(large[0]) / float(small[0])])
    table(["work", "first (s)", "second (s)", "ratio"], rows)


def large_fit(n):
    """In a process of its own, so that the peak memory is this fit's."""
    import resource

    ct.CopulaClustering(3).fit(planted(90, 3, 256)[0])
    X, truth = planted(n, 3, 256)
    start = time.perf_counter()
    labels = ct.CopulaClustering(3).fit_predict(X)
    elapsed, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(elapsed, f"{peak / 1e6:.1f}", f"{ari(truth, labels):.2f}")


def commands(args):
    imports = "import numpy, pandas, scipy.stats, sklearn.cluster, numba"
    base = seconds(lambda: run(sys.executable, "-c", imports))
    with tempfile.TemporaryDirectory() as folder:
        curves, out = f"{folder}/curves.csv", ("--out", f"{folder}/out")
        run(COMMAND, "example", curves)
        lines = {
            "--help": ["--help"],
            "cluster --by inter": ["cluster", curves, "--by", "inter"],
            "cluster --by inter --out": ["cluster", curves, "--by", "inter", *out],
            "assign": ["assign", f"{folder}/out/model.npz", curves],
            "cluster --by intra --out": ["cluster", curves, "--by", "intra", *out],
            "pairs --out": ["pairs", curves, *out],
            "inspect": ["inspect", curves],
        }
        times = {
            name: seconds(lambda line=line: run(COMMAND, *line)) for name, line in lines.items()
        }
    rows = pd.Series(times)
    table(
        ["command", "seconds", f"times `{imports}`"],
        zip(rows.index, rows, rows / base, strict=True),
    )


def _script(name, needs_data=False):
    def part(args):
        print(run(sys.executable, HERE / f"{name}.py", *["--data", args.data] * needs_data))

    return part


PARTS = {
    "solver": _script("solver"),
    "tdc": _script("tdc_speed", needs_data=True),
    "tests": _script("significance_speed"),
    "reading": _script("reading"),
    **{part.__name__: part for part in (fit, interfaces, scaling, commands)},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, required=True, help="as for accuracy.py")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in args.parts or PARTS:
        PARTS[name](args)
