"""Comparing and sorting."""
