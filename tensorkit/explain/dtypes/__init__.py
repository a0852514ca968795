"""Which dtype a mixture of operands gives, in each release of PyTorch."""
