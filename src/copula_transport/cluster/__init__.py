"""Clusters: their number, stability, explanation and storage."""
