"""`difference_test` on EEG: its findings, and its false positives under random relabellings.

    python benchmarks/differences.py DATA [DRAWS]

DATA holds subjects/*.npz. Subjects of `alcohol` are relabelled at random, DRAWS times (200), and
tested with 199 shuffles: once with their groups, and once as if every window were independent.
"""

import sys
import time

import numpy as np
import pandas as pd
from subjects import load

import copula_transport as ct


def main(folder, draws=200):
    for name in ("arithmetic", "alcohol", "eyes"):
        panel, start = load(folder, name), time.process_time()
        found = ct.difference_test(panel, n_jobs=1)
        print(f"{name}, in {time.process_time() - start:.1f} CPU seconds:\n{found.summary(3)}\n")
    panel, rng = load(folder, "alcohol"), np.random.default_rng(0)
    subjects, pvalues = pd.factorize(panel.groups)[0], []
    for draw in range(int(draws)):
        labels = rng.permutation(np.arange(20) % 2)[subjects]
        options = {"n_resamples": 199, "rng": draw, "n_jobs": 1}
        each = (subjects, np.arange(len(panel)))[: 1 + (draw < 20)]
        pvalues.append(
            [ct.difference_test(panel, labels, groups=g, **options).pvalue for g in each]
            + [np.nan] * (2 - len(each))
        )
    rejected = pd.DataFrame(pvalues, columns=["by subject", "by window"])
    print(rejected.le(0.05).sum().astype(str) + " of " + rejected.count().astype(str))


if __name__ == "__main__":
    main(*sys.argv[1:])
