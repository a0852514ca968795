"""For a program that raised: the line that caused the error, as well as the line that raised it."""
