"""The error that the `tensorkit` command shows as one plain line, with no traceback."""


class UserError(Exception):
    """What was asked cannot be done. The message names the cause, in words for a learner or an instructor."""
