"""Tables of any format to series: infer what each column is, then read it so."""
