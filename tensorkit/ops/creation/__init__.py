"""New tensors: filled, counted, copied, or around an array's memory."""
