"""What is kept, shared or thrown away by accident."""
