"""The graph that joins each cell of a grid to its neighbours."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .._types import Array


class Lattice(NamedTuple):
    """Edge ``[k, v]``, or ``k * cells + v`` when flat, joins cell v to cell ``v + strides[k]``.

    Kernels index with unsigned integers. These need no check for wrapping round, which would
    stop vectorisation.
    """

    bins: int
    axes: int
    cells: int
    strides: Array
    is_edge: Array  # (axes, cells): False where the step would leave the grid
    links: Array  # (3, cells * 2 * axes): the end, edge and origin of each step from each cell


@lru_cache(maxsize=4)
def lattice(bins: int, axes: int) -> Lattice:
    """The graph of a grid with ``bins`` cells along each of ``axes`` axes."""
    cells = bins**axes
    cell, strides = np.arange(cells), bins ** np.arange(axes)[::-1, None]
    position = cell // strides % bins
    is_edge = position < bins - 1
    # A step over the border leads back to the cell itself, and so never joins a tree.
    ahead, behind = cell + strides * is_edge, cell - strides * (position > 0)
    rows = cells * np.arange(axes)[:, None]
    ends, edges = np.vstack([ahead, behind]), np.vstack([rows + cell, rows + behind])
    links = np.array([ends.T.ravel(), edges.T.ravel(), cell.repeat(2 * axes)], np.uint32)
    return Lattice(bins, axes, cells, strides.ravel().astype(np.uint64), is_edge, links)
