"""Lessons 16, 17 and 20 as a learner would fill them in, with what their prose claims."""

import re

import nbformat
import pytest
from explain.libraries import import_pytorch
from notebooks.answering import work_through
from notebooks.running import code_cells, outputs, read, run

from tensorkit.course.lesson_files import find_lesson
from tensorkit.course.lessons import on_to_pytorch

TRAINING = {
    "weight-shape": "(2, 3)",
    "two-lines": "True",
    "exercise-network": "nn.Sequential(nn.Flatten(), nn.Linear(pixels, hidden), nn.ReLU(), nn.Linear(hidden, classes))",
    "own-module": "2",
    "exercise-accuracy": "(logits.max(1).indices == labels).sum().item() / len(labels)",
    "softmax-twice": "False",
    "exercise-cross-entropy": "sum(-row.softmax(0)[label].log() for row, label in zip(logits, labels)) / len(labels)",
    "two-steps": "0.1",
    "stale-optimiser": "False",
    "exercise-step": "optimizer.zero_grad() or (loss := F.cross_entropy(model(images), labels)).backward() "
    "or optimizer.step() or loss.item()",
    "loader": "(29, 8, 8)",
}
TRAINING_FIX = (
    "    for _ in range(epochs):\n        for images, labels in batches:\n            optimizer = ",
    "    optimizer = None\n    for _ in range(epochs):\n        for images, labels in batches:\n"
    "            optimizer = optimizer or ",
)
TRAINING_CLAIMS = """
assert train_with_momentum(make_model(), loader, 2, 0.9) < train_with_momentum(make_model(), loader, 2, 0.0) / 2
assert curve.history["training"][0] < 2.3
stack.insert(1, nn.ReLU())
steps = stack(torch.arange(4.0).unsqueeze(1)).flatten().diff()
assert not torch.allclose(steps, steps[0], atol=1e-5)
deeper = Deeper()
deeper.hidden = nn.ModuleList(deeper.hidden)
assert len(list(deeper.parameters())) == 6
import warnings
with warnings.catch_warnings(record=True, action="always") as caught:
    F.mse_loss(torch.ones(3, 1), torch.ones(3))
assert "size" in str(caught[0].message)
"""

SAVING = {
    "twice": "False",
    "eval-records": "True",
    "batch-norm": "False",
    "exercise-evaluate": "copy.deepcopy(model).eval()(images).detach()",
    "best-weights": "False",
    "exercise-snapshot": "{name: tensor.clone() for name, tensor in model.state_dict().items()}",
    "reload": "False",
    "exercise-restore": '(saved := torch.load(file), model.eval().load_state_dict(saved["model"]))[0]["epoch"]',
    "slice": "False",
    "exercise-sample": '{"images": images[:count] + 0, "labels": labels[:count].clone()}',
}
SAVING_FIX = ("        optimizer.zero_grad()", "        model.train()\n        optimizer.zero_grad()")
SAVING_CLAIMS = """
assert abs(norm.running_mean.item() - 10) < 1e-4
assert fit(make_model(0.9), images[few], labels[few], 40) > 2 * fit(make_model(0.0), images[few], labels[few], 40)
for leaky in (
    lambda x, y, count: copy.deepcopy({"images": x[:count], "labels": y[:count]}),
    lambda x, y, count: {"images": x[:count].clone(), "labels": y.clone()[:count]},
):
    verdict = exercises.first_examples.check(leaky)
    assert not verdict and "all of it would be saved" in verdict.message
assert megabytes(copy.deepcopy(images[:10])) > megabytes(images) / 2
torch.save(model, folder / "whole.pt")
weights = torch.load(folder / "digits.pt")
for refused in (lambda: torch.load(folder / "whole.pt"), lambda: other.load_state_dict(weights)):
    try:
        refused()
    except (pickle.UnpicklingError, RuntimeError):
        continue
    raise AssertionError("It was loaded.")
"""

ONWARD = {
    "same-seed": "True",
    "which-layer": "(5, 32)",
    "exercise-shapes": "layer(images.reshape(len(images), -1))",
    "exercise-dtypes": "F.cross_entropy(layer(table[:, :-1].to(torch.float32)), table[:, -1].to(torch.int64))",
    "exercise-version": "(2 * x - 1).tanh() + 1",
    "bridge": "[99, 2, 3]",
    "exercise-device": '"cuda" if has_cuda else "mps" if has_mps else "cpu"',
    "module-to": "False",
}
ONWARD_CLAIMS = """
assert torch.broadcast_shapes((4, 1), (3,)) == (4, 3)
assert torch.result_type(torch.ones(1), torch.ones(1).long()) == torch.float32
assert torch.backends.mps.is_available() in (True, False)
try:
    torch.device("CPU")
except RuntimeError:
    pass
else:
    raise AssertionError("A name in capitals was accepted.")
"""


def test_training_a_network(torch):
    work_through("16-training", torch, TRAINING, TRAINING_FIX, TRAINING_CLAIMS)


def test_evaluating_and_saving(torch):
    work_through("17-evaluating", torch, SAVING, SAVING_FIX, SAVING_CLAIMS)


def test_on_to_pytorch(torch):
    work_through("20-on-to", torch, ONWARD, ("pixels / 255)", "pixels) / 255"), ONWARD_CLAIMS)


def test_the_project_can_be_finished_and_only_then_leaves_a_file(tmp_path):
    notebook = read(find_lesson("17-evaluating"))
    cells = {cell.id: cell for cell in code_cells(notebook)}
    training = cells["project-training"]
    training.source = training.source.replace("learner(batch_images)", "learner(slipped(batch_images))")
    training.source = training.source.replace("highest = 5,", "highest = 30,")
    finish = nbformat.v4.new_code_cell(
        "assert not list(Path().iterdir())\n" + cells["project-test"].source.replace("False", "True")
    )
    notebook.cells.append(finish)
    run(notebook, tmp_path)
    assert int(re.search(r"Slipped: (\d+)%", training.outputs[-1].text)[1]) >= 90
    assert int(re.search(r"Test accuracy: (\d+)%", finish.outputs[0].text)[1]) > 80
    assert "read as" in finish.outputs[1].data["text/plain"]
    assert [path.name for path in tmp_path.iterdir()] == ["my-reader.pt"]


def test_lesson_20_is_the_same_without_pytorch(tmp_path):
    lesson = find_lesson("20-on-to")
    notebook = read(lesson)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("import sys; sys.modules['torch'] = None"))
    del run(notebook, tmp_path).cells[0]
    assert outputs(notebook) == outputs(read(lesson))


@pytest.mark.parametrize(
    ("cell", "name"), [("shapes", "logits_of"), ("dtypes", "loss_of"), ("version", "squash")], ids=str
)
def test_the_quoted_messages_are_pytorchs_own(cell, name):
    pytorch = import_pytorch()
    [task] = [each.source for each in read(find_lesson("20-on-to")).cells if each.id == f"exercise-{cell}-task"]
    code, message = re.search(r"```python\n(.*?)```\n\n> (.*?)\n", task, re.DOTALL).groups()
    scope = {"F": pytorch.nn.functional}
    exec(code, scope)
    arguments = getattr(on_to_pytorch, name)._calls(pytorch)[0].values()
    with pytest.raises(RuntimeError, match=f"^{re.escape(message)}"):
        scope[name](*arguments).sum().backward()
