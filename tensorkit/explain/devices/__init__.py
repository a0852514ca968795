"""What lies on the host and what on a GPU, and what crossed between them."""
