"""The start page, the tour and lessons 1 and 2 as a learner would fill them in, with the answers in their prose."""

import ast

import pytest
from notebooks.running import RAISES, code_cells, read, tags

from tensorkit.course import Verdict
from tensorkit.course.lesson_files import find_lesson

# What goes in place of each cell's `...`. For a bug hunt, the old code and the new.
ANSWERS = {
    "00-start-here": {"first-prediction": "[11, 12]", "exercise-double": "x + x"},
    "00-tour": {
        "row-write": "99",
        "plus": "[10, 41]",
        "exercise-hide": "copy = table.clone(); copy[:, 0] *= 0; return copy",
        "numpy-write": "[0, 5]",
        "numpy-rebind": "[10, 12, 14]",
        "silent": "(3, 3)",
        "exercise-shares": "table / table.sum(dim=1)[:, None]",
        "accumulate": "-32",
        "exercise-slope": "r = torch.tensor(guess, requires_grad=True); ((paid - km * r)**2).mean().backward(); "
        "return r.grad",
        "exercise-forecast": ("forecast -= 273", "forecast = forecast[:, 0] - 273"),
    },
    "01-tensors": {
        "lost-fraction": "21",
        "batch-shape": "(2, 3, 2, 4)",
        "exercise-pixels": "images[0].numel()",
        "range-ends": "[8, 10]",
        "exercise-posts": "torch.arange(count) * length / (count - 1)",
        "exercise-grey": "torch.empty_like(image).fill_(0.5)",
        "capital": "[1, 4]",
        "seed": "[False, True]",
        "exercise-dice": "torch.manual_seed(seed); return torch.randint(0, 6, (count,)) + 1",
        "element-axes": "0",
        "exercise-shares": ("zeros_like(votes)", "zeros(len(votes))"),
    },
    "02-indexing": {
        "keep-axis": "(3, 1)",
        "exercise-thumbnails": "images[:, 0::2][:, :, 0::2]",
        "mask-shape": "(6,)",
        "exercise-images-of": "images[digit == labels, :, :]",
        "pairs": "2",
        "exercise-true-scores": "torch.stack([scores[i, labels[i]] for i in range(len(labels))])",
        "reshape-row": "[0, 1, 2]",
        "vector": "(3,)",
        "squeeze": "(8, 8)",
        "stack": "(2, 8, 8)",
        "exercise-two-digits": "torch.cat((tens, ones), -1)",
        "exercise-prepare": ("upright.squeeze()", "scans[:, 0].transpose(1, 2)"),
    },
}


def last_value(source, scope):
    """Run a cell with no kernel, which saves the seconds that one takes to start."""
    body = ast.parse(source).body
    last = body.pop().value if isinstance(body[-1], ast.Expr) else ast.Constant(None, lineno=1, col_offset=0)
    exec(compile(ast.Module(body, []), "<cell>", "exec"), scope)
    return eval(compile(ast.Expression(last), "<cell>", "eval"), scope)


@pytest.mark.parametrize("name", ANSWERS)
def test_a_learner_can_get_everything_right(torch, name):
    scope, verdicts = {"torch": torch, "display": repr}, {}
    for cell in code_cells(read(find_lesson(name))):
        source = cell.source.replace("import tensorkit as torch", "")
        if answer := ANSWERS[name].get(cell.id):
            assert not last_value(source, scope), f"{cell.id} is right before it is answered"
            source = source.replace(*answer) if isinstance(answer, tuple) else source.replace("...", answer)
        if RAISES not in tags(cell) and isinstance(value := last_value(source, scope), Verdict):
            verdicts[cell.id] = value
    assert list(verdicts) == list(ANSWERS[name])
    assert {cell: verdict for cell, verdict in verdicts.items() if not verdict} == {}
