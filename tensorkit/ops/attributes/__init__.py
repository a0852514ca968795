"""Questions about a tensor, whose answers are plain Python objects."""
