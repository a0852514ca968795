"""Printing where the encoding lacks some characters, as that of a pipe on Windows lacks ✓ and most names."""

import codecs
import io
import sys
from typing import Any


def escape_what_cannot_be_encoded() -> None:
    """Only what would have raised is changed, so a learner's script prints the bytes that it does under `python`."""
    if not isinstance(sys.stdout, io.TextIOWrapper) or sys.stdout.errors == "tensorkit":
        return
    as_before = codecs.lookup_error(sys.stdout.errors or "strict")

    def handle(error: Any) -> tuple[str | bytes, int]:
        try:
            return as_before(error)
        except UnicodeError:
            return codecs.backslashreplace_errors(error)

    codecs.register_error("tensorkit", handle)
    sys.stdout.reconfigure(errors="tensorkit")
