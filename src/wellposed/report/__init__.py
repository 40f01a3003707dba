"""A fit as figures and as a page. It is loaded when one is asked for."""
