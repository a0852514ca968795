"""A graph as pages that each fit on a screen, and the backward pass through each in words."""
