"""Tests of independence between two series, aimed at targets or with no hint."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from .._errors import InputError, LimitError, check_choice, check_count
from .._types import Array, Floats, Seed
from ..copulas._memory import strongest_persistence
from ..copulas._targets import DEFAULT_TARGETS
from ..data._convert import as_pair
from ..data._notes import Note
from ..data._ranks import rank_codes
from ..inter._ranked_pairs import RankedPairs
from ..prepare._factors import as_given
from ..prepare._recipe import Prepared
from ._aim import Aim
from ._evidence import evidence
from ._patterns import pattern_of
from ._rank_scores import N_RESPONSES, N_WAVES
from ._shifts import Shifts, crowding, scan
from ._shuffles import Shuffles, share_reaching
from ._tested_rows import tested_rows, unmatched_rows

NULLS = ("auto", "iid", "shift")
MAX_RESAMPLES = 100_000
MAX_PRODUCTS = 2e12
# Past this much work per resample, shifts are as fine as shuffles and far cheaper.
_MOST_AUTO_SHUFFLED = 20_000

Statistic = Callable[[Array, Array, Shuffles], Floats]


@dataclass(frozen=True)
class SignificanceResult:
    """The outcome of `tdc_test` or `independence_test`.

    Attributes
    ----------
    pvalue : float
        The share of resamples, the observed pair included, that reach ``statistic``.
    statistic : float
        The largest z-score over the targets, on the scale of its own terms; or the
        log Bayes factor with no hint.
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
    notes : tuple of Note
        What was done to the data.
    pattern : str or None
        With no hint, what was found: "together", "opposite", "shared volatility" or "other"; and
        "none" if the p-value is over 0.05.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> walks = np.random.default_rng(0).normal(size=(2, 300)).cumsum(axis=1)
    >>> result = ct.tdc_test(*walks)
    >>> result.transform, result.n_rows, result.pvalue > 0.05
    ('diff', 299, True)
    """

    pvalue: float
    statistic: float
    null: str
    transform: str
    n_resamples: int
    n_rows: int
    target: str | None = None
    notes: tuple[Note, ...] = ()
    pattern: str | None = None


def tdc_test(
    x: Any,
    y: Any,
    *,
    given: Any = None,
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
    given : series or collection of series, optional
        Factors to hold fixed, in level and in spread, however curved the exposure to each.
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
        Shuffles to draw; the least p-value is then ``1 / (1 + n_resamples)``. Shifts are all
        used, and a p-value finer than they can count comes from a normal tail.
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
    pair, series = tested_rows(
        as_pair(x, y), _transform_under(null, transform), as_given(given, x, y)
    )
    _, d, n = pair.x.shape
    width, seed = 2 * d * sum(len(left) for left, _ in aim.mixes), as_seed(rng)
    if _chosen_null(null, pair, width, n_resamples) == "shift":
        found = scan(aim, pair)
        result = _result(found.pvalue[0], found.statistic[0], "shift", series, n - 1, n)
        return replace(result, target=aim.names[found.target[0]])
    scores = aim(pair.x[0], pair.y[0], Shuffles(0, seed))[0]
    resampled = _shuffled(aim, *map(_sorted_rows, pair[:2]), n, Shuffles(n_resamples, seed))
    observed = scores.max() / crowding(aim, pair, int(scores.argmax())) ** 0.5
    result = _counted(observed, resampled, "iid", series, n)
    return replace(result, target=aim.names[aim.target(scores.argmax(), len(scores))])


def independence_test(
    x: Any,
    y: Any,
    *,
    given: Any = None,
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
    given, null, transform, n_resamples, rng
        As in `tdc_test`.

    Examples
    --------
    >>> import numpy as np, copula_transport as ct
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> ct.independence_test(x, x * noise).pvalue
    0.0005
    """
    pair, series = unmatched_rows(x, y, _transform_under(null, transform), as_given(given, x, y))
    x, y, n, seed = pair.x[0], pair.y[0], pair.x.shape[2], as_seed(rng)
    null = _chosen_null(null, pair, 2 * N_WAVES * N_RESPONSES * len(x) * len(y), n_resamples)
    if null == "shift":
        observed, *resampled = evidence(x, y, Shifts(n, n_resamples, seed))[:, 0]
    else:
        observed = evidence(x, y, Shuffles(0, seed))[0, 0]
        sides = map(_sorted_rows, pair[:2])
        resampled = [*_shuffled(evidence, *sides, n, Shuffles(n_resamples, seed))]
    result = _counted(observed, np.array(resampled), null, series, n)
    pattern = pattern_of(x, y) if result.pvalue <= 0.05 else "none"
    return replace(result, pattern=pattern)


def _transform_under(null: str, transform: str | None) -> str | None:
    explicit = check_choice("null", null, NULLS) != "auto"
    return "none" if explicit and transform == "auto" else transform


def _chosen_null(null: str, pair: RankedPairs, width: int, n_resamples: int) -> str:
    """Resolve ``null``, and refuse too much work for a statistic of ``width`` products a row."""
    x, y, n = pair.x[0], pair.y[0], pair.x.shape[2]
    check_count("n_resamples", n_resamples)
    if null == "auto":
        cheap = n * len(x) * len(y) <= _MOST_AUTO_SHUFFLED or n <= n_resamples
        null = "iid" if cheap and not strongest_persistence(np.vstack([x, y])) else "shift"
    # A Fourier transform costs about as much as a few hundred of a shuffle's products.
    products = width * n * (n_resamples if null == "iid" else 300)
    if n_resamples > MAX_RESAMPLES or products > MAX_PRODUCTS:
        raise LimitError(
            f"This test needs {n_resamples:,} resamples and about {products:.0e} products; the "
            f"limits are {MAX_RESAMPLES:,} and {MAX_PRODUCTS:.0e}. Use fewer resamples, channels "
            "or rows, or null='shift'."
        )
    return null


def _counted(
    observed: float, resampled: Floats, null: str, series: Prepared, n_rows: int
) -> SignificanceResult:
    pvalue = share_reaching(np.append(resampled, observed), observed)
    return _result(float(pvalue), observed, null, series, len(resampled), n_rows)


def _result(
    pvalue: float, statistic: float, null: str, series: Prepared, n_resamples: int, n_rows: int
) -> SignificanceResult:
    settings = null, series.recipe.transform, n_resamples, n_rows
    return SignificanceResult(float(pvalue), float(statistic), *settings, notes=series.panel.notes)


def _sorted_rows(codes: Array) -> bytes:
    """All that shuffles depend on: the same for every tie-free channel of one length."""
    return rank_codes(codes[0][:, np.lexsort(codes[0])].astype(float)).tobytes()


@lru_cache(maxsize=32)
def _shuffled(statistic: Statistic, x: bytes, y: bytes, n: int, null: Shuffles) -> Floats:
    x_codes, y_codes = (np.frombuffer(side, np.int32).reshape(-1, n) for side in (x, y))
    return statistic(x_codes, y_codes, null)[1:].max(axis=1)


def as_seed(rng: Seed) -> int:
    """A whole number that stands for ``rng``."""
    try:
        return int(np.random.default_rng(rng).integers(2**63))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"rng must be a whole number of at least 0, a NumPy Generator or None; got {rng!r}."
        ) from error
