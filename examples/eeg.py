r"""EEG: find the states that subjects share, and test where two conditions differ.

    python examples/eeg.py [FOLDER [SUBJECT CONDITION]]

FOLDER holds recordings: EDF, BrainVision, FIF, EEGLAB or tables. SUBJECT and CONDITION are patterns
in the files' names, such as 'S\d+' and 'R\d+'; a BIDS folder needs neither. Without a folder, a
study is simulated and written to eeg_study/. The figure is saved as eeg_states.png.
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.signal import lfilter

import copula_transport as ct

ALPHA_GAINS = {"Fp1": 0, "Fp2": 0, "C3": 0.3, "C4": 0.3, "O1": 1, "O2": 1}


def simulate(folder, subjects=8, rate=100, seconds=32):
    """With closed eyes a rhythm joins the rear electrodes. Every head mixes its own sources."""
    rng, time = np.random.default_rng(0), np.arange(rate * seconds) / rate
    folder.mkdir(exist_ok=True)
    for subject in range(1, subjects + 1):
        head = (np.eye(6) + rng.normal(0, 0.2, (6, 6))) * rng.lognormal(3, 0.4, (6, 1))
        for eyes, strength in {"open": 0.5, "closed": 2.5}.items():
            rhythm = np.sin(2 * np.pi * 10 * time + 0.1 * rng.normal(size=len(time)).cumsum())
            sources = lfilter([1], [1, -0.7], rng.normal(size=(6, len(time))))
            sources += strength * np.outer([*ALPHA_GAINS.values()], rhythm)
            table = pd.DataFrame((head @ sources).T, pd.Index(time, name="time"), [*ALPHA_GAINS])
            table.to_csv(folder / f"S{subject}_{eyes}.csv", float_format="%.2f")
    return folder, r"S\d+", "open|closed"


if len(sys.argv) == 1:
    print("This study is simulated. Pass a folder to use your own.")
folder, subject, condition = [*(sys.argv[1:] or simulate(Path("eeg_study"))), None, None][:3]

windows = ct.read(folder, groups=subject, labels=condition).band(1, 40).windows("4s").reject()
print(windows)

# The clustering never sees the conditions, only their number.
model = ct.CopulaClustering(windows.labels.nunique(), align=True).fit(windows)
print(f"\nAdjusted Rand index with the conditions: {model.agreement().loc['labels', 'ari']:.2f}\n")

difference = ct.difference_test(windows, views=["pairs", "lags"], bands=["theta", "alpha", "beta"])
print(difference.summary(5))

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
origins = windows.origins
starts = origins["start"].dt.total_seconds()
left.scatter(starts, origins["source"], c=model.labels_, cmap="Dark2", vmax=7, marker="s", s=70)
left.set(title="The cluster of each window", xlabel="seconds")
left.invert_yaxis()
clearest = difference.table.head(8).set_index("name")[::-1]
for name in difference.conditions:
    right.plot(clearest[f"in {name}"], clearest.index, "o", label=name)
right.set(title=f"The clearest differences (p = {difference.pvalue:.2g})", xlabel="correlation")
right.legend()
figure.savefig("eeg_states.png", dpi=150)
print("Wrote eeg_states.png.")
