"""The Python machinery behind `core/op.py`. It knows nothing of tensors, and a reader of the core can skip it."""
