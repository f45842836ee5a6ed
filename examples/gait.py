"""Gait: find activities across people, however each wore the sensor, and in one long recording.

    python examples/gait.py [FOLDER [COLUMN]]

FOLDER holds a table for each person, with a time in seconds and columns such as acc_x, acc_y and
acc_z. COLUMN names the known activity of each row, if there is one. Without a folder, recordings
are simulated and written to gait_study/. The figure is saved as gait_activities.png.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

import copula_transport as ct

# For each activity: steps a second, and the size of the bounce and of the sway.
ACTIVITIES = {"standing": (0, 0, 0), "walking": (1.8, 2, 1.5), "running": (2.8, 6, 2)}
COURSE = ["standing", "walking", "running", "walking", "standing"]


def simulate(folder, people=5, rate=50, seconds=20):
    """Everyone follows one course at their own pace, with the sensor turned their own way."""
    rng, doing = np.random.default_rng(0), np.repeat(COURSE, rate * seconds)
    pace, bounce, sway = np.array([ACTIVITIES[each] for each in doing]).T
    folder.mkdir(exist_ok=True)
    for person in range(1, people + 1):
        phase = 2 * np.pi * rng.normal(1, 0.04) * pace.cumsum() / rate
        upright = np.c_[
            sway * np.sin(phase / 2), sway * np.cos(phase), 9.8 + bounce * np.sin(phase)
        ]
        worn = Rotation.from_rotvec(rng.normal(size=3)).apply(upright)
        table = pd.DataFrame(
            worn + rng.normal(0, 0.3, worn.shape), columns=["acc_x", "acc_y", "acc_z"]
        )
        table.insert(0, "time", np.arange(len(doing)) / rate)
        table.assign(activity=doing).round(3).to_csv(folder / f"person{person}.csv", index=False)
    return folder, "activity"


if len(sys.argv) == 1:
    print("These recordings are simulated. Pass a folder to use your own.")
folder, column = [*(sys.argv[1:] or simulate(Path("gait_study"))), None][:2]

# The pattern takes each file's whole name as its subject.
recordings = ct.read(folder, groups=".+", label_column=column).orient()
windows = recordings.windows("4s")
print(windows)

model = ct.CopulaClustering(align=True).fit(windows)
print(f"\nClusters found: {model.n_clusters_}")
if windows.labels is not None:
    print("The known activities, which the clustering never saw")
    print(pd.crosstab(windows.labels.rename("activity"), model.members_["cluster"]))
    print(f"Adjusted Rand index: {model.agreement().loc['labels', 'ari']:.2f}")

first = recordings.take([0])
found = ct.regimes(first, amplitude=True)
print(f"\n{first.names[0]}: {found.summary()}")

figure, (top, bottom) = plt.subplots(2, figsize=(10, 5), sharex=True, layout="constrained")
elapsed = first.time(0).total_seconds() if first.time(0).dtype.kind == "m" else first.time(0)
top.plot(elapsed, first.values[0][0], lw=0.5, color="0.2")
top.set(title=first.names[0], ylabel=first.channels[0])
ct.plot_regimes(found, ax=bottom)
figure.savefig("gait_activities.png", dpi=150)
print("Wrote gait_activities.png.")
