"""Subclasses and modes."""
