"""Tiles, workers, progress and checkpoints. No mathematics."""
