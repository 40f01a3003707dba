"""A fit: its answer, curves, summary and error bars."""
