"""Ranks, the grid, views, targets and parametric families."""
