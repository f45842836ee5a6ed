"""EEG: the states of one recording, told by how its electrodes move together.

    python examples/eeg.py [FILE]

FILE is one recording: EDF, BDF, or a table with a column of times and one per electrode.
Without it, the recording is simulated. The timeline is saved as eeg_regimes.png.
"""

import sys

import numpy as np
import pandas as pd
from scipy.signal import lfilter

import copula_transport as ct


def simulated(rate=128, seconds=120):
    """Every other 30 s the eyes are closed, and a 10 Hz rhythm joins the rear electrodes."""
    rng = np.random.default_rng(0)
    time = np.arange(rate * seconds) / rate
    rhythm_gain = {"Fp1": 0, "Fp2": 0, "C3": 0.3, "C4": 0.3, "P3": 1, "P4": 1, "O1": 2, "O2": 2}
    noise = rng.normal(size=(len(rhythm_gain), len(time))) + 0.5 * rng.normal(size=len(time))
    rhythm = np.sin(2 * np.pi * 10 * time + 0.1 * rng.normal(size=len(time)).cumsum())
    closed = time // 30 % 2
    signal = lfilter([1], [1, -0.7], noise) + np.outer([*rhythm_gain.values()], 2 * rhythm * closed)
    # The first electrode slowly loses contact. Ranks within a window barely notice.
    signal[0] *= np.linspace(1, 0.2, len(time))
    return pd.DataFrame(signal.T, pd.to_timedelta(time, unit="s"), list(rhythm_gain))


if len(sys.argv) > 1:
    recording = ct.read(sys.argv[1])
else:
    print("This recording is simulated: eyes closed from 30 to 60 s and from 90 to 120 s.")
    recording = simulated()

found = ct.regimes(recording, window="4s", step="2s", transform="none")
print(found)
ct.plot_regimes(found).figure.savefig("eeg_regimes.png", dpi=150)
print("Wrote eeg_regimes.png.")
