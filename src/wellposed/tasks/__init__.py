"""One call for each field's problem. It builds an operator, picks defaults and calls `solve`."""
