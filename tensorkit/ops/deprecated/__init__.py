"""What PyTorch keeps only for old code."""
