"""Training mode and evaluation mode."""
