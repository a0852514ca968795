"""Notebooks and zips as learners would hand them in, with real verdicts but no kernel."""

import io
import json
import zipfile

from tensorkit.course.lesson_files import cleared, find_lesson
from tensorkit.course.lessons import views_and_copies

LESSON = "05-views-and-copies.ipynb"
RIGHT = {"inside": "return image[1:-1, 1:-1]"}
WRONG = {"inside": "return image[1:-1, 1:-1].clone()"}


def fresh(name=LESSON):
    return json.loads(cleared(find_lesson(name)))


def cell_of(notebook, exercise):
    return next(cell for cell in notebook["cells"] if f"exercises.{exercise}.check(" in "".join(cell["source"]))


def run_cell(cell):
    """Store the value of the cell's last line, as a kernel would."""
    *body, last = "".join(cell["source"]).splitlines()
    names = {"exercises": views_and_copies}
    exec("import tensorkit as torch\nprint = lambda *_: None\n" + "\n".join(body), names)
    data = {"text/plain": repr(eval(last, names))}
    cell["outputs"] = [{"output_type": "execute_result", "execution_count": 1, "metadata": {}, "data": data}]


def answered(answers):
    """Lesson 5, with these lines in place of the exercises' blanks."""
    notebook = fresh()
    for exercise, line in answers.items():
        cell = cell_of(notebook, exercise)
        cell["source"] = "".join(cell["source"]).replace("return ...", "...").replace("...", line)
        run_cell(cell)
    return notebook


def encoded(content):
    return content if isinstance(content, bytes) else json.dumps(content, ensure_ascii=False).encode()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for name, file in files.items():
            archive.writestr(name, encoded(file))
    return content.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(encoded(content))
    return folder


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
