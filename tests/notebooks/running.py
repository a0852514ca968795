"""Reading and running lessons, for the tests."""

import base64
import json
import re

import nbformat
from notebooks.warm_kernels import WarmKernelManager

from tensorkit.course.refresh import execute

RAISES = "raises-exception"
OURS = "tensorkit-only"
UNSTABLE = "nbval-ignore-output"  # Its picture shows digits that differ from one CPU or library to another.


def read(path):
    return nbformat.read(path, as_version=4)


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def tags(cell):
    return cell.metadata.get("tags", [])


def shown(cell):
    """What the cell shows: text, pictures and errors, without execution counts."""
    return [output.get("data") or output.get("text") or output.evalue for output in cell.outputs]


def comparable(cell):
    """What the cell shows, as text, less the two things that may change from run to run.

    A plot's pixels depend on the version of matplotlib, and `In[7]` on how many cells have been run.
    Of an unstable cell, only the errors count.
    """
    if UNSTABLE in tags(cell):
        return json.dumps(errors(cell))
    items = [
        {kind: data for kind, data in item.items() if kind != "image/png"} if isinstance(item, dict) else item
        for item in shown(cell)
    ]
    text = json.dumps(items, ensure_ascii=False, sort_keys=True)
    text = re.sub(r"svg\+xml;base64,([\w+/=]+)", lambda match: base64.b64decode(match[1]).decode(), text)
    return re.sub(r"In ?\[\d+\]", "In[n]", text)


def errors(cell):
    return [output.ename for output in cell.outputs if output.output_type == "error"]


def outputs(notebook):
    return {cell.id: comparable(cell) for cell in code_cells(notebook)}


def importing_pytorch(source):
    """The set-up cell as a learner changes it for PyTorch. The course and the pictures still come from tensorkit."""
    source = source.replace("import tensorkit as torch", "import torch")
    return re.sub(r"\b(from|import) tensorkit(?= import (?:nn|optim)\b|\.(?:nn|optim|utils)\b)", r"\1 torch", source)


def run(notebook, folder, library="tensorkit"):
    """Run the notebook with `torch` standing for this library. On PyTorch, a tensorkit-only cell may fail."""
    if library == "torch":
        [cell] = [cell for cell in code_cells(notebook) if "import tensorkit as torch" in cell.source]
        cell.source = importing_pytorch(cell.source)
        for cell in code_cells(notebook):
            if OURS in tags(cell) and RAISES not in tags(cell):
                cell.metadata.tags.append(RAISES)
        execute(notebook, folder, kernel_manager_class=WarmKernelManager)
    else:
        execute(notebook, folder)
    return notebook
