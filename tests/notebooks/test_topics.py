"""The instructor's table of topics says only what is really in the notebooks."""

import functools
import re
from pathlib import Path

import pytest
from notebooks.running import read

from tensorkit.course.lesson_files import lesson_paths

PAGE = Path(__file__).parents[2] / "docs" / "topics.md"
TEXT = PAGE.read_text(encoding="utf-8")
LINKS = dict(re.findall(r"^\[(\d+)\]: (\S+)$", TEXT, re.MULTILINE))


def rows(text):
    lines = [line for line in text.splitlines() if line.startswith("|") and not line.startswith("|-")]
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    return [row for row in cells if row[-1] != "Where"]


@functools.cache
def sections(number):
    """The prose and the code under each heading of a lesson."""
    source = "\n".join(cell.source for cell in read(PAGE.parent / LINKS[number]).cells)
    return {part.partition("\n")[0]: part for part in re.split(r"^## ", source, flags=re.MULTILINE)[1:]}


def places(where):
    return [re.fullmatch(r"\[(\d+)\] (.+)", place).groups() for place in where.split("<br>")]


def test_every_lesson_is_linked_and_has_a_topic():
    lessons = {str(int(path.name[:2])): path.name for path in lesson_paths() if re.match(r"(?!00)\d\d-", path.name)}
    assert {number: Path(link).name for number, link in LINKS.items()} == lessons
    assert {number for *_, where in rows(TEXT) for number, _ in places(where)} == set(lessons)


def test_every_section_that_it_names_exists():
    named = [place for *_, where in rows(TEXT) for place in places(where)]
    assert [(number, title) for number, title in named if title not in sections(number)] == []


@pytest.mark.parametrize("part", TEXT.split("\n### ")[1:], ids=lambda part: part.partition("\n")[0])
def test_every_call_is_in_the_sections_beside_it(part):
    missing = []
    for _, calls, where in rows(part):
        text = "\n".join(sections(number)[title] for number, title in places(where))
        for call in re.findall(r"`([^`]+)`", calls):
            if not re.search(rf"(?<!\w){re.escape(call)}(?:(?<==)|(?!\w))", text):
                missing.append((call, where))
    assert rows(part)
    assert missing == []
