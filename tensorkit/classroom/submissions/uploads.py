"""What a course site's name for a file says about it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ..archives import is_clutter
from .hand_ins import NOT_WORK, HandIn


class Sender(NamedTuple):
    name: str
    id: str = ""  # The site's number or user name, which tells two learners of one name apart.


@dataclass(frozen=True)
class Upload:
    sender: Sender
    item: HandIn | None  # Under the name that the learner gave it. A receipt is none of theirs.
    order: tuple[int, ...] = ()  # A later upload has a greater one.
    time: str = ""
    is_late: bool = False


def renamed(item: HandIn, name: str) -> HandIn | None:
    return None if is_clutter(name) else replace(item, name=name)


def typed_on_the_site(what: str) -> HandIn:
    return HandIn(what, problem=NOT_WORK, is_stray=True)
