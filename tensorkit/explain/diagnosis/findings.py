"""One fault: what happened, why it harms training, and what to do."""

import linecache
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from ..recording.places import NOWHERE, Place
from ..recording.run import Event, Failure
from .lessons import Lesson
from .phrases import capitalized, file_name, on, place_of

MOST_RELATED = 4

# Lines, each with what it does. None stands for one that this run does not have.
Places: TypeAlias = list[tuple[Place | Event | None, str]]


class Related(NamedTuple):
    file: str
    line: int
    why: str


@dataclass(frozen=True)
class Finding:
    kind: str
    file: str
    line: int  # The line to change, or the nearest to it.
    message: str
    fix: str
    related: tuple[Related, ...]
    lesson: Lesson
    update: int  # How many updates came before the first sign of it.


def beginning_at(update: int, found: Finding) -> Finding:
    """For a fault whose first sign is no recorded event."""
    return replace(found, update=update)


def finding(kind: str, message: str, fix: str, lesson: Lesson, places: Places, since: Event | None = None) -> Finding:
    """Of the `places`, the first that is known is the line to change. The others are related to it."""
    reasons: dict[Place, str] = {}
    for where, why in places:
        if place := place_of(where):
            reasons.setdefault(place, why)
    first, *others = reasons or [NOWHERE]
    if first != NOWHERE:
        message = message.replace(f" of {file_name(first)}", "")
    related = tuple(Related(*place, reasons[place]) for place in others[:MOST_RELATED])
    return Finding(kind, *first, capitalized(message), fix, related, lesson, since.updates if since else 0)


def caller_of(event: Event | None) -> Places:
    """If it happened in a function, the line that called that."""
    if not event or len(event.stack) < 2:
        return []
    called, caller = event.stack[:2]
    where = f"on line {called.line}" if called.file == caller.file else on(called)
    return [(caller, f"calls the code {where}")]


def raiser_of(failure: Failure) -> Places:
    return [(place, "raises the error") for place in failure.stack[:1]]


def source_of(file: str, line: int) -> str:
    return linecache.getline(file, line).strip()
