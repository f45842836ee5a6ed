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
from functools import partial
from pathlib import Path

import numpy as np
import peers
from sklearn.metrics import adjusted_rand_score as ari
from timing import planted, race, table

import copula_transport as ct

HERE = Path(__file__).parent
COMMAND = str(Path(sys.executable).with_name("copula-transport"))
IMPORTS = "import numpy, pandas, scipy, sklearn, numba"


def run(*arguments):
    return subprocess.run(arguments, check=True, capture_output=True, text=True).stdout


def fit(args):
    """The default fit with k given, on the labelled sets; both sides use every core."""
    rows = []
    for path in sorted((args.data / "labelled").glob("*.npz")):
        X, k = np.load(path)["X"].astype(float), len(set(np.load(path)["y"]))
        others = {"MiniRocket, k-means": partial(peers.minirocket, peers.resampled(X, np.inf), k)}
        if path.stem.startswith("Articulary"):
            others["DTW matrix"] = partial(peers.dtw_matrix, X)
        for name, work in others.items():
            ours, theirs = race(partial(ct.CopulaClustering(k).fit, X), work, budget=10)
            rows.append([path.stem, name, ours, theirs, theirs / ours])
    table(["set", "peer", "ours (s)", "peer (s)", "ratio"], sorted(rows, key=lambda row: row[-1]))
    ours, theirs, ratios = np.array([row[2:] for row in rows if row[1] != "DTW matrix"]).T
    print(f"\nMean ratio {ratios.mean():.2f}; ratio of total times {theirs.sum() / ours.sum():.2f}")


def channels(args):
    """The default fit as the channels grow, and the size of a model of EEG."""
    rows = []
    for d in (6, 24, 64, 256):
        X, truth = planted(200, d, 300)
        model = ct.CopulaClustering(3)
        ours, theirs = race(partial(model.fit, X), partial(peers.minirocket, X, 3), budget=10)
        rows.append([d, ours, theirs, theirs / ours, ari(truth, model.labels_)])
    table(["channels", "ours (s)", "MiniRocket, k-means (s)", "ratio", "our ARI"], rows)
    with tempfile.TemporaryDirectory() as folder:
        path, windows = Path(folder, "model.npz"), ct.read(args.data / "eeg").windows("10s")
        ct.CopulaClustering(6).fit(windows).save(path)
        print(
            f"\nA model of {len(windows)} windows of EEG takes {path.stat().st_size / 1e6:.1f} MB"
        )


def scaling(args):
    rows = []
    for n in (150, 400):
        X = planted(n, 2, 1000)[0]
        exact = partial(ct.distance_matrix, X, views="pairs", bins=16, method="exact")
        one, two = race(*(partial(exact, n_jobs=jobs) for jobs in (1, 2)), budget=20)
        rows.append([f"Exact matrix, {n} series at 16 x 16: two threads, one", two, one, one / two])
    fits = (partial(ct.CopulaClustering(3).fit, planted(150, 3, T)[0]) for T in (1000, 10_000))
    short, long = race(*fits, budget=10)
    rows.append(["`fit`, 150 x 3 series: T = 1,000, T = 10,000", short, long, long / short])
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
    """Each command on the README's example, some on 452 stocks, and a process that only imports."""
    stocks = args.data / "sp500_prices.csv"
    with tempfile.TemporaryDirectory() as folder:
        curves, out = f"{folder}/curves.csv", ("--out", f"{folder}/out")
        lines = {
            "--help": ["--help"],
            "example": ["example", curves],
            "cluster --by inter": ["cluster", curves, "--by", "inter"],
            "cluster --by inter --out": ["cluster", curves, "--by", "inter", *out],
            "assign": ["assign", f"{folder}/out/model.npz", curves],
            "cluster --by intra --out": ["cluster", curves, "--by", "intra", *out],
            "pairs --out": ["pairs", curves, *out],
            "regimes --out": ["regimes", curves, "--series", "SIM_BANK_1", *out],
            "inspect": ["inspect", curves],
            "cluster --out, 452 stocks": ["cluster", stocks, *out],
            "pairs --out, 452 stocks": ["pairs", stocks, *out],
            "inspect, 452 stocks": ["inspect", stocks],
        }
        imports, rows = partial(run, sys.executable, "-c", IMPORTS), []
        for name, line in lines.items():
            base, taken = race(imports, partial(run, COMMAND, *line), budget=30)
            rows.append([name, taken, taken / base])
    table(["command", "seconds", f"times `{IMPORTS}`"], rows)


def _script(name, needs_data=False):
    def part(args):
        print(run(sys.executable, HERE / f"{name}.py", *["--data", args.data] * needs_data))

    return part


PARTS = {
    "solver": _script("solver"),
    "tdc": _script("tdc_speed", needs_data=True),
    "tests": _script("significance_speed"),
    "reading": _script("reading"),
    "interfaces": _script("interfaces"),
    **{part.__name__: part for part in (fit, channels, scaling, commands)},
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, required=True, help="as for accuracy.py")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in args.parts or PARTS:
        PARTS[name](args)
