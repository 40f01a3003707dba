"""Builds each path, drives a rule along it, and selects among models."""
