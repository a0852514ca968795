"""Writing over a learner's file, and keeping the one that was there."""

import itertools
import os
import uuid
from pathlib import Path


def replace(path: Path, content: bytes, *, keep_as: str | None) -> Path | None:
    """Write the file, having first renamed the one in its way if that is to be kept. A full disk changes nothing."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.new")
    try:
        draft.write_bytes(content)
        kept = path.rename(_free_name(path, keep_as)) if keep_as else None
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    return kept


def _free_name(path: Path, label: str) -> Path:
    labels = itertools.chain([label], (f"{label}-{number}" for number in itertools.count(2)))
    names = (path.with_stem(f"{path.stem}-{label}") for label in labels)
    return next(name for name in names if not os.path.lexists(name))
