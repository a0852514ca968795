"""`Module`, and the layers and losses that are built on it."""
