"""Canvas's download: `NAME_[LATE_]USERID_FILEID_FILENAME`, with `-1` before the suffix of a name that is used again."""

import re
import statistics
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .hand_ins import HandIn
from .uploads import Sender, Upload, renamed, typed_on_the_site

# It only looks ahead, so that every place where a name could end is found, even where two overlap.
_AFTER_THE_NAME = re.compile(
    r"(?=(?:^|_)(?:(?P<late>LATE|late)_)?(?P<user>[0-9]{1,20}|(?<![^_])anon_[^\W_]{5})_"
    r"(?:(?P<number>[0-9]{1,20})_(?P<file>.+)|(?P<typed>text|link)\.html)$)",
    re.DOTALL,
)
_RESUBMISSION = re.compile(r"-([0-9]{1,3})(?=\.\w+$)")
_TYPED = {"text": "The online text", "link": "The link"}
SHORTEST_USUAL_ID = 3


class _Reading(NamedTuple):
    """One way to split a file's name. There are several if the learner's name, or their file's, holds `_12_`."""

    sender: Sender
    is_late: bool
    file_id: str  # Text or a link has none.
    file: str


def uploads(folder: HandIn) -> dict[str, Upload]:
    choices = {key: found for key, item in folder.contents.items() if (found := list(_readings(item.name)))}
    certain = [found[0] for found in choices.values() if len(found) == 1 and found[0].file_id]
    usual = [statistics.median(map(len, ids)) for ids in zip(*((r.sender.id, r.file_id) for r in certain), strict=True)]
    readings = {key: min(found, key=lambda reading: _doubt(reading, usual)) for key, found in choices.items()}
    if not _is_download(readings, folder):
        return {}
    return _in_attempts({key: _upload(reading, folder.contents[key]) for key, reading in readings.items()})


def _readings(name: str) -> Iterator[_Reading]:
    end_of_late = -1
    for match in _AFTER_THE_NAME.finditer(name):
        is_nameless = match.start() == 0 and not name.startswith(("_", "anon_", "LATE_"))
        if is_nameless or match.start("user") == end_of_late:
            continue  # Only an anonymous learner has no name, and LATE is no part of one.
        end_of_late = match.start("user")
        file = match["file"] or _TYPED[match["typed"]]
        yield _Reading(Sender(name[: match.start()], match["user"]), bool(match["late"]), match["number"] or "", file)


def _doubt(reading: _Reading, usual_lengths: list[float]) -> tuple[bool, float, bool]:
    """The true ids follow LATE, and are about as long as the classmates'."""
    ids = (reading.sender.id, reading.file_id)
    oddness = sum(abs(len(id) - usual) for id, usual in zip(ids, usual_lengths, strict=False) if id)
    return not reading.is_late, oddness, not all(map(_is_usual, filter(None, ids)))


def _is_download(readings: dict[str, _Reading], folder: HandIn) -> bool:
    """People also write names like `week_1_2_ann.ipynb` and `loss_100_256_best.png`, which must stay whole."""
    items = [folder.contents[key] for key in readings]
    is_most = 2 * len(items) > len(folder.contents)
    if not any(item.subjects or (is_most and not item.is_stray) for item in items):
        return False
    names, ids = zip(*(reading.sender for reading in readings.values()), strict=True)
    if len(set(names)) > 1 and len(set(ids)) > 1:
        return True
    # With only one learner to go by, each file must have a number of its own, and a long one.
    files = [reading for reading, item in zip(readings.values(), items, strict=True) if not item.is_folder]
    numbered = [file for file in files if file.file_id]
    are_apart = len({file.file_id for file in numbered}) >= len({_RESUBMISSION.sub("", file.file) for file in numbered})
    return are_apart and any(_is_usual(file.file_id or file.sender.id) for file in files)


def _is_usual(number: str) -> bool:
    return len(number) >= SHORTEST_USUAL_ID and not number.startswith("0")


def _upload(reading: _Reading, item: HandIn) -> Upload:
    work = renamed(item, reading.file) if reading.file_id else typed_on_the_site(reading.file)
    resubmission = _RESUBMISSION.search(reading.file)
    order = (int(reading.file_id or 0), int(resubmission[1]) if resubmission else 0)
    return Upload(reading.sender, work, order, is_late=reading.is_late)


def _in_attempts(uploads: dict[str, Upload]) -> dict[str, Upload]:
    """Canvas numbers files, not attempts. So an attempt is taken to end where a name or a lesson comes again."""
    attempts: dict[Sender, list[Upload]] = {}  # Each learner's latest so far.
    found = {}
    for key, upload in sorted(uploads.items(), key=lambda pair: pair[1].order):
        attempt = attempts.setdefault(upload.sender, [])
        if any(_repeats(upload.item, earlier.item) for earlier in attempt):
            attempt.clear()
        attempt.append(upload)
        found[key] = replace(upload, order=attempt[0].order)
    return found


def _repeats(later: HandIn | None, earlier: HandIn | None) -> bool:
    if not later or not earlier:
        return False
    if _RESUBMISSION.sub("", later.name) == earlier.name:
        return True
    return not (later.is_spare_copy or earlier.is_spare_copy) and bool(later.subjects & earlier.subjects)
