"""tensorkit."""
