"""The pictures of the course: an exercise's verdict, and the attention of lesson 27's GPT once it is trained."""

from pathlib import Path

import nbformat

LESSON = nbformat.read(Path(__file__).parents[2] / "notebooks/27-a-tiny-gpt.ipynb", as_version=4)
CELLS = {cell.id: cell.source for cell in LESSON.cells if cell.cell_type == "code"}
NAMES = list(CELLS)
TRAINING = NAMES[: NAMES.index("train") + 1]

SETUP = "\n".join(CELLS[name] for name in TRAINING)

EXERCISE = """from tensorkit.course.lessons import views_and_copies
views_and_copies.inside.check(lambda image: image[1:-1])"""

PICTURES = {"course/exercise": (EXERCISE, None), "course/gpt": (CELLS["attention-picture"], None)}
