"""`compile`."""
