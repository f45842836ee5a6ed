"""Gait: group motion recordings by activity, whatever each sensor's gain and offset.

    python examples/gait.py [FILE]

FILE is a collection of recordings: a .ts or .npz file, or a folder with a table for each.
Without it, the recordings are simulated.
"""

import sys

import numpy as np
import pandas as pd

import copula_transport as ct

# For each activity: strides per second, and how far the knee and the ankle lag the hip.
ACTIVITIES = {"walking": (0.9, 1.2, 2.6), "running": (1.4, 0.5, 1.2), "stairs": (0.7, 2.4, 0.3)}


def simulated(n_each=12, rate=50):
    """Joint angles, with each recording's own pace, length, gains and offsets."""
    rng = np.random.default_rng(0)
    recordings, activities = {}, {}
    for activity, (pace, *lags) in ACTIVITIES.items():
        for number in range(1, n_each + 1):
            time = np.arange(rng.integers(6 * rate, 10 * rate)) / rate
            phase = 2 * np.pi * (pace * rng.normal(1, 0.05) * time + rng.random())
            cycle = phase[:, None] - rng.normal([0, *lags], 0.1)
            angles = np.sin(cycle) + 0.3 * np.sin(2 * cycle) + rng.normal(0, 0.3, cycle.shape)
            readings = angles * rng.lognormal(size=3) + rng.normal(0, 5, 3)
            name = f"{activity}_{number}"
            recordings[name] = pd.DataFrame(readings, columns=["hip", "knee", "ankle"])
            activities[name] = activity
    return ct.as_panel(recordings), pd.Series(activities)


if len(sys.argv) > 1:
    recordings = ct.read(sys.argv[1])
    activities = recordings.labels
else:
    print("These recordings are simulated. Pass a file to use your own.")
    recordings, activities = simulated()
print(recordings)

model = ct.CopulaClustering(by="intra").fit(recordings)
print(f"\nClusters found: {model.n_clusters_}")
for cluster in model.explain().clusters:
    print(f"  cluster {cluster.cluster}, typified by {cluster.medoid}: {cluster.summary}")

if activities is not None:
    print("\nThe known activities, which the clustering never saw")
    print(pd.crosstab(activities.rename("activity"), model.members_["cluster"]))
    print(f"Adjusted Rand index: {model.agreement(activities).loc['labels', 'ari']:.2f}")
