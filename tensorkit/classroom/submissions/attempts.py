"""One learner's files, sorted into attempts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...explain.wording import listed
from ..archives import printable
from .hand_ins import NOT_WORK, HandIn
from .uploads import Sender, Upload

_TIME_OF_SAVE = re.compile(r"tensorkit-work-(\d{4}-\d\d-\d\d-\d{6})")  # In the name of a zip from the save button.


class File(NamedTuple):
    place: str  # How a note names it.
    item: HandIn


@dataclass(frozen=True)
class Attempt:
    files: list[File]
    time: str
    is_late: bool

    @property
    def notebooks(self) -> list[File]:
        return [file for file in self.files if file.item.checksum is not None]


@dataclass(frozen=True)
class Submission:
    """All that one learner handed in."""

    name: str  # No other learner's is the same.
    sender: Sender
    attempts: list[Attempt]  # The newest first.

    @property
    def files(self) -> list[File]:
        return [file for attempt in self.attempts for file in attempt.files]

    @property
    def notes(self) -> list[str]:
        """What could not be read, and what the site says."""
        notes = [note for attempt in self.attempts for note in _unread(attempt)]
        if self.attempts[0].is_late:
            notes.append("The site marks this hand-in as late.")
        return list(dict.fromkeys(notes))


def attempts_of(uploads: Sequence[Upload]) -> list[Attempt]:
    """The newest first. Within one attempt on a site, each save of the learner's folder is an attempt of its own."""
    attempts = []
    for order in sorted({upload.order for upload in uploads}, reverse=True):
        together = [upload for upload in uploads if upload.order == order]
        files = [file for upload in together for file in _files(upload)]
        saved = ["".join(_TIME_OF_SAVE.findall(file.place)[:1]) for file in files]
        latest = max(saved, default="")
        for time in sorted({latest, *filter(None, saved)}, reverse=True):
            of_this_save = [file for file, own in zip(files, saved, strict=True) if (own or latest) == time]
            attempts.append(Attempt(of_this_save, together[0].time, any(upload.is_late for upload in together)))
    return attempts


def _files(upload: Upload) -> Iterator[File]:
    for path, item in upload.item.walk() if upload.item else ():
        if item.problem or item.checksum is not None:
            yield File(printable(path or "The file") + (f" of {upload.time}" if upload.time else ""), item)


def _unread(attempt: Attempt) -> Iterator[str]:
    if not attempt.files:
        yield f"The attempt of {attempt.time} has no file." if attempt.time else "Handed in no file."
    yield from (f"{place} was not read: {item.problem}." for place, item in attempt.files if _is_damaged(item))
    others = list(dict.fromkeys(file.place for file in attempt.files if file.item.problem == NOT_WORK))
    # Beside the notebook that it was made from, a PDF is worth no word.
    if others and not any(file.item.subjects for file in attempt.notebooks):
        yield f"{listed(others, most=4)} {'were' if others[1:] else 'was'} not read: {NOT_WORK}."


def _is_damaged(item: HandIn) -> bool:
    return item.problem not in ("", NOT_WORK)
