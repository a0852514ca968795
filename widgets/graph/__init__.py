"""GraphView, which draws the facts of `tensorkit.explain.graph`."""
