"""Which tensors and arrays read the same memory."""
