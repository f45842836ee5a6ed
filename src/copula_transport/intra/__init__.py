"""Intra-dependence: how the channels of one series move, and distances between series."""
