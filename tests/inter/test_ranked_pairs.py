"""Pairs are joined in blocks or in padded batches; both must equal a join by pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata

import copula_transport as ct
from copula_transport import _chunks
from copula_transport.inter import _ranked_pairs


@pytest.fixture
def levels(rng):
    """Two common calendars, then holes, late starts, early ends and gaps in one channel."""
    table = 500 + rng.integers(-3, 4, (24, 2, 60)).cumsum(axis=2).astype(float)
    table[7:14, :, ::6] = np.nan
    for series in table[14:18]:
        series[:, rng.random(60) < 0.1] = np.nan
    table[18, :, :20] = table[19, :, 35:] = table[20, :, :35] = table[21, :, :34] = np.nan
    table[[0, 8, 15, 22], 1, 40:43] = np.nan
    return table


def joined_ranks(x, y, kinds, whole_rows):
    frames = [pd.DataFrame(side.T).dropna(how="all") for side in (x, y)]
    both = pd.concat(frames, axis=1, join="inner")
    columns = [both.iloc[:, c] for c in range(4)]
    moves = [
        [one, one.diff(), None, one.diff().diff()][k] for one, k in zip(columns, kinds, strict=True)
    ]
    both = pd.concat(moves, axis=1).iloc[[0, 1, 1, 2][max(kinds)] :]
    return (both.dropna() if whole_rows else both).rank().to_numpy().T


@pytest.mark.parametrize("taken", [[0], [1], [0, 0, 1, 3]], ids=["none", "diff", "mixed"])
@pytest.mark.parametrize("whole_rows", [False, True])
def test_every_pair_is_handed_out_once_on_its_own_dates(
    levels, taken, whole_rows, monkeypatch, rng
):
    monkeypatch.setattr(_chunks, "_VALUES_AT_ONCE", 1000)
    kinds, found = rng.choice(taken, (24, 2)).astype(np.int8), []
    series, pairs = _ranked_pairs.align_table(levels, kinds), np.triu_indices(24)

    def record(batch):
        x, y, left, right = batch
        found.extend(np.vstack([x[i], y[j]]) for i, j in zip(left, right, strict=True))
        return np.arange(len(found) - len(left), len(found))

    def record_all(batches):
        if whole_rows:
            return _ranked_pairs.without_gaps(record, batches)
        return np.concatenate([*map(record, batches)])

    places = _ranked_pairs.map_pairs(record_all, series, series, *pairs)
    assert len(found) == 24 * 25 // 2
    for i, j, place in zip(*pairs, places, strict=True):
        expected = joined_ranks(levels[i], levels[j], [*kinds[i], *kinds[j]], whole_rows)
        codes, padding = np.hsplit(found[place], [expected.shape[1]])
        assert (padding == -1).all()
        ranks = pd.DataFrame(np.where(codes < 0, np.nan, codes)).rank(axis=1)
        np.testing.assert_array_equal(ranks, expected)


def test_a_table_of_mixed_calendars_equals_the_pair_functions(levels):
    table = ct.pair_table(levels, transform="diff").dropna(subset="pvalue")
    assert len(table) > 250
    for row in table.iloc[::5].itertuples():
        x, y = levels[row.x], levels[row.y]
        assert row.tdc == ct.tdc(x, y, transform="diff").value
        ranks = rankdata(joined_ranks(x, y, [1] * 4, True), axis=1)
        assert row.spearman == pytest.approx(np.diag(np.corrcoef(ranks), 2).mean())
        assert row.pvalue == pytest.approx(ct.tdc_test(x, y, null="shift", transform="diff").pvalue)


@pytest.mark.parametrize("targets", [ct.DEFAULT_TARGETS, ("comonotone", "v")])
def test_rolling_windows_of_mixed_calendars_equal_their_matrices(levels, targets):
    options = {"transform": "diff", "targets": targets}
    rolling = ct.rolling_tdc(levels, window=30, step=9, **options)
    pairs = np.triu_indices(len(levels), 1)
    for row, end in enumerate(rolling.value.index):
        matrix = ct.tdc_matrix(levels[..., end - 30 : end + 1], unusable="nan", **options)
        signed = 1 - 2 * matrix.distance.to_numpy()[pairs] ** 2
        np.testing.assert_array_equal(rolling.value.iloc[row], matrix.value.to_numpy()[pairs])
        np.testing.assert_array_equal(rolling.n_rows.iloc[row], matrix.n_rows.to_numpy()[pairs])
        long = rolling.n_rows.iloc[row].to_numpy() > 10  # The distance discounts the others.
        np.testing.assert_allclose(rolling.signed.iloc[row][long], signed[long], atol=1e-12)
