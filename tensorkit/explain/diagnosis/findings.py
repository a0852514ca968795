"""One fault: what happened, why it harms training, and what to do."""

import linecache
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ..recording.places import NOWHERE, Place
from ..recording.run import Event

MOST_RELATED = 4

Where: TypeAlias = Place | Event | None
Places: TypeAlias = list[tuple[Where, str]]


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
    lesson: str  # The name of its notebook.
    update: int  # How many updates came before the first sign of it.


def finding(
    kind: str, message: str, fix: str, lesson: str, places: list[tuple[Where, str]], since: Event | None = None
) -> Finding:
    """Of the `places`, the first that is known is the line to change. The others are related, each with its reason."""
    known: dict[Place, str] = {}
    for where, why in places:
        place = where.place if isinstance(where, Event) else where
        if place and place != NOWHERE:
            known.setdefault(place, why)
    first, *others = known or [NOWHERE]
    related = tuple(Related(*place, known[place]) for place in others[:MOST_RELATED])
    return Finding(kind, *first, message, fix, related, lesson, since.updates if since else 0)


def on(where: Where) -> str:
    """Such as "on line 12"."""
    place = where.place if isinstance(where, Event) else where
    return f"on line {place.line}" if place and place != NOWHERE else "on a line that was not recorded"


def see_lesson(lesson: str) -> str:
    number, _, title = lesson.partition("-")
    title = title.replace("-", " ").replace("in place", "in-place")
    return f"See lesson {int(number)}, on {title}." if number.isdigit() else "See the error clinic."


def source_of(file: str, line: int) -> str:
    return linecache.getline(file, line).strip()
