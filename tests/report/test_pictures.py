from base64 import b64decode
from io import BytesIO

import numpy as np
import pytest
from matplotlib.colors import Normalize, TwoSlopeNorm
from PIL import Image

from copula_transport.report._drawing import colour_map
from copula_transport.report._frame import Frame, padded, ticks
from copula_transport.report._pictures import heat_map
from copula_transport.report._style import DIVERGING, NEARNESS


@pytest.mark.parametrize(
    ("stops", "scale", "norm"),
    [(NEARNESS, (0.5, 3), Normalize(0.5, 3)), (DIVERGING, (0, 1, 3), TwoSlopeNorm(1, 0, 3))],
)
def test_the_page_shades_cells_as_the_plots_do(stops, scale, norm):
    values = np.random.default_rng(0).uniform(0, 4, (20, 20))
    values[3, 5] = np.nan
    png = b64decode(heat_map(values, stops, scale)["src"].split(",")[1])
    pixels = np.asarray(Image.open(BytesIO(png)).convert("RGB"), float)
    expected = 255 * colour_map(stops)(norm(np.ma.masked_invalid(values)))[..., :3]
    assert np.abs(pixels - expected).max() < 3


def test_ticks_are_few_and_inside_and_say_their_value():
    rng = np.random.default_rng(0)
    for _ in range(300):
        low, high = span = padded(rng.normal(size=2) * 10.0 ** rng.integers(-6, 3))
        marks = ticks(span, 6)
        assert 2 <= len(marks) <= 7
        for value, label in marks.items():
            assert low <= value <= high
            assert float(label.replace("\N{MINUS SIGN}", "-")) == pytest.approx(value)
    assert list(ticks((1.4, 2.6), 7, least_step=1).values()) == ["2"]


def test_a_frame_puts_the_ends_of_its_spans_at_the_corners_of_its_axes():
    frame = Frame((300, 200), (50, 40), (2, 6), (-1, 1))
    corners = np.array([[2, -1], [6, 1], [4, 0]])
    assert frame.spots(corners).tolist() == [[50, 160], [300, 0], [175, 80]]
