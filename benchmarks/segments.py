"""Activities in long recordings: `regimes(amplitude=True)` beside the detectors of tsseg.

    python benchmarks/segments.py DATA [METHOD ...]

DATA holds segments/*.npz, each with X (channels, rows) and a label y for each row. The peers need
`pip install tsseg torch`. No method is told the number of states. Times are CPU seconds.
"""

import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score


def ours(X):
    import copula_transport as ct

    labels = ct.regimes([X], amplitude=True, n_jobs=1).labels
    return labels.reindex(range(X.shape[1]), fill_value=-1)


def peer(name, X, **options):
    from tsseg import algorithms

    standard = (X.T - X.mean(axis=1)) / X.std(axis=1)
    return getattr(algorithms, name)(**options).fit_predict(standard)


METHODS = {
    "ours": ours,
    **{
        f"{name.lower()}-{size}": partial(
            peer, f"{name}Detector", window_size=size, random_state=0, use_gpu=False
        )
        for name in ("E2USD", "Time2State")
        for size in (128, 256)
    },
    "clap": partial(peer, "ClapDetector"),
}


def main(folder, *methods):
    warnings.simplefilter("ignore")
    files, rows = sorted(Path(folder, "segments").glob("*.npz")), []
    for method in methods or METHODS:
        METHODS[method](np.load(files[-1])["X"].astype(float))  # Imports and compilation.
        for file in files:
            data, start = np.load(file), time.process_time()
            found = np.asarray(METHODS[method](data["X"].astype(float)))
            seconds, scored = time.process_time() - start, data["y"].astype(str) != "unlabelled"
            ari = adjusted_rand_score(data["y"][scored], found[scored])
            rows.append((method, file.stem.split("_")[0], ari, seconds))
            print(f"{method} {file.stem}: ARI {ari:.3f} in {seconds:.2f} s", flush=True)
    table = pd.DataFrame(rows, columns=["method", "family", "ari", "seconds"])
    means = table.pivot_table("ari", "method", "family")
    means["mean"], means["seconds"] = means.mean(axis=1), table.groupby("method")["seconds"].sum()
    print(means.round(2).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
