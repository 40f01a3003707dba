"""A fit as figures and as a page. Only `subject` is loaded before one is asked for."""
