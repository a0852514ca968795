"""From the paths that an instructor names to one submission for each learner."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..archives import printable
from ..errors import UserError
from . import blackboard, canvas, moodle
from .attempts import Submission, attempts_of
from .folders import work_by_name
from .hand_ins import HandIn, Keep, read_hand_ins
from .uploads import Sender, Upload

SITES = (moodle, blackboard, canvas)  # Canvas is last, because the others' names may look like its own.


def read_submissions(paths: Sequence[Path], keep: Keep | None = None) -> list[Submission]:
    root = read_hand_ins(paths, keep)
    uploads = _take_uploads(root)
    for upload in uploads:
        for _, item in list(upload.item.walk()) if upload.item else ():
            if item.is_zip:
                _drop_strays(item)
    _drop_strays(root)
    if root.contents:
        uploads += [Upload(Sender(name), item) for name, items in work_by_name(root).items() for item in items]
    if not uploads:
        raise UserError(f"there is no notebook or zip file in {', '.join(map(str, paths))}.")

    work: dict[Sender, list[Upload]] = {}
    for upload in uploads:
        work.setdefault(Sender(*map(printable, upload.sender)), []).append(upload)
    namesakes = Counter(sender.name.casefold() for sender in work)
    submissions = [
        Submission(_name(sender, namesakes[sender.name.casefold()] > 1), sender, attempts_of(theirs))
        for sender, theirs in work.items()
    ]
    return sorted(submissions, key=lambda submission: _natural_order(submission.name))


def _take_uploads(folder: HandIn) -> list[Upload]:
    """Take out of the tree whatever a site has named. What lies inside it is that learner's, whatever it is called."""
    if folder.is_export or not folder.contents:
        return []
    uploads = []
    for site in SITES:
        for key, upload in site.uploads(folder).items():
            uploads.append(upload)
            del folder.contents[key]
    for inner in folder.contents.values():
        uploads += _take_uploads(inner)
    folder.holds_a_download = bool(uploads)
    return uploads


def _drop_strays(folder: HandIn) -> None:
    for key, item in list(folder.contents.items()):
        _drop_strays(item)
        is_empty = (item.is_folder or item.holds_a_download) and not (item.contents or item.problem)
        if item.is_stray or is_empty:
            del folder.contents[key]
    if folder.is_zip and not (folder.contents or folder.problem or folder.holds_a_download):
        folder.problem = "it holds no notebook"


def _name(sender: Sender, has_namesake: bool) -> str:
    if not sender.name:
        return sender.id
    return f"{sender.name} ({sender.id})" if has_namesake and sender.id else sender.name


def _natural_order(name: str) -> list[str]:
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())]
