"""Tests of independence between two series, aimed at targets or with no hint."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from .._errors import InputError, LimitError, check_choice, check_count
from .._types import Array, Floats, Seed
from ..copulas._ranks import rank_codes
from ..copulas._targets import DEFAULT_TARGETS
from ._memory import is_memoryless
from ._nulls import Null, Shifts, Shuffles, share_reaching
from ._rank_scores import N_RESPONSES, N_WAVES
from ._statistics import Aim, evidence
from ._test_rows import Rows, matched_rows, unmatched_rows

NULLS = ("auto", "iid", "shift")
MAX_RESAMPLES = 100_000
MAX_PRODUCTS = 2e12
# Past this much work per resample, shifts are as fine as shuffles and far cheaper.
_MOST_AUTO_SHUFFLED = 20_000

Statistic = Callable[[Array, Array, Null], Floats]


@dataclass(frozen=True)
class SignificanceResult:
    """The outcome of `tdc_test` or `independence_test`.

    Attributes
    ----------
    pvalue : float
        The share of resamples, the observed pair included, that reach ``statistic``.
    statistic : float
        The largest z-score over the targets, or the log Bayes factor with no hint.
    null : {"iid", "shift"}
        The resampling that was used.
    transform : {"none", "diff", "log"}
        The changes that were taken before testing.
    n_resamples : int
        Resamples used. A series has fewer distinct shifts than it has rows.
    n_rows : int
        Rows tested.
    target : str or None
        The target with the largest z-score; None with no hint.
    """

    pvalue: float
    statistic: float
    null: str
    transform: str
    n_resamples: int
    n_rows: int
    target: str | None = None


def tdc_test(
    x: Any,
    y: Any,
    *,
    targets: Any = DEFAULT_TARGETS,
    bins: int | None = None,
    null: str = "auto",
    transform: str | None = "auto",
    n_resamples: int = 1999,
    rng: Seed = 0,
) -> SignificanceResult:
    """Test independence against dependence shaped like one of the targets.

    The statistic is not the TDC ratio. It is the component of the pair's copula along a blurred
    copy of a target, as a z-score under the null; with several targets, the largest.

    Parameters
    ----------
    x, y : array of shape (T,) or (d, T), or a pandas object with time in rows
        Joined on their times, with channels matched. Only complete rows are used.
    targets : target, or a sequence or mapping of targets
        Names, functions ``y = f(x)``, samples or copulas, as in `tdc`.
    bins : int, default 60
        The grid on which the targets are drawn. The data are not binned.
    null : {"auto", "iid", "shift"}
        ``"iid"`` shuffles rows, which is invalid if both series have memory. ``"shift"`` rotates
        y against x, which needs one of them to be stationary. ``"auto"`` takes changes of series
        that wander, then shuffles if neither shows memory, and otherwise shifts.
    transform : {"auto", "none", "diff", "log"}
        ``"auto"`` takes changes only under ``null="auto"``.
    n_resamples : int
        The least p-value is ``1 / (1 + n_resamples)``.
    rng : int, Generator or None
        The seed of the resamples. Shuffled nulls are cached by seed, length and ties.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> result = ct.tdc_test(x, x**2 + noise, targets=("v", "circle"))
    >>> result.pvalue, result.target, result.null
    (0.0005, 'v', 'iid')
    """
    aim = Aim.at(targets, bins)
    rows = matched_rows(x, y, _transform_under(null, transform))
    width = 2 * len(rows.x) * sum(len(left) for left, _ in aim.mixes)
    result, scores = _test(aim, width, rows, null, n_resamples, rng)
    return replace(result, target=aim.names[aim.target(scores.argmax(), len(scores))])


def independence_test(
    x: Any,
    y: Any,
    *,
    null: str = "auto",
    transform: str | None = "auto",
    n_resamples: int = 1999,
    rng: Seed = 0,
) -> SignificanceResult:
    """Test independence with no hint of the pattern.

    The statistic is a log Bayes factor: the mean likelihood ratio over smooth departures of the
    copula from independence, from monotone ones to about twelve oscillations.

    Parameters
    ----------
    x, y : array of shape (T,) or (d, T), or a pandas object with time in rows
        Their channels may differ: every channel of x is compared with every channel of y.
    null, transform, n_resamples, rng
        As in `tdc_test`.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> ct.independence_test(x, x * noise).pvalue
    0.0005
    """
    rows = unmatched_rows(x, y, _transform_under(null, transform))
    width = 2 * N_WAVES * N_RESPONSES * len(rows.x) * len(rows.y)
    return _test(evidence, width, rows, null, n_resamples, rng)[0]


def _transform_under(null: str, transform: str | None) -> str | None:
    explicit = check_choice("null", null, NULLS) != "auto"
    return "none" if explicit and transform == "auto" else transform


def _test(
    statistic: Statistic, width: int, rows: Rows, null: str, n_resamples: int, rng: Seed
) -> tuple[SignificanceResult, Floats]:
    """Run a statistic that costs ``width`` products a row; also return its observed candidates."""
    n_resamples, seed, n = check_count("n_resamples", n_resamples), _seed(rng), rows.x.shape[1]
    if null == "auto":
        cheap = n * len(rows.x) * len(rows.y) <= _MOST_AUTO_SHUFFLED or n <= n_resamples
        shuffle = rows.on_grid or (cheap and is_memoryless(rows.x) and is_memoryless(rows.y))
        null = "iid" if shuffle else "shift"
    # A Fourier transform costs about as much as a few hundred of a shuffle's products.
    _check_work(n_resamples, width * n * (n_resamples if null == "iid" else 300))
    if null == "iid":
        observed = statistic(rows.x, rows.y, Shuffles(0, seed))[0]
        sides = (_sorted_rows(rows.x), _sorted_rows(rows.y))
        resampled = _shuffled(statistic, *sides, n, Shuffles(n_resamples, seed))
    else:
        values = statistic(rows.x, rows.y, Shifts(n, n_resamples, seed))
        observed, resampled = values[0], values[1:].max(axis=1)
    best = float(observed.max())
    pvalue = float(share_reaching(np.append(resampled, best), best))
    return SignificanceResult(pvalue, best, null, rows.transform, len(resampled), n), observed


def _sorted_rows(codes: Array) -> bytes:
    """All that shuffles depend on: the same for every tie-free channel of one length."""
    return rank_codes(codes[:, np.lexsort(codes)].astype(float)).tobytes()


@lru_cache(maxsize=32)
def _shuffled(statistic: Statistic, x: bytes, y: bytes, n: int, null: Shuffles) -> Floats:
    x_codes, y_codes = (np.frombuffer(side, np.int32).reshape(-1, n) for side in (x, y))
    return statistic(x_codes, y_codes, null)[1:].max(axis=1)


def _seed(rng: Seed) -> int:
    try:
        return int(np.random.default_rng(rng).integers(2**63))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"rng must be a whole number of at least 0, a NumPy Generator or None; got {rng!r}."
        ) from error


def _check_work(n_resamples: int, products: float) -> None:
    if n_resamples > MAX_RESAMPLES or products > MAX_PRODUCTS:
        raise LimitError(
            f"This test needs {n_resamples:,} resamples and about {products:.0e} products; the "
            f"limits are {MAX_RESAMPLES:,} and {MAX_PRODUCTS:.0e}. Use fewer resamples, channels "
            "or rows, or null='shift'."
        )
