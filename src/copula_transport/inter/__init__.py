"""Inter-dependence: the TDC of pairs of series, and the shapes of their copulas."""
