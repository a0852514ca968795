"""The error clinic: its phrases are PyTorch's own, and so are tensorkit's."""

import mmap
import re
from pathlib import Path

import numpy as np
import pytest
from explain.libraries import import_pytorch
from notebooks.running import code_cells, errors, read, shown

from tensorkit.course.lesson_files import find_lesson

CLINIC = read(find_lesson("error-clinic"))
CELLS = {cell.id: cell for cell in CLINIC.cells}
ENTRIES = [name.removesuffix("-cause") for name in CELLS if name.endswith("-cause")]
SHORTER = re.findall(r"^\| (.+?) \| `(.+?)` \|", CELLS["shorter"].source.replace("\\*", "*"), re.MULTILINE)
ASIDES = [
    ("Sizes of tensors must match except in dimension", "torch.cat([torch.ones(1, 2), torch.ones(1, 3)])"),
    ("expected m1 and m2 to have the same dtype", "torch.ones(2, 2).double() @ torch.ones(2, 2)"),
    (
        "expected scalar type Double but found Float",
        "torch.nn.Conv2d(1, 1, 1, bias=False)(torch.ones(1, 2, 2).double())",
    ),
    ("addmv input tensors must have the same dtype", "torch.ones(2, 2) @ torch.ones(2).double()"),
    (
        "Input type (double) and bias type (float) should be the same",
        "torch.nn.Conv2d(1, 1, 1)(torch.ones(1, 2, 2).double())",
    ),
    ("a view of a leaf Variable", "torch.ones(2, requires_grad=True)[0] = 1"),
    ("Boolean value of Tensor", "50 < torch.ones(2) < 70"),
    ("Boolean value of Tensor", "torch.arange(2) > 50 & torch.arange(2) < 70"),
    ("Boolean value of Tensor", "max(torch.ones(2), torch.ones(2))"),
    ("Boolean value of Tensor", "torch.nn.MSELoss(torch.ones(2), torch.ones(2))"),
    ("Can't call numpy()", "np.array(torch.ones(2, requires_grad=True))"),
]


def heading(entry):
    return CELLS[entry].source.splitlines()[0].removeprefix("## ")


def without_numbers(message):
    """As a learner would search for it: "Target 3 is" becomes "Target is"."""
    return re.sub(r" (\(\d+\)|'\[.*?\]'|(?<=Target )\d+)", "", message)


def message_of(code, library):
    with pytest.raises((RuntimeError, IndexError, TypeError, ValueError)) as caught:
        exec(code.removeprefix("%%trace"), {"torch": library, "np": np})
    return without_numbers(str(caught.value))


def test_there_are_fifteen_entries_and_the_index_links_to_each():
    index = re.findall(r"^- \[(.+?)\]\(#(.+)\)$", CELLS["title"].source, re.MULTILINE)
    assert index == [(heading(entry), heading(entry).replace(" ", "-")) for entry in ENTRIES]
    assert len(index) == 15


@pytest.mark.parametrize("entry", ENTRIES)
def test_an_entry_has_a_cause_a_picture_and_a_fix(entry):
    cause, *others = [cell for cell in code_cells(CLINIC) if cell.id.rpartition("-")[0] == entry]
    assert without_numbers(shown(cause)[-1]).startswith(heading(entry))
    assert "image/svg+xml" in str([shown(cell) for cell in [cause, *others]])
    assert others[-1].id == f"{entry}-cure"
    assert shown(others[-1])
    assert not errors(others[-1])


@pytest.mark.parametrize("entry", [entry for entry in ENTRIES if entry != "device"])
def test_the_cause_alone_raises_the_heading(torch, entry):
    assert message_of(CELLS[f"{entry}-cause"].source, torch).startswith(heading(entry))


def test_the_heading_that_needs_a_gpu_is_in_pytorchs_library():
    library = max(Path(import_pytorch().__file__).with_name("lib").glob("*torch_cpu.*"), key=lambda p: p.stat().st_size)
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
        assert contents.find(heading("device").encode()) >= 0


@pytest.mark.parametrize(("phrase", "code"), SHORTER, ids=[phrase for phrase, _ in SHORTER])
def test_a_shorter_entry_raises_its_phrase(torch, phrase, code):
    assert phrase in message_of(code, torch)


@pytest.mark.filterwarnings("ignore:__array__ implementation")
@pytest.mark.parametrize(("phrase", "code"), ASIDES)
def test_what_the_prose_quotes_is_pytorchs_too(phrase, code):
    assert any(phrase in cell.source for cell in CLINIC.cells)
    assert phrase in message_of(code, import_pytorch())
