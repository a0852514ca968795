"""One forward pass of a model: its modules and operations, the axes of its tensors, and why it failed."""
