"""The intra distance, TDC and tests of significance."""
