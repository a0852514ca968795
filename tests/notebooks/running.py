"""Reading and running lessons, for the tests."""

import nbformat

from tensorkit.course.refresh import execute


def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def shown(cell):
    """What the cell shows: text, pictures and errors, without execution counts."""
    return [output.get("data") or output.get("text") or output.evalue for output in cell.outputs]


def outputs(notebook):
    return {cell.id: shown(cell) for cell in code_cells(notebook)}


def run(notebook, folder, library="tensorkit"):
    """Run the notebook with `torch` standing for this library."""
    if library == "torch":
        [cell] = [cell for cell in code_cells(notebook) if "import tensorkit as torch" in cell.source]
        cell.source = cell.source.replace("import tensorkit as torch", "import torch")
    execute(notebook, folder)
    return notebook
