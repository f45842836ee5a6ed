"""P-values: nulls, tests, lead and lag, and the table of pairs."""
