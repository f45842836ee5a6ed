"""Plots, the HTML page and result files. No computation."""
