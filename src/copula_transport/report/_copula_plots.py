"""Plots of copulas: one, the transport between two, and a pair among its targets."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .._errors import InputError, titled
from .._types import Floats
from ..data._names import channel_position
from ..inter._routes import Route
from ..inter._tdc import TDCResult, tdc
from ..transport._emd import emd, tidy_plan
from ..transport._points import as_mass
from ._drawing import axes_or_new, colour_map, density_scale, draw_copula, inset_copula
from ._style import DIVERGING, GREY, INK, RED, shortened

_MOST_ARROWS = 300


def plot_copula(
    copula: Any,
    *,
    channels: Sequence[Any] | None = None,
    colorbar: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draw a copula: red where ranks meet more often than by chance, and blue where less.

    Parameters
    ----------
    copula : Copula or array of mass
    channels : two names or positions, optional
        The channels to put across and upwards; the others are summed out. Needed past two.
    colorbar : bool
    ax : matplotlib.axes.Axes, optional
        By default, a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.plot_copula(ct.family_copula("clayton")).get_xlabel()
    'rank of channel 0'
    """
    mass, titles = _two_channels(copula, "copula", channels)
    ax = axes_or_new(ax, 4.8, 3.9)
    image = draw_copula(ax, mass, density_scale([mass]))
    _label_ranks(ax, titles)
    if colorbar:
        ax.figure.colorbar(image, ax=ax, label="density (1 is independence)")
    return ax


def plot_transport(
    a: Any,
    b: Any,
    *,
    channels: Sequence[Any] | None = None,
    ground: str = "cityblock",
    ax: Axes | None = None,
) -> Axes:
    """Draw the cheapest way to turn copula ``a`` into ``b``, and its cost.

    Red cells have mass to give, and blue cells lack it. Each arrow is a move, darker for
    more mass; of many, the 300 largest are drawn. Of equally cheap plans, it shows the one with
    the shortest moves.

    Parameters
    ----------
    a, b : Copula or array of mass
        On the same grid.
    channels, ax
        As in `plot_copula`.
    ground : {"cityblock", "euclidean", "sqeuclidean"}

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import copula_transport as ct
    >>> ct.plot_transport(ct.target_copula("comonotone"), ct.target_copula("cross")).get_title()
    'Transport cost 0.25'
    """
    (first, titles), (second, _) = _two_channels(a, "a", channels), _two_channels(b, "b", channels)
    cost = emd(first, second, ground=ground)
    plan = tidy_plan(first, second, ground)
    np.fill_diagonal(plan, 0)
    moves = np.argwhere(plan > 1e-12)
    largest = moves[np.argsort(plan[tuple(moves.T)], kind="stable")[-_MOST_ARROWS:]]
    ax = axes_or_new(ax, 5.4, 4.6)
    surplus = (first - second) * first.size
    reach = max(float(np.abs(surplus).max()), 1e-6)
    image = ax.imshow(surplus.T, colour_map(DIVERGING), vmin=-reach, vmax=reach, origin="lower")
    image.set(extent=(0, 1, 0, 1), interpolation="nearest")
    ax.figure.colorbar(image, ax=ax, label="density to give (+) or to receive (\N{MINUS SIGN})")
    if len(largest):
        cells = np.stack(np.unravel_index(largest.T, first.shape), axis=-1)
        start, end = (cells + 0.5) / first.shape
        moved = plan[tuple(largest.T)]
        shades = [(INK, 0.12 + 0.78 * share) for share in moved / moved.max()]
        arrows: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1}
        ax.quiver(*start.T, *(end - start).T, color=shades, width=0.004, headwidth=4.5, **arrows)
    shown = f"; the {len(largest)} largest moves" * (len(largest) < len(moves))
    ax.set_title(f"Transport cost {cost:.4g}{shown}", fontsize=11)
    _label_ranks(ax, titles)
    return ax


