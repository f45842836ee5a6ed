"""The public plots. Each draws on Matplotlib axes, and returns them."""

from ._cluster_plots import plot_centres, plot_dendrogram, plot_matrix
from ._copula_plots import plot_copula, plot_tdc, plot_transport

__all__ = [
    "plot_centres",
    "plot_copula",
    "plot_dendrogram",
    "plot_matrix",
    "plot_tdc",
    "plot_transport",
]
