"""Adding an assignment to an nbgrader course: write it, try it, and have nbgrader make the learners' version."""

import itertools
import math
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError

from ..errors import UserError
from .marking import KEYS
from .running_nbgrader import require_nbgrader, run_nbgrader
from .source import Source, make_source

FOLDERS = ("source", KEYS, "release")
STUB = "# Keep your answer in this cell."  # nbgrader's own would raise, and stop "Run All".
TRIAL_RUN_SECONDS = 120  # For each cell.
CONFIG = f"""\
c = get_config()

c.CourseDirectory.course_id = "tensorkit"
c.ClearSolutions.code_stub = {{"python": "{STUB}"}}
c.OverwriteCells.add_missing_cells = True  # Put back a check that a learner deleted.


def forget_copied_cells(notebook, resources):
    '''nbgrader empties the metadata of a cell that a learner duplicated, and would then stop at it.'''
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader") == {{}}:
            del cell.metadata["nbgrader"]
    return notebook, resources


c.Autograde.sanitize_preprocessors.insert(2, forget_copied_cells)  # After DeduplicateIds.
"""


@dataclass(frozen=True)
class Assignment:
    source: Source
    release: Path  # The notebook to hand out.
    older: Path | None  # Where the version that it replaced is kept.


def assign(path: Path, course: Path, name: str, points: float, included: Sequence[Path], replace: bool) -> Assignment:
    """Nothing in `course` changes unless the solutions earn full marks and nbgrader accepts the result."""
    _check_request(course, name, points, included, replace)
    file_name = notebook_name(name)
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch)
        try:
            source = make_source(path, name, points)
            source.write_keys(draft / KEYS / name)
            folder = draft / "source" / name
            folder.mkdir(parents=True)
            nbformat.write(source.notebook, folder / file_name)
            _include(included, folder, source, path)
            _trial_run(draft, folder.relative_to(draft) / file_name)
        except UserError as error:
            raise UserError(f"cannot assign {path.name}: {error}") from None
        older = _install(draft, course, name)
    return Assignment(source, course / "release" / name / file_name, older)


def notebook_name(assignment: str) -> str:
    """Not the lesson's own name, because a learner keeps both in one folder."""
    return f"{assignment}-assignment.ipynb"


def unused_folder(course: Path, name: str) -> Path:
    """A new place for something that is replaced."""
    return next(path for n in itertools.count(1) if not (path := course / "replaced" / f"{name}-{n}").exists())


def _check_request(course: Path, name: str, points: float, included: Sequence[Path], replace: bool) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,99}(?<![ .])", name):
        raise UserError(
            f"an assignment cannot be called {name!r}. Give --name letters, digits, hyphens or underscores."
        )
    if not (math.isfinite(points) and points > 0):
        raise UserError(f"--points must be more than 0, and not {points:g}.")
    if course.exists() and not course.is_dir():
        raise UserError(f"{course} is a file, and --course needs a folder.")
    if missing := [path for path in included if not path.exists()]:
        raise UserError(f"cannot include {missing[0]}: there is no such file.")
    if not replace and any((course / folder / name).exists() for folder in FOLDERS):
        raise UserError(f"{course} already has the assignment {name}. Choose another --name, or add --replace.")
    require_nbgrader("assign")


def _include(included: Sequence[Path], folder: Path, source: Source, notebook: Path) -> None:
    secret_files = [notebook, *(file for name, file in source.modules.files.items() if name in source.modules.secret)]
    for path in map(Path.resolve, included):
        if secret := next((file for file in secret_files if file.resolve().is_relative_to(path)), None):
            raise UserError(f"--include would hand out {secret.name}, which has solutions in it.")
        if (folder / path.name).exists():
            raise UserError(f"--include has two files called {path.name}.")
        if path.suffix == ".ipynb":
            raise UserError(f"nbgrader would grade {path.name} as part of the assignment. Hand it out on its own.")
        if path.is_dir():
            shutil.copytree(path, folder / path.name, ignore=shutil.ignore_patterns("__pycache__", ".*"))
        else:
            shutil.copyfile(path, folder / path.name)


def _trial_run(draft: Path, notebook: Path) -> None:
    """Run the source with only what the learner will have, in a copy, because a notebook may write files."""
    copy = shutil.copytree(draft, draft / "trial-run", ignore=shutil.ignore_patterns("trial-run")) / notebook
    run = nbformat.read(copy, as_version=4)
    resources = {"metadata": {"path": str(copy.parent)}}
    client = NotebookClient(run, resources=resources, allow_errors=True, timeout=TRIAL_RUN_SECONDS)
    try:
        client.execute(stderr=subprocess.DEVNULL)  # The kernel's own log. A cell's errors are in its outputs.
    except (DeadKernelError, TimeoutError) as error:
        raise UserError(f"the notebook did not run to its end. {str(error).splitlines()[0]}") from None
    for cell in run.cells:
        errors = [output for output in cell.get("outputs", ()) if output.output_type == "error"]
        if errors and "raises-exception" not in cell.metadata.get("tags", ()):
            raise UserError(_failure(cell, errors[0].ename, errors[0].evalue))


def _failure(cell: nbformat.NotebookNode, kind: str, message: str) -> str:
    role = cell.metadata.get("nbgrader", {})
    lacks_file = kind in ("FileNotFoundError", "ModuleNotFoundError") or "FileNotFoundError" in message
    advice = "Hand out the files that it needs with --include." if lacks_file else ""
    if role.get("grade"):
        return f"the solution fails its own {role['grade_id']}. {message} {advice}".strip()
    advice = advice or "If it is meant to, give it the tag raises-exception."
    start = cell.source.splitlines()[0]
    return f"without the solutions, the cell that begins `{start}` raises {kind}: {message}\n{advice}"


def _install(draft: Path, course: Path, name: str) -> Path | None:
    existing = [folder for folder in FOLDERS if (course / folder / name).exists()]
    older = unused_folder(course, name)
    for folder in existing:
        older.mkdir(parents=True, exist_ok=True)
        (course / folder / name).rename(older / folder)
    try:
        for folder in ("source", KEYS):
            shutil.copytree(draft / folder / name, course / folder / name)
        if not (course / "nbgrader_config.py").exists():
            (course / "nbgrader_config.py").write_text(CONFIG, encoding="utf-8")
        _generate_release(course, name)
    except BaseException:
        for folder in FOLDERS:
            shutil.rmtree(course / folder / name, ignore_errors=True)
            if folder in existing:
                (older / folder).rename(course / folder / name)
        if existing:
            older.rmdir()
        raise
    return older if existing else None


def _generate_release(course: Path, name: str) -> None:
    run_nbgrader(course, "the assignment", "generate_assignment", name, f"--ClearSolutions.code_stub={STUB}")
    if not (course / "release" / name).is_dir():
        raise UserError(
            f"nbgrader did not write {course / 'release' / name}. Does nbgrader_config.py move that folder?"
        )
