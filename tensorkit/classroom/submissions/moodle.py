"""Moodle's download: a folder `NAME_ID_assignsubmission_file[_]` for each learner, or that before each file's name."""

import re

from .hand_ins import HandIn
from .uploads import Sender, Upload, renamed, typed_on_the_site

_NAME = re.compile(r"(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_(?P<plugin>[a-z]+)_?(?P<file>.*)", re.DOTALL)


def uploads(folder: HandIn) -> dict[str, Upload]:
    """Moodle gives only the latest attempt, so these have no order."""
    found = {}
    for key, item in folder.contents.items():
        if match := _NAME.fullmatch(item.name):
            is_text = match["plugin"] == "onlinetext"
            work = typed_on_the_site("The online text") if is_text else renamed(item, match["file"])
            found[key] = Upload(Sender(match["name"], match["id"]), work)
    return found
