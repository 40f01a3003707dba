"""Iterations that are not filters, because bounds or counts make them nonlinear."""
