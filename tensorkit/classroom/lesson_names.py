"""Which lesson a notebook is, when a browser, a course site or the learner has renamed it."""

import re
from functools import cache
from typing import Any

from ..course.lesson_files import lesson_paths
from .archives import parse_notebook, text_of

# What browsers and file managers do to a name that is taken: "x (1)", "x(1)", "x-1", "x 2", "x - Copy", "Copy of x".
_DUPLICATE = r"(?:copy[ _]of[ _])*{stem}(?:[ _]?\(\d+\)|[-_ ]\d+|(?: -)? copy)*\.ipynb"
# The copies that tensorkit itself keeps beside a lesson.
_KEPT = re.compile(r"-(?:new|unsaved|before-restore|before-reset|before-revert)\b")


def lesson_duplicated_as(name: str) -> str | None:
    """The lesson's file name, if `name` is that with a number or "copy" added."""
    for lesson in lesson_paths():
        if re.fullmatch(_DUPLICATE.format(stem=re.escape(lesson.stem)), name, re.IGNORECASE):
            return lesson.name
    return None


def lesson_titled_as(name: str, notebook: dict[str, Any]) -> str | None:
    """The file name of the lesson with this notebook's title, unless `name` says that it is a kept copy."""
    return None if _KEPT.search(name) else _lessons_by_title().get(_title(notebook))


def download_order(name: str) -> list[int]:
    """A browser numbers its downloads, so the highest is the newest."""
    return [int(number) for number in re.findall(r"\d{1,9}", name)]


@cache
def _lessons_by_title() -> dict[str, str]:
    return {_title(parse_notebook(lesson.read_bytes())): lesson.name for lesson in lesson_paths()}


def _title(notebook: dict[str, Any]) -> str:
    texts = (text_of(cell.get("source")) for cell in notebook["cells"] if cell.get("cell_type") == "markdown")
    return next((text.partition("\n")[0].strip() for text in texts if text.startswith("# ")), "")
