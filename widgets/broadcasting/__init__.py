"""BroadcastView, which draws the facts of `tensorkit.explain.broadcasting`."""
