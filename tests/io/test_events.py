"""Events, epochs and subjects, from MNE's objects and from files."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import copula_transport as ct

mne = pytest.importorskip("mne")
mne.set_log_level("error")
CHANNELS = {"Fz": "eeg", "Cz": "eeg", "Oz": "eeg", "eye": "eog", "heart": "ecg"}


def recording(rng, seconds=30, marks=((3, 4, "left"), (12, 4, "right"), (20, 4, "left"))):
    info = mne.create_info([*CHANNELS], 100, [*CHANNELS.values()])
    raw = mne.io.RawArray(rng.normal(0, 1e-5, (5, 100 * seconds)), info, first_samp=70)
    return raw.set_annotations(mne.Annotations(*zip(*marks, strict=True)))


def test_windows_respect_bad_spans_and_joins_as_mne_does(rng):
    first = recording(rng, 15, [(4.5, 1, "BAD_blink")]).crop(0, 14.49)
    raw = mne.concatenate_raws([first, recording(rng, 16, [(1, 0, "go")]).crop(0, 15.49)])
    wanted = mne.make_fixed_length_epochs(raw, 1, preload=True).get_data("eeg")
    windows = ct.as_panel(raw).windows("1s")
    assert len(windows) == 27
    assert_array_equal(windows.values, wanted)
    assert [*windows.left_out] == ["0@4s", "0@5s", "0@14s"]
    assert any("'eye', 'heart'" in note for note in windows.notes)


def test_a_filter_does_not_cross_a_join(rng):
    first, second = recording(rng), recording(rng).apply_function(lambda x: x + 1)
    alone = ct.as_panel(first).band(1, 30).values[0]
    joined = ct.as_panel(mne.concatenate_raws([first, second])).band(1, 30).values[0]
    assert_allclose(joined[:, :3000], alone)


def test_epochs_are_those_of_mne(rng):
    raw = recording(rng, marks=[(0.1, 0, "left"), (3, 0, "left"), (9.07, 0, "right")])
    wanted = mne.Epochs(raw, tmin=-0.2, tmax=0.79, baseline=None, preload=True)
    found = ct.as_panel(raw).epochs("-200ms", "0.8s")
    assert_array_equal(found.values, wanted.get_data("eeg"))
    assert found.labels.tolist() == ["left", "right"]
    assert found.times[0][0] == pd.Timedelta("-200ms")
    assert found.left_out == {"0@0.1s": "it runs past the recording"}
    assert len(ct.as_panel(raw).epochs(0, 1, events="r*")) == 1
    assert len(ct.as_panel(raw).select(start="5s").epochs(0, 1)) == 1
    with pytest.raises(ct.InputError, match="--epochs"):
        ct.as_panel(raw).epochs()


def test_several_subjects_epochs_are_one_panel(rng):
    each = {name: mne.Epochs(recording(rng), preload=True) for name in ("ann", "bob")}
    each["bob"].info["bads"] = ["Cz"]
    panel = ct.as_panel(each)
    assert (panel.channels, panel.rate) == (["Fz", "Oz"], 100)
    assert panel.groups.tolist() == ["ann"] * 3 + ["bob"] * 3
    assert panel.labels.tolist() == ["left", "right", "left"] * 2
    assert ct.as_panel([*each.values()]).groups.tolist() == [0, 0, 0, 1, 1, 1]
    with pytest.raises(ct.InputError, match="All the epochs were rejected"):
        ct.as_panel(mne.Epochs(recording(rng), reject={"eeg": 1e-9}))


@pytest.mark.parametrize("suffix", ["_raw.fif", ".edf", ".vhdr", ".set"])
def test_annotations_in_files_become_labels(rng, tmp_path, suffix):
    needs = {".edf": "edfio", ".vhdr": "pybv", ".set": "eeglabio"}
    pytest.importorskip(needs.get(suffix, "mne"))
    for name in ("S1", "S2"):
        raw, path = recording(rng), tmp_path / f"{name}{suffix}"
        raw = mne.io.RawArray(raw.get_data(), raw.info).set_annotations(
            mne.Annotations([3, 12], 4, ["left", "right"])
        )
        raw.save(path) if suffix.endswith("fif") else raw.export(path)
    panel = ct.read(tmp_path, epochs="spans", groups=r"S(\d)", window="2s")
    assert [label.split("/")[-1] for label in panel.labels] == (["left"] * 2 + ["right"] * 2) * 2
    assert panel.groups.tolist() == ["1"] * 4 + ["2"] * 4


def test_a_bids_folder_gives_subjects_events_and_channel_types(rng, tmp_path):
    for subject in ("sub-01", "sub-02"):
        (folder := tmp_path / subject / "eeg").mkdir(parents=True)
        stem = f"{folder}/{subject}_task-tap"
        recording(rng).save(f"{stem}_eeg.fif")
        events = {"onset": [1, 5], "duration": [2, "n/a"], "trial_type": ["tap", "rest"]}
        pd.DataFrame(events).to_csv(f"{stem}_events.tsv", sep="\t", index=False)
        channels = {"name": ["Fz", "Cz", "Oz"], "type": "EEG", "status": ["good", "bad", "good"]}
        pd.DataFrame(channels).to_csv(f"{stem}_channels.tsv", sep="\t", index=False)
    panel = ct.read(tmp_path, epochs=(0, 1))
    assert panel.channels == ["Fz", "Oz"]
    assert panel.labels.tolist() == ["tap", "rest"] * 2
    assert panel.groups.tolist() == ["sub-01", "sub-01", "sub-02", "sub-02"]
    people = tmp_path / "participants.tsv"
    people.write_text("participant_id\tage\tgroup\nsub-01\t30\tpatient\nsub-02\t40\tcontrol\n")
    panel = ct.read(tmp_path, labels=people, label_column="group")
    assert panel.labels.tolist() == ["patient", "control"]


@pytest.fixture
def sensor(rng):
    names = [f"{sensor}_{axis}" for sensor in ("acc", "gyro") for axis in "xyz"]
    table = pd.DataFrame(rng.normal(size=(1000, 6)), columns=names)
    table.insert(0, "time", np.arange(1000) / 50)
    return table


def test_a_sensor_file_in_seconds_is_one_recording(sensor, write):
    panel = ct.read(write(sensor.to_csv(index=False)), window="4s")
    assert (len(panel), len(panel.channels), panel.rate) == (5, 6, 50)
    assert_allclose(panel.values[1], sensor.iloc[200:400, 1:].T)
    untimed = write(sensor.drop(columns="time").to_csv(index=False))
    assert_allclose(ct.read(untimed, rate=50, window="4s").values, panel.values)


def test_labels_that_vary_over_time_label_the_windows(sensor):
    doing = np.repeat(["sit", "walk", "sit"], [380, 420, 200])
    wanted = ["sit", "sit", "walk", "walk", "sit"]
    panel = ct.read(sensor.assign(doing=doing), label_column="doing", window="4s")
    assert panel.labels.tolist() == wanted
    panel = ct.as_panel([sensor.to_numpy().T], labels=doing)
    assert panel.events[["start", "end"]].to_numpy().tolist() == [[0, 380], [380, 800], [800, 1000]]
    assert ct.as_panel(panel, rate=50).windows("4s").labels.tolist() == wanted


def test_groups_from_folders_a_column_or_a_file(sensor, write, tmp_path):
    for name in ("ann/a1", "ann/a2", "bob/b1"):
        write(sensor.assign(who=name[:3])[:50].to_csv(index=False), f"data/{name}.csv")
    side = write("file,subject\na1,ann\na2,ann\nb1,bob\n", "people.csv")
    for groups in ("folders", "who", side, "/(ann|bob)/", ["ann", "ann", "bob"]):
        assert ct.read(tmp_path / "data", groups=groups).groups.tolist() == ["ann", "ann", "bob"]
    assert ct.read(tmp_path / "data", groups="folders").labels is None
    with pytest.raises(ct.InputError, match="'b1' has no group"):
        ct.read(tmp_path / "data", groups=r"^a\d")
    with pytest.raises(ct.InputError, match="2 groups for 3 series"):
        ct.as_panel(np.ones((3, 2, 9)), groups=[1, 2])
