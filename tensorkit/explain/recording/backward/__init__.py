"""What is noted and tried at a backward pass."""