def plot_tdc(
    x: Any, y: Any = None, *, channel: Any = None, ax: Axes | None = None, **options: Any
) -> Axes:
    """Draw a pair's copula between independence and its targets, with the cost of each way.

    The TDC is the share of the red path that lies behind the pair, as the bar shows.

    Parameters
    ----------
    x, y : two series, or one `TDCResult`
    channel : optional
        The name of one matched channel. By default, copulas and costs are means over all.
    ax : matplotlib.axes.Axes, optional
    **options
        Those of `tdc`, when two series are given.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import copula_transport as ct
    >>> curve = ct.simulate_cds()["SIM_BANK_1"]
    >>> ct.plot_tdc(curve["1Y"], curve["10Y"], transform="log").figure.savefig("tdc.png")
    """
    if isinstance(x, TDCResult) != (y is None) or (y is None and options):
        raise InputError("Give two series and options of tdc(), or one result of tdc() alone.")
    routes = (x if y is None else tdc(x, y, **options)).routes(channel)
    height = max(len(routes.targets), len(routes.forget), 2)
    ax = axes_or_new(ax, 7.2, 1.3 + 1.35 * height if height < 7 else 10)
    reach, top = max(2.3, 0.45 * height), 0.6 * height
    ax.set(xlim=(-reach - 0.7, reach + 0.7), ylim=(-top - 0.65, top + 0.05), aspect="equal")
    ax.set_axis_off()
    inset_copula(ax, (-0.65, -0.65), 1.3, routes.mass, density_scale([routes.mass]))
    ax.text(0, 0.7, "the pair", ha="center", va="bottom", fontsize=10)
    _fan(ax, -reach, routes.forget)
    _fan(ax, reach, routes.targets)
    mean = f", mean of {routes.n_channels} channels" * (routes.n_channels > 1)
    _gauge(ax, reach, -top - 0.25, routes.value, mean)
    return ax


def _fan(ax: Axes, x: float, routes: Sequence[Route]) -> None:
    """A column of copulas, each joined to the pair."""
    side = np.sign(x)
    for place, (name, mass, cost, nearest) in enumerate(routes):
        y, shade = 1.2 * ((len(routes) - 1) / 2 - place), RED if nearest else GREY
        inset_copula(ax, (x - 0.45, y - 0.45), 0.9, mass, density_scale([mass]))
        words: dict[str, Any] = {"ha": "center", "fontsize": 9, "color": shade, "parse_math": False}
        ax.text(x, y + 0.47, shortened(name, 20), va="bottom", **words)
        near = np.array([0.7 * side, y / len(routes)])
        far = np.array([x - 0.5 * side, y])
        line = {"arrowstyle": "->", "color": shade, "lw": 2 if shade == RED else 0.8}
        tail, head = (near, far) if side > 0 else (far, near)
        ax.annotate("", (head[0], head[1]), (tail[0], tail[1]), arrowprops=line)
        blank = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
        middle = (near + far) / 2
        ax.text(middle[0], middle[1], f"{cost:.3f}", va="center", bbox=blank, **words)


def _gauge(ax: Axes, reach: float, y: float, value: float, remark: str) -> None:
    at = reach * (2 * value - 1)
    ax.plot([-reach, reach], [y, y], color=GREY, lw=1)
    ax.plot([-reach, at], [y, y], "o-", color=RED, lw=3, ms=8, markevery=[1])
    for x, text in ((-reach - 0.15, "0"), (reach + 0.15, "1")):
        ax.text(x, y, text, ha="center", va="center", color=GREY, fontsize=9)
    ax.text(0, y - 0.13, f"TDC {value:.3f}{remark}", ha="center", va="top", fontsize=11)


def _two_channels(
    copula: Any, what: str, channels: Sequence[Any] | None
) -> tuple[Floats, list[str]]:
    """The two-dimensional margin to draw, and the names of its axes."""
    mass = as_mass(copula, what)
    names = list(getattr(copula, "channels", ()) or range(mass.ndim))
    if mass.ndim < 2 or (channels is None and mass.ndim > 2):
        remedy = " Choose them with channels=." * (mass.ndim > 2)
        raise InputError(f"A plot shows two channels, and {what} has {mass.ndim}.{remedy}")
    wanted = [channels] if isinstance(channels, str | int) else channels
    axes = [0, 1] if wanted is None else [channel_position(channel, names) for channel in wanted]
    if len(axes) != 2 or axes[0] == axes[1]:
        raise InputError(f"channels must be two different channels; got {channels!r}.")
    margin = np.moveaxis(mass, axes, (0, 1)).sum(axis=tuple(range(2, mass.ndim)))
    return margin, [titled("channel", names[i]) for i in axes]


def _label_ranks(ax: Axes, titles: list[str]) -> None:
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    ax.grid(False)
    ax.set_xlabel(f"rank of {shortened(titles[0], 40)}", parse_math=False)
    ax.set_ylabel(f"rank of {shortened(titles[1], 40)}", parse_math=False)
