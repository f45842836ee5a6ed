"""Algorithms, the choice of k, stability, explanations and the estimator."""
