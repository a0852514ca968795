"""`python -m tensorkit.commands`, for when the `tensorkit` command is not on the PATH."""

from . import main

main()
