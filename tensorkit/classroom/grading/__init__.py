"""Turning a notebook of exercises into an nbgrader assignment, and marking the answers."""
