import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def real_data():
    """A folder of public data sets that cannot be redistributed; tests skip without it."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("COPULA_TRANSPORT_DATA", default))
    if not folder.is_dir():
        pytest.skip("no real data; set COPULA_TRANSPORT_DATA")
    return folder
