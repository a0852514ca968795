"""Following each axis through the operations. A rule reads what an operation does, and never guesses from a size."""
