"""The `tensorkit` command lives in `tensorkit.commands`."""

from ..commands import main

__all__ = ["main"]
