"""The `%%trace` magic and its widget, which draws the facts of `tensorkit.explain.tracing`."""
