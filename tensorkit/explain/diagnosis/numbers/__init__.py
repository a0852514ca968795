"""Numbers that grow too large, shrink too small or stop being numbers."""
