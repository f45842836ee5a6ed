from functools import partial

import numpy as np
import pytest

import copula_transport as ct

stacked = partial(ct.tdc, channels="stacked")


@pytest.fixture
def curves(rng):
    return rng.normal(size=(3, 1, 120)) + 0.3 * rng.normal(size=(3, 8, 120))


@pytest.mark.parametrize("decimals", [0, 9])
def test_a_curve_lies_on_a_target_with_itself_and_its_negative(curves, decimals):
    x = curves[0].round(decimals)
    assert (stacked(x, np.exp(x)).signed, stacked(x, -x).signed) == (1, -1)


def test_the_uniform_reference_takes_a_curves_own_tenors_for_dependence(curves):
    x, y, _ = curves
    product = stacked(x, y)
    assert product.value < 0.45
    assert abs(product.calibrated) < 0.1
    assert stacked(x, y, reference="uniform").value == pytest.approx(0.57, abs=0.05)
    assert stacked(x, x, reference="uniform").value == pytest.approx(0.79, abs=0.05)


def test_it_sees_dependence_between_unmatched_channels(rng):
    x = rng.normal(size=(2, 150))
    assert stacked(x, x[::-1]).calibrated > 0.2
    assert abs(ct.tdc(x, x[::-1]).calibrated) < 0.1


def test_the_order_of_rows_and_series_is_irrelevant(rng, curves):
    x, y, _ = curves.round(1)
    order = rng.permutation(120)
    assert stacked(x, y).value == stacked(y[:, order], x[:, order]).value


def test_rare_events_that_never_coincide_are_not_countermonotone():
    x, y = np.eye(100)[:4].reshape(2, 2, 100)
    assert ct.tdc(x, y, channels="stacked", transform="none").value < 0.5


def test_the_matrix_form_agrees(curves):
    curves[1, 2, 5] = np.nan
    matrix, pair = ct.tdc_matrix(curves[:2], channels="stacked"), stacked(curves[0], curves[1])
    assert matrix.value.loc[1, 0] == pair.value
    assert matrix.calibrated.loc[1, 0] == pair.calibrated
    assert matrix.n_rows.loc[1, 0] == 119


def test_one_channel_stays_on_the_grid(curves):
    x, y = curves[:2, 0]
    assert stacked(x, y).value == ct.tdc(x, y).value


def test_what_it_cannot_do_is_refused(rng, curves):
    x, y, _ = curves
    with pytest.raises(ct.InputError, match="only the targets"):
        stacked(x, y, targets="circle")
    with pytest.raises(ct.InputError, match="bootstrap"):
        stacked(x, y).confidence_interval()
    with pytest.raises(ct.LimitError, match="GB"):
        stacked(*rng.normal(size=(2, 2, 20_000)))
    x[0, :60] = y[1, 62:] = np.nan
    with pytest.raises(ct.InputError, match="share 2 rows, and"):
        stacked(x, y)
