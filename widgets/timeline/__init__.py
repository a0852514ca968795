"""MemoryTimeline: live bytes through the forward pass, the backward pass and the step."""
