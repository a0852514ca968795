"""Lessons 3, 4, 6, 7 and 8 as a learner would fill them in, and the claims that their prose makes with no cell."""

import numpy as np
import pytest
from notebooks.running import code_cells, read, run, shown

from tensorkit.course.lesson_files import find_lesson
from tensorkit.explain import shares_memory

# For each cell, what goes in place of its `...`. A pair fixes a bug hunt: the old text, then the new.
ANSWERS = {
    "03-operations": {
        "times": "[8, 5, 30]",
        "underscore": "[2, 4, 6]",
        "exercise-turn-up": "sound *= gain; sound[sound > 1] = 1; sound[sound < -1] = -1",
        "rounding": "False",
        "exercise-count-between": "(~((x < low) | (x > high))).sum()",
        "dim-shape": "(3,)",
        "batch-mean": "(10, 3)",
        "topk": "[3, 1]",
        "exercise-podium": "laps.sum(dim=-1).sort().indices[:3]",
        "matrix-product": "[7, 10]",
        "exercise-bills": "torch.mm(prices, baskets.t()).t()",
        "exercise-accuracy": [("dim=0", "dim=1"), ("hits.sum() / scores.numel()", "hits.float().mean()")],
    },
    "04-broadcasting": {
        "add-row": "[51, 62, 73]",
        "both-stretch": "(3, 4)",
        "many-axes": "(5, 3, 4, 2)",
        "exercise-distances": "(stations[None] - towns[:, None]).abs()",
        "exercise-tint": "gains[:, None, None] * image",
        "square": "False",
        "exercise-level": "images - images.mean(dim=2).mean(dim=1).reshape(-1, 1, 1)",
        "forecast-count": "9",
        "expand-write": "[99, 1]",
        "exercise-deal": "torch.stack([stock] * (players - 1) + [stock + (torch.arange(len(stock)) == 0)])",
        "exercise-average-miss": [("estimates - paid", "estimates - paid.unsqueeze(1)")],
    },
    "06-storage-and-strides": {
        "fresh-strides": "(15, 5, 1)",
        "transposed": "(1, 4)",
        "sliced": "[1, 8, 1]",
        "exercise-slot": "x[i, j].storage_offset()",
        "same-shape": "[1, 2]",
        "exercise-channels-first": "photos.transpose(2, 3).transpose(1, 2)",
        "contiguous-shares": "True",
        "gaps": "True",
        "clone-strides": "False",
        "exercise-flat-copy": "x.clone().reshape(-1)",
        "slice-bytes": "4000",
        "resize-order": "[1, 2, 3, 4]",
        "exercise-split-stereo": [("view(2, -1)", "as_strided((2, len(samples) // 2), (1, 2))")],
    },
    "07-names-objects-and-memory": {
        "two-functions": "[11, 21, 31]",
        "number-or-tensor": "[5, 6]",
        "loops": "[2, 3]",
        "exercise-update": "average[:] = 0.75 * average + 0.25 * latest",
        "keeps-dtype": "[0, 1, 2]",
        "exercise-subtract-into": "buffer.copy_(frame).sub_(background)",
        "swap": "[2, 2]",
        "exercise-swap-rows": "table[[i, j]] = table[[j, i]]",
        "id-view": "[False, True]",
        "id-resize": "[True, False]",
        "exercise-relation": (
            "return 'alias' if id(a) == id(b) else "
            "['view', 'separate'][a.untyped_storage().data_ptr() != b.untyped_storage().data_ptr()]"
        ),
        "exercise-team-totals": [("totals[team] += points", "totals[team] = totals[team] + points")],
    },
    "08-sharing-with-numpy": {
        "experiment-again": "[11, 12, 13]",
        "both-ways": "[100, 4, 6]",
        "exercise-record": "weights.clone().numpy()",
        "ways-in": "[99, 1, 99]",
        "float-shares": "[False, True]",
        "exercise-own-floats": "torch.from_numpy(array).float().clone()",
        "exercise-floor-column": "torch.as_tensor(array[:, 0]).clamp_(min=0)",
        "flip-shares": "False",
        "exercise-to-rgb": "torch.from_numpy(photo[:, :, ::-1].copy())",
        "exercise-collect": [(".float())", ".float().clone())")],
    },
}


