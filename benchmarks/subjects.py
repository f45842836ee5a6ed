"""States across subjects: `align=True` beside our other settings and pyriemann; k is given.

    python benchmarks/subjects.py DATA [METHOD ...]

DATA holds subjects/*.npz and labelled/*.npz, with X, y and group. EEG is filtered to 1-40 Hz for
every method. pyriemann gets shrunk covariances, re-centred on each subject's Riemannian mean, and
our own spectral step. In a thinned set each subject keeps half of the classes and that share of
the others; the figure is the mean of three draws. Times are CPU seconds on the whole sets.
"""

import sys
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score

import copula_transport as ct
from copula_transport.cluster._algorithms import Partitions

SETS = ["eyes", "arithmetic", "HAPT", "MyoEMG", "HAPTTransitions", "MSRAction3D"]
SETS += ["ShoulderExercises", "ArmGestures", "BearingCWRU"]
THINNED = [("HAPT", 0.25), ("HAPT", 0), ("MyoEMG", 0.25), ("MyoEMG", 0), ("arithmetic", 0.3)]


def load(folder, name):
    data = np.load(next(Path(folder).glob(f"*/{name}.npz")))
    rate = float(data["rate"]) if "rate" in data else None
    panel = ct.as_panel(data["X"], rate=rate, groups=data["group"], labels=data["y"])
    return panel.band(1, 40) if rate else panel


def thinned(panel, share, seed):
    rng, kept = np.random.default_rng(seed), []
    labels, groups = (pd.factorize(each, sort=True)[0] for each in (panel.labels, panel.groups))
    for group in range(groups.max() + 1):
        for place, label in enumerate(rng.permutation(labels.max() + 1)):
            own = rng.permutation(np.flatnonzero((groups == group) & (labels == label)))
            kept += list(own if 2 * place <= labels.max() else own[: round(share * len(own))])
    return panel.take(sorted(kept))


def ours(panel, k, **options):
    return ct.CopulaClustering(k, n_jobs=1, **options).fit(panel).labels_


def riemann(panel, k, estimator):
    from pyriemann.estimation import Covariances
    from pyriemann.tangentspace import TangentSpace

    whole = (x[:, ~np.isnan(x).any(axis=0)][None] for x in panel.values)
    matrices = np.concatenate([Covariances(estimator).transform(x) for x in whole])
    vectors = np.empty((len(panel), len(panel.channels) * (len(panel.channels) + 1) // 2))
    for group in panel.groups.unique():
        own = (panel.groups == group).to_numpy()
        vectors[own] = TangentSpace().fit_transform(matrices[own])
    return Partitions(squareform(pdist(vectors))).labels(k, "auto")[0]


METHODS = {
    "default": ours,
    "amplitude": partial(ours, amplitude=True),
    "align": partial(ours, align=True),
    "align-auto-k": lambda panel, k: ours(panel, "auto", align=True),
    "pyriemann-oas": partial(riemann, estimator="oas"),
    "pyriemann-lwf": partial(riemann, estimator="lwf"),
}


def score(method, panel):
    labels = pd.factorize(panel.labels)[0]
    return adjusted_rand_score(labels, METHODS[method](panel, int(labels.max()) + 1))


def further(panel):
    """With `align`: the automatic k, and every third subject assigned to a model of the others."""
    labels, groups = (pd.factorize(each, sort=True)[0] for each in (panel.labels, panel.groups))
    model, new = ct.CopulaClustering(align=True, n_jobs=1), groups % 3 == 0
    k = model.fit(panel).n_clusters_
    model.set_params(n_clusters=int(labels.max()) + 1).fit(panel.take(np.flatnonzero(~new)))
    assigned = model.predict(panel.take(np.flatnonzero(new)))
    return {"automatic k": k, "new subjects": adjusted_rand_score(labels[new], assigned)}


def main(folder, *methods):
    warnings.simplefilter("ignore")
    panels, table = {name: load(folder, name) for name in SETS}, {}
    for method in methods or METHODS:
        score(method, panels["HAPT"])  # Imports and compilation.
        start = time.process_time()
        table[method] = {name: score(method, panel) for name, panel in panels.items()}
        table[method]["mean"] = np.mean([*table[method].values()])
        table[method]["seconds"] = time.process_time() - start
        for name, share in THINNED:
            draws = [score(method, thinned(panels[name], share, seed)) for seed in range(3)]
            table[method][f"{name}, thinned to {share:.0%}"] = np.mean(draws)
    print(pd.DataFrame(table).round(2).to_string())
    if "align-auto-k" in table:
        print(pd.DataFrame({name: further(panels[name]) for name in SETS[:4]}).round(2))


if __name__ == "__main__":
    main(*sys.argv[1:])
