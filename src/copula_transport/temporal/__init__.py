"""Dependence over time: rolling values, change points, regimes and periods."""