@pytest.mark.parametrize("lesson", ANSWERS)
def test_a_learner_can_get_everything_right(lesson, torch):
    path = find_lesson(lesson)
    notebook = read(path)
    questions = [cell for cell in code_cells(notebook) if "guess=" in cell.source or ".check(" in cell.source]
    assert [cell.id for cell in questions] == list(ANSWERS[lesson])
    for cell, answer in zip(questions, ANSWERS[lesson].values(), strict=True):
        is_blank = isinstance(answer, str)
        assert shown(cell)[-1]["text/plain"].startswith("○" if is_blank else "✗"), cell.id
        for old, new in [("...", answer)] if is_blank else answer:
            cell.source = cell.source.replace(old, new)

    run(notebook, path.parent, torch.__name__)

    for cell in questions:
        assert shown(cell)[-1]["text/plain"].startswith("✓"), cell.id


def test_claims_about_operations(torch):
    x = torch.tensor([3, 1, 4])
    for needs_one_truth in [lambda: x in [x.clone()], lambda: 1 < x < 4, lambda: not x]:
        with pytest.raises(RuntimeError, match="ambiguous"):
            needs_one_truth()
    assert len({x, x.clone()}) == 2
    for not_floats in [x, x > 1]:
        with pytest.raises(RuntimeError, match="mean"):
            not_floats.mean()
    with pytest.raises(RuntimeError, match="must be a matrix"):
        torch.mm(x, x)
    a, b = torch.arange(9.0).reshape(3, 3), torch.eye(3)
    assert not torch.equal(torch.cross(a, b, dim=0), torch.cross(a, b, dim=-1))


def test_claims_about_broadcasting(torch):
    menu, rise = torch.ones(2, 3), torch.ones(3)
    menu += rise
    with pytest.raises(RuntimeError, match="broadcast shape"):
        rise += menu
    assert rise.expand(1_000_000, 3).untyped_storage().nbytes() == 12
    with pytest.warns(UserWarning, match="target size"):
        torch.nn.functional.mse_loss(rise.unsqueeze(1), rise)


def test_claims_about_strides(torch):
    x = torch.arange(12).reshape(3, 4)
    assert x.contiguous() is x
    assert x[:, ::2].view(-1).stride() == (2,)
    assert x.diagonal().stride() == (5,)
    for refused in [x[:, :2], x.t().clone()]:
        with pytest.raises(RuntimeError, match="view size"):
            refused.view(-1)


def test_claims_about_writing_in_place(torch):
    y = torch.tensor([1, 3, 5])
    with pytest.raises(RuntimeError, match="can't be cast"):
        y /= 2
    assert torch.add(y, y, out=y) is y
    with pytest.warns(UserWarning, match="resized"):
        assert torch.add(y, y, out=torch.zeros(5, dtype=torch.int64)).shape == (3,)


def test_claims_about_numpy(torch):
    a = np.array([0.5, 1.5])
    assert {way(a).dtype for way in [torch.from_numpy, torch.tensor, torch.as_tensor]} == {torch.float64}
    assert not shares_memory(a, torch.as_tensor(a, dtype=torch.float32))
    with pytest.raises(RuntimeError, match="same dtype"):
        torch.from_numpy(a) @ torch.ones(2)
    with pytest.raises(ValueError, match="negative"):
        torch.tensor(a[::-1])
    with pytest.raises(ValueError, match="step"):
        torch.ones(2)[::-1]
    for array in [np.array(["a"]), np.array([None])]:
        with pytest.raises(TypeError, match="can't convert"):
            torch.from_numpy(array)
    with pytest.raises(TypeError, match="BFloat16"):
        torch.ones(2, dtype=torch.bfloat16).numpy()
    with pytest.raises(RuntimeError, match="requires grad"):
        torch.ones(2, requires_grad=True).numpy()
