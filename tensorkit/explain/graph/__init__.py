"""The graph behind a tensor, and its backward pass. Start with describing.py."""
