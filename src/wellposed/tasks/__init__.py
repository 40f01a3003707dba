"""One call for each field's problem. A task builds an operator, picks defaults and calls `solve`."""
