import json
from pathlib import Path

import pytest
from filelock import FileLock

from copula_transport import InputError
from copula_transport.report._folder import STATE, checkpoint_folder, output_folder


def write(out, files, **options):
    with output_folder(out, **options) as folder:
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text)


def contents(out):
    files = [path for path in out.rglob("*") if path.is_file() and STATE not in path.parts]
    return {path.relative_to(out).as_posix(): path.read_text() for path in files}


def test_a_foreign_folder_or_file_is_refused_untouched(tmp_path):
    (tmp_path / "run.json").write_text("{}")
    for out in (tmp_path, tmp_path / "run.json"):
        with pytest.raises(InputError, match="new or empty folder"):
            write(out, {"run.json": "ours"})
    assert [path.name for path in tmp_path.iterdir()] == ["run.json"]
    assert contents(tmp_path) == {"run.json": "{}"}


def test_a_rerun_replaces_our_files_and_keeps_the_users(tmp_path):
    write(tmp_path, {"a": "1", "stale": "1", "plots/stale": "1", "empty/stale": "1"})
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "plots" / "notes").write_text("mine")
    write(tmp_path, {"a": "2", "b": "2"})
    assert contents(tmp_path) == {"a": "2", "b": "2", "notes": "mine", "plots/notes": "mine"}
    assert not (tmp_path / "empty").exists()


def test_a_users_file_in_the_way_is_set_aside(tmp_path):
    write(tmp_path, {"a": "1"})
    (tmp_path / "b.csv").write_text("mine")
    with pytest.warns(UserWarning, match="b.kept-1.csv"):
        write(tmp_path, {"b.csv": "2"})
    assert contents(tmp_path) == {"b.csv": "2", "b.kept-1.csv": "mine"}


def test_a_run_does_not_replace_what_it_reads(tmp_path):
    write(tmp_path, {"model": "1"})
    for path in (tmp_path, tmp_path / "model"):
        with pytest.raises(InputError, match="which this run reads"):
            write(tmp_path, {"a": "2"}, inputs=[path])
    write(tmp_path, {"a": "2"}, inputs=[tmp_path / "users.csv"])


def test_a_failure_changes_nothing(tmp_path):
    write(tmp_path / "old", {"a": "1"})
    for out in (tmp_path / "old", tmp_path / "new" / "deep"):
        with pytest.raises(KeyboardInterrupt), output_folder(out) as folder:
            (folder / "a").write_text("half")
            raise KeyboardInterrupt
    assert contents(tmp_path) == {"old/a": "1"}
    assert not (tmp_path / "new").exists()


def test_checkpoints_outlive_a_failure_but_not_a_success(tmp_path):
    with pytest.raises(OSError, match="full"), output_folder(tmp_path):
        checkpoint_folder(tmp_path).mkdir()
        raise OSError("full")
    assert checkpoint_folder(tmp_path).exists()
    write(tmp_path, {"a": "1"})
    assert not checkpoint_folder(tmp_path).exists()


def test_a_move_that_was_cut_short_is_completed_by_the_next_run(tmp_path, monkeypatch):
    write(tmp_path, {"a": "1", "c": "1"})
    replace = Path.replace

    def stop_at_c(path, target):
        if path.name == "c":
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", stop_at_c)
        write(tmp_path, {"a": "2", "b": "2", "c": "2"})
    with output_folder(tmp_path):
        assert contents(tmp_path) == {"a": "2", "b": "2", "c": "2"}


def test_two_runs_cannot_share_a_folder(tmp_path):
    with output_folder(tmp_path) as folder:
        (folder / "a").write_text("1")
        with pytest.raises(InputError, match="another run"):
            write(tmp_path, {"a": "2"})
    assert contents(tmp_path) == {"a": "1"}


@pytest.mark.parametrize(("version", "name"), [(1, "../mine"), (99, "a")])
def test_a_bad_list_of_files_deletes_nothing(tmp_path, version, name):
    out = tmp_path / "out"
    write(out, {"a": "1"})
    (tmp_path / "mine").write_text("mine")
    record = {"format_version": version, "files": [name]}
    (out / STATE / "files.json").write_text(json.dumps(record))
    with pytest.raises(InputError, match="damaged"):
        write(out, {"b": "2"})
    assert contents(tmp_path) == {"mine": "mine", "out/a": "1"}


def test_the_lock_is_released_before_its_folder_is_removed(tmp_path, monkeypatch):
    out, remove, free = tmp_path / "out", Path.unlink, []

    def unlink(path, **options):
        if path.name == "lock":
            monkeypatch.undo()
            with FileLock(path, timeout=0):
                free.append(True)
        remove(path, **options)

    monkeypatch.setattr(Path, "unlink", unlink)
    with pytest.raises(KeyError), output_folder(out):
        raise KeyError
    assert free and not out.exists()
