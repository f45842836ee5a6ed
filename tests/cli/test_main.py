import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tiled

import copula_transport as ct
from copula_transport.cli import _main
from copula_transport.cli._main import main

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr(_main, "commands", lambda: {"tiled": tiled})


@pytest.fixture
def start(tmp_path):
    """Start the stand-in command as a process of its own."""
    children = []

    def start(*options, **settings):
        command = [sys.executable, tiled.__file__, "tiled", "--out", "out", *options]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        children.append(subprocess.Popen(command, cwd=tmp_path, **pipes, **settings))
        return children[-1]

    yield start
    for child in children:
        child.kill()
        child.wait()


def test_help_imports_no_numerical_library():
    code = (
        "import sys; from copula_transport.cli._main import commands, main\n"
        "assert not any(main([*name, '--help']) for name in [[], *([c] for c in commands())])\n"
        "heavy = {'numpy', 'numba', 'pandas', 'scipy', 'sklearn', 'joblib', 'matplotlib'}\n"
        "assert not heavy & set(sys.modules), heavy & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_report_is_written_without_pyplot_or_pot(tmp_path):
    code = (
        "import sys; from copula_transport.cli._main import main\n"
        "assert not main(['example', 'curves.csv'])\n"
        "for command in ('cluster', 'pairs'):\n"
        "    assert not main([command, 'curves.csv', '--channels', '5Y', '--out', command])\n"
        "assert not {'matplotlib.pyplot', 'ot'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr


def test_version_and_usage(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"copula-transport {ct.__version__}\n"
    assert main([]) == main(["nonsense"]) == 2
    assert "example" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (ct.InputError("Bad row."), "Bad row."),
        (ct.SolverError("No optimum."), "No optimum."),
        (FileNotFoundError(2, "No such file", "a.csv"), "No such file: a.csv"),
        (MemoryError(), "Out of memory. Use fewer series, bins or --jobs."),
    ],
)
def test_failures_are_one_plain_line(error, message, stand_in, monkeypatch, capsys):
    def fail(args):
        raise error

    monkeypatch.setattr(tiled, "run", fail)
    assert main(["tiled"]) == 2
    assert capsys.readouterr() == ("", f"copula-transport: error: {message}\n")


def test_json_is_alone_on_standard_output(stand_in, capsys):
    assert main(["tiled", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == {"largest": tiled.expected().max()}


def test_refusals_come_before_any_work(stand_in, tmp_path, capsys):
    log = tmp_path / "log"
    (tmp_path / "thesis.tex").touch()
    assert main(["tiled", "--log", str(log), "--out", str(tmp_path)]) == 2
    assert "thesis.tex" in capsys.readouterr().err
    assert main(["tiled", "--log", str(log), "--jobs", "0"]) == 2
    assert not log.exists()


def test_a_closed_pipe_is_quiet(start):
    child = start("--quiet")
    child.stdout.close()
    assert child.stderr.read() == ""
    assert child.wait() != 2


@posix
@pytest.mark.parametrize("options", [("--pause", "0.3", "--jobs", "2"), ("--stuck",)])
def test_ctrl_c_is_prompt(options, start, tmp_path):
    child = start("--log", "log", *options)
    tiled.wait_until(lambda: tiled.calls(tmp_path / "log"))
    pressed = time.monotonic()
    child.send_signal(signal.SIGINT)
    _, errors = child.communicate(timeout=60)
    assert time.monotonic() - pressed < 5
    assert child.returncode == 130
    assert errors.count("again to resume") == 1
    assert "Traceback" not in errors


def test_a_killed_run_resumes_bit_for_bit(start, tmp_path):
    out, log = tmp_path / "out", tmp_path / "log"
    options = ("--log", "log", "--pause", "0.08", "--jobs", "2")
    child = start(*options)
    tiled.wait_until(lambda: len(list(out.rglob("[!.]*.npz"))) >= 10)
    child.kill()
    child.wait()
    assert not (out / "matrix.npy").exists()
    log.unlink()
    assert start(*options).wait() == 0
    assert 0 < len(tiled.calls(log)) <= 26
    np.testing.assert_array_equal(np.load(out / "matrix.npy"), tiled.expected())
    assert not list(out.rglob("*.npz"))


@posix
def test_a_full_disk_leaves_earlier_results(start, stand_in, tmp_path):
    import resource

    assert main(["tiled", "--out", str(tmp_path / "out")]) == 0
    child = start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    _, errors = child.communicate()
    assert child.returncode == 2
    assert "Traceback" not in errors
    np.testing.assert_array_equal(np.load(tmp_path / "out" / "matrix.npy"), tiled.expected())


def test_example(tmp_path, capsys):
    path = tmp_path / "new" / "curves.csv"
    assert main(["example", str(path)]) == main(["example", str(path)]) == 0
    assert "simulated" in capsys.readouterr().out
    table = pd.read_csv(path, dtype={"tenor": str}, float_precision="round_trip")
    assert list(table) == ["date", "name", "tenor", "spread"]
    panel = ct.simulate_cds()
    for name, rows in table.groupby("name"):
        curves = rows.pivot(index="date", columns="tenor", values="spread")
        np.testing.assert_array_equal(curves[panel.channels], panel[name])
    path.write_text("mine")
    assert main(["example", str(path)]) == 2
    assert path.read_text() == "mine"


def test_the_compile_notice_and_an_install_with_no_cache(tmp_path):
    package = tmp_path / "copula_transport"
    shutil.copytree(Path(ct.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "cli" / "_example.py").write_text(
        "from .._jit import kernel\n"
        "from ._options import add_run_options as add_arguments, job\n"
        "SUMMARY = 'probe'\n"
        "@kernel\ndef double(x): return 2 * x\n"
        "def run(args):\n"
        "    with job(args): print(double(2), double(0.5))\n"
    )
    environment = {k: v for k, v in os.environ.items() if not k.startswith("NUMBA_")}

    def errors(**extra):
        command = [sys.executable, "-m", "copula_transport", "example"]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment | extra, capture_output=True, text=True
        )
        assert done.stdout == "4 1.0\n", done.stderr
        return done.stderr

    assert errors().count("Compiling") == 1
    assert errors() == ""
    for pattern in ("*.nbi", "*.nbc"):  # as a full disk leaves them
        for path in (package / "cli" / "__pycache__").glob(pattern):
            path.write_bytes(b"")
        assert errors().count("Compiling") == 1
    if sys.platform == "linux":
        # Files in place of the cache folders stop root too, which permissions would not.
        blocked = package / "cli" / "__pycache__"
        shutil.rmtree(blocked)
        blocked.touch()
        assert "NUMBA_CACHE_DIR" in errors(HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
