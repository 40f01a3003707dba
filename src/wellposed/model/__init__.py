"""The checked problem: an operator, data, a data term and priors; and its standard form."""
