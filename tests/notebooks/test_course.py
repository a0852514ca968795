"""The notebooks as one course: their links, their map and their exercises."""

import importlib
import itertools
import re
from pathlib import Path

import pytest
from notebooks.running import code_cells, read

from tensorkit.course import Exercise
from tensorkit.course.lesson_files import START_PAGE, lesson_paths

NOTEBOOKS = {path.name: read(path) for path in lesson_paths()}
REFERENCES = [name for name in NOTEBOOKS if not name[0].isdigit()]  # To look things up in: no number, no exercises.
LESSONS = [name for name in NOTEBOOKS if name not in REFERENCES and not name.startswith("00")]
TOUR = "00-tour.ipynb"
GLOSSARY = "glossary.ipynb"


def prose(name):
    return [cell.source for cell in NOTEBOOKS[name].cells if cell.cell_type == "markdown"]


def links(*texts):
    without_code = re.sub(r"```.*?```|`[^`]*`", "", "\n".join(texts), flags=re.DOTALL)
    return re.findall(r"\]\((?!https?:|#)([^)#]+)", without_code)


def code(name):
    return "\n".join(cell.source for cell in code_cells(NOTEBOOKS[name]))


def exercises_defined(name):
    if name in REFERENCES:
        return set()
    [module] = re.findall(r"from tensorkit\.course\.lessons import (\w+) as exercises", code(name))
    contents = vars(importlib.import_module(f"tensorkit.course.lessons.{module}"))
    return {key for key, value in contents.items() if isinstance(value, Exercise)}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_links_lead_to_other_notebooks(name):
    """A learner's folder holds nothing else."""
    assert links(*prose(name))
    assert set(links(*prose(name))) <= set(NOTEBOOKS) - {name}


@pytest.mark.parametrize(("name", "following"), list(itertools.pairwise([TOUR, *LESSONS])))
def test_it_ends_with_a_link_to_the_next(name, following):
    assert following in links(prose(name)[-1])


def test_the_map_has_each_lesson_with_its_own_title_and_time():
    rows = re.findall(r"^\| (\d+) \| \[(.+?)\]\((.+?)\) \| (\d+) \|", prose(START_PAGE)[0], re.MULTILINE)
    assert [name for _, _, name, _ in rows] == LESSONS
    for number, title, name, minutes in rows:
        assert int(name[:2]) == int(number)
        assert prose(name)[0].startswith(f"# {title}\n")
        assert f"about {minutes} minutes" in prose(name)[0]
    assert TOUR in links(prose(START_PAGE)[0])


@pytest.mark.parametrize("name", REFERENCES)
def test_the_start_page_links_to_each_reference(name):
    assert name in links(*prose(START_PAGE))


@pytest.mark.parametrize("name", [TOUR, *LESSONS])
def test_it_has_predictions_a_summary_and_a_bug_hunt(name):
    assert "guess=..." in code(name)
    assert {"Summary", "Bug hunt"} <= set(re.findall(r"^## (.+)$", "\n".join(prose(name)), re.MULTILINE))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_it_sets_every_exercise_of_its_module(name):
    assert set(re.findall(r"exercises\.(\w+)\.check\(", code(name))) == exercises_defined(name)


def test_there_are_at_least_fifty_exercises():
    assert sum(len(exercises_defined(name)) for name in NOTEBOOKS) >= 50


def glossary_entries():
    """Each term, with the letter that it stands under and the notebook that it links to."""
    for section in prose(GLOSSARY)[1:]:
        heading, *paragraphs = section.split("\n\n")
        for paragraph in paragraphs:
            entry = re.fullmatch(r"\*\*(.+?)\*\*: .+ \[Lesson (\d+)\]\((0?\2-.+)\)", paragraph)
            assert entry, paragraph
            yield entry[1].lower(), heading.removeprefix("## ").lower(), entry[3]


def test_the_glossary_is_alphabetical():
    terms = [(re.sub(r"[^a-z0-9 ]", "", term), letter) for term, letter, _ in glossary_entries()]
    assert len(terms) > 50
    assert terms == sorted(set(terms))
    assert [term for term, letter in terms if term[0] != letter] == []


def test_each_term_of_the_glossary_is_in_the_lesson_that_it_links_to():
    missing = []
    for term, _, name in glossary_entries():
        text = " ".join(prose(name)).replace("*", "").lower()
        word = term.partition(" (")[0]  # As in "kernel (of a convolution)".
        if not re.search(rf"(?<!\w){re.escape(word)}", text):
            missing.append((term, name))
    assert missing == []


def test_the_plan_for_a_term_has_every_lesson_once_and_after_those_that_it_builds_on():
    guide = (Path(__file__).parents[2] / "docs/teaching.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \d+ \|.+?\|(.*?\|.*?)\|", guide.split("### A term")[1].split("\n## ")[0], re.MULTILINE)
    order = [int(number) for row in rows for number in re.findall(r"\d+", row)]
    assert sorted(order) == list(range(1, len(order) + 1))
    for name in LESSONS:
        needed = {int(link[:2]) for link in links(prose(name)[0]) if link in LESSONS[: LESSONS.index(name)]}
        assert needed <= set(order[: order.index(int(name[:2]))]), name
