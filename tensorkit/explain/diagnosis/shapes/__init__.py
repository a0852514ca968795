"""Shapes that raise no error, and mean something other than was intended."""
