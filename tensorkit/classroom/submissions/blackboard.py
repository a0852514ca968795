"""Blackboard's download: `ASSIGNMENT_USER_attempt_TIME_FILENAME`, and a receipt `ASSIGNMENT_USER_attempt_TIME.txt`."""

import re

from ..archives import printable, shared_depth
from .hand_ins import HandIn
from .uploads import Sender, Upload, renamed

_NAME = re.compile(
    r"(?P<label>.+?)_attempt_(?P<day>\d{4}-\d\d-\d\d)-(?P<hour>\d\d-\d\d-\d\d)(?:(?i:\.txt)|_(?P<file>.+))", re.DOTALL
)
_NAME_LINE = re.compile(r"^\s*Name:(?P<name>.*?)(?:\((?P<user>[^()\n]*)\))?[^\S\n]*$", re.MULTILINE)


def uploads(folder: HandIn) -> dict[str, Upload]:
    matches = {key: match for key, item in folder.contents.items() if (match := _NAME.fullmatch(item.name))}
    receipts = {
        match["label"]: sender
        for key, match in sorted(matches.items())
        if not match["file"] and (sender := _named_in(folder.contents[key]))
    }
    users = _users({match["label"] for match in matches.values()}, receipts)
    names = {users[label]: sender.name for label, sender in receipts.items()}
    found = {}
    for key, match in matches.items():
        user, time = users[match["label"]], f"{match['day']} {match['hour'].replace('-', ':')}"
        work = renamed(folder.contents[key], match["file"]) if match["file"] else None
        found[key] = Upload(Sender(names.get(user, user), user), work, tuple(map(int, re.findall(r"\d+", time))), time)
    return found


def _named_in(receipt: HandIn) -> Sender | None:
    """A receipt begins `Name: FULL NAME (USER)`."""
    line = _NAME_LINE.search(receipt.opening.decode("utf-8-sig", errors="replace"))
    return Sender(line["name"].strip(), printable(line["user"] or "")) if line and line["name"].strip() else None


def _users(labels: set[str], receipts: dict[str, Sender]) -> dict[str, str]:
    """The USER of each ASSIGNMENT_USER. Both may hold underscores, so the label alone cannot tell where it splits."""
    users = {label: user for label, (_, user) in receipts.items() if label.endswith(f"_{user}")}
    assignments = {label.removesuffix(user) for label, user in users.items()}
    # With no receipt to go by, the assignment is what all the labels begin with, and at least their first word.
    shared = shared_depth([label.split("_") for label in labels]) if len(labels) > 1 else 0
    for label in labels - users.keys():
        if assignment := max(filter(label.startswith, assignments), key=len, default=""):
            users[label] = label.removeprefix(assignment)
        else:
            users[label] = label.split("_", max(shared, 1))[-1]
    return users
