"""StrideExplorer, which draws the facts of `tensorkit.explain.strides`."""
