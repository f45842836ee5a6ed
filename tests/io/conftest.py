import pytest
from numpy.testing import assert_array_equal

import copula_transport as ct


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def read():
    """`ct.read`, which also checks that the schema it infers gives the same reading again."""

    def read(path, **options):
        panel = ct.read(path, **options)
        assert all(isinstance(note, ct.Note) for note in panel.notes)
        again = ct.read(path, schema=panel.schema)
        assert (again.names, again.channels) == (panel.names, panel.channels)
        for i, values in enumerate(panel.values):
            assert_array_equal(again.values[i], values)
            assert again.time(i).equals(panel.time(i))
        return panel

    return read


@pytest.fixture
def read_text(write, read):
    return lambda text, **options: read(write(text), **options)
