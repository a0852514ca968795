"""The `tensorkit` command. Each subcommand is a module here, with `add_arguments(parser)` and `run(options)`."""

from .frame import main

__all__ = ["main"]
