"""Run notebooks and store their outputs: `python -m tensorkit.course.refresh [NOTEBOOK ...]`.

A NOTEBOOK is a path, or part of a lesson's name, such as 05 or broadcasting. With none, every lesson is refreshed.
A notebook in which a cell fails is left as it was.
"""

import argparse
import sys
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from .lesson_files import find_lesson, lesson_paths
from .save_hook import drop_widget_references


def execute(notebook: Any, folder: Path, **options: Any) -> None:
    """Run every cell in a new kernel, and keep only the outputs that read well without one. Options go to nbclient."""
    resources = {"metadata": {"path": str(folder)}}
    NotebookClient(
        notebook, kernel_name="python3", resources=resources, record_timing=False, coalesce_streams=True, **options
    ).execute()
    drop_widget_references(notebook)
    notebook.metadata.pop("widgets", None)
    notebook.metadata["language_info"] = {"name": "python"}  # The rest would change with every Python.
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if output.output_type == "error":  # A traceback is full of the paths of whoever ran it.
                output.traceback = [f"{output.ename}: {output.evalue}"]


def refresh(path: Path) -> None:
    notebook = nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
    execute(notebook, path.parent)
    draft = path.with_name(f".{path.name}.new")
    draft.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    draft.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tensorkit.course.refresh", description=__doc__)
    parser.add_argument("notebooks", metavar="NOTEBOOK", type=Path, nargs="*")
    for path in parser.parse_args().notebooks or lesson_paths():
        try:
            if not path.is_file() and path.suffix != ".ipynb":
                path = find_lesson(str(path))
            refresh(path)
        except (OSError, ValueError, nbformat.ValidationError, CellExecutionError) as error:
            sys.exit(f"{path} was left as it was: {error}")
        print(f"Refreshed {path}")


if __name__ == "__main__":
    main()
