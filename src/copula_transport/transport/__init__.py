"""Masses to costs. Nothing here knows about time series."""
