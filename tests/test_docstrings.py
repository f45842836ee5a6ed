"""Every public name is documented, with an example that runs."""

import doctest
import inspect

import pytest

import copula_transport as ct

DOCUMENTED = [
    name for name in ct.__all__ if callable(getattr(ct, name)) and not name.endswith("Error")
]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    text = inspect.getdoc(getattr(ct, name))
    found = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
    )
    assert found.attempted
    assert not found.failed
