"""Trading time for memory."""
