"""The promises that docs/how-it-works.md makes about the source."""

import gc
import graphlib
import subprocess
import sys
from collections import Counter
from pathlib import Path

import grimp
import pytest

import tensorkit as torch
import tensorkit_widgets
from tensorkit.core import basic_ops, op
from tensorkit.overrides import members

PACKAGE = Path(torch.__file__).parent


def calls_made_by(function):
    """The code of each of our functions that runs, once the plans are made."""
    gc.collect()
    members.restore_if_idle()  # An earlier test may have used a mode or a subclass.
    function()
    function()
    seen = []
    sys.setprofile(lambda frame, event, _: seen.append(frame.f_code) if event == "call" else None)
    try:
        function()
    finally:
        sys.setprofile(None)
    return [code for code in seen if Path(code.co_filename).is_relative_to(PACKAGE)]


def test_the_core_alone_trains_through_a_view_and_a_write():
    script = Path(__file__).with_name("alone.py")
    learned, loaded = subprocess.check_output([sys.executable, script], text=True).splitlines()
    assert learned == "2.0 1.0 CopySlices"
    assert loaded.split() == ["core", "devices", "errors", "hints", "memory_order", "observer", "planning", "shapes"]


def test_a_product_and_its_backward_pass_visit_few_files():
    x, w = torch.ones(3), torch.ones(3, requires_grad=True)
    assert len({code.co_filename for code in calls_made_by(lambda: (x * w).sum().backward())}) <= 14


@pytest.mark.parametrize("other", [torch.ones(2, 2), torch.ones(2, 2).t(), torch.tensor([1, 2]), 2, 0.5], ids=repr)
@pytest.mark.parametrize("requires_grad", [False, True])
def test_every_product_runs_the_code_that_the_lesson_shows(other, requires_grad):
    x = torch.ones(2, 2, requires_grad=requires_grad)
    for multiply in (lambda: x * other, lambda: other * x, lambda: torch.mul(x, other)):
        calls = calls_made_by(multiply)
        assert calls.count(op.apply.__code__) == calls.count(basic_ops.MulBackward0.forward.__code__) == 1


def test_no_folder_is_crowded():
    files = [*PACKAGE.rglob("*.py"), *Path(tensorkit_widgets.__file__).parent.rglob("*.py")]
    counts = Counter(path.parent for path in files if path.name != "__init__.py" and path.parent.name != "lessons")
    assert {folder.name: count for folder, count in counts.items() if count > 21} == {}


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph("tensorkit", "tensorkit_widgets", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 300
