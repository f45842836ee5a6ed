"""Labelled series, and notes on them."""
