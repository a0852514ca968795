"""Parameters that never learn."""
