"""MemoryView, which draws the facts of `tensorkit.explain.memory`."""
