"""The exercises of the lesson "Evaluating and saving"."""

import copy
import io
from functools import partial
from typing import Any

import tensorkit as torch
from tensorkit import Tensor
from tensorkit.course import exercise
from tensorkit.course.checking.trials import Function, library_of
from tensorkit.course.checking.verdicts import Verdict
from tensorkit.course.exercises import Exercise
from tensorkit.course.mixed_values import mixed


def _small_model(torch: Any) -> Any:
    return torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Dropout(0.5))


def _in_each_mode(torch: Any) -> list[tuple[Any, Tensor]]:
    images = torch.tensor([[1.0, 0.0], [0.5, 2.0]])
    calls = [(_small_model(torch).train(mode), images) for mode in (True, False)]
    return [
        *calls,
        (_small_model(torch).append(torch.nn.BatchNorm1d(3)), mixed(torch, 3, 2)),
        (_small_model(torch), mixed(torch, 1, 2)),
    ]


@exercise(
    inputs=_in_each_mode,
    hints=[
        "You need both switches: `model.eval()` for the layers, and `torch.no_grad()` for the graph.",
        "Note `model.training` before you change it, and give it to `model.train(...)` at the end.",
    ],
)
def evaluate(model: Any, images: Tensor) -> Any:
    was_training = model.training
    model.eval()
    with torch.no_grad():
        logits = model(images)
    model.train(was_training)
    return logits


@evaluate.mistake("Dropout is still at work. `no_grad` does not switch it off, but `eval()` does.")
def _(model: Any, images: Tensor) -> Any:
    with torch.no_grad():
        return model(images)


@evaluate.mistake("`eval()` does not stop the recording. Use `no_grad` as well.")
def _(model: Any, images: Tensor) -> Any:
    was_training = model.training
    logits = model.eval()(images)
    model.train(was_training)
    return logits


@evaluate.mistake("`eval()` lasts until you undo it. Put the model back in the mode that it came in.")
def _(model: Any, images: Tensor) -> Any:
    with torch.no_grad():
        return model.eval()(images)


@evaluate.mistake("Two things are left: stop the recording, and put the mode back afterward.")
def _(model: Any, images: Tensor) -> Any:
    return model.eval()(images)


@evaluate.mistake("Not every model arrives in training mode. Note `model.training` first, and go back to that.")
def _(model: Any, images: Tensor) -> Any:
    with torch.no_grad():
        logits = model.eval()(images)
    model.train()
    return logits


@exercise(
    inputs=lambda torch: [torch.nn.Linear(2, 1), torch.nn.Sequential(torch.nn.Linear(1, 2), torch.nn.BatchNorm1d(2))],
    hints=[
        "Begin with `model.state_dict()`. It is each *tensor* in it that needs memory of its own.",
        "Build a new dict with a `clone()` of each value, or let `copy.deepcopy` do that.",
    ],
)
def snapshot(model: Any) -> Any:
    return copy.deepcopy(model.state_dict())


@snapshot.mistake("Those are still the live weights. A copy of the dict is not enough: copy the tensors in it.")
def _(model: Any) -> Any:
    return model.state_dict().copy()


@snapshot.mistake("A clone of a parameter is still in the graph. Take the tensors of `state_dict()` instead.")
def _(model: Any) -> Any:
    return {name: parameter.clone() for name, parameter in model.named_parameters()}


@snapshot.mistake("The parameters are not the whole state. `state_dict()` has the buffers too.")
def _(model: Any) -> Any:
    return {name: parameter.detach().clone() for name, parameter in model.named_parameters()}


@snapshot.mistake("A dict has no `clone()`, but each tensor in it has.")
def _(model: Any) -> Any:
    return model.state_dict().clone()


@snapshot.mistake("That copies the whole model. Copy just its `state_dict()`.")
def _(model: Any) -> Any:
    return copy.deepcopy(model)


def _checkpoints(torch: Any) -> list[tuple[Any, io.BytesIO]]:
    calls = []
    for epoch in (3, 12, 0):
        file = io.BytesIO()
        torch.save({"model": _small_model(torch).state_dict(), "epoch": epoch}, file)
        file.seek(0)
        calls.append((_small_model(torch), file))
    return calls


@exercise(
    inputs=_checkpoints,
    hints=[
        "`torch.load(file)` gives back the dict that was saved. Call it once, and keep the result.",
        'Give `checkpoint["model"]` to `model.load_state_dict`. Then think about which mode the model is in.',
    ],
)
def restore(model: Any, file: Any) -> Any:
    checkpoint = torch.load(file)
    model.load_state_dict(checkpoint["model"])
    model.eval()
    return checkpoint["epoch"]


@restore.mistake("The weights are right, but the mode is not in the file. Call `eval()`.")
def _(model: Any, file: Any) -> Any:
    checkpoint = torch.load(file)
    model.load_state_dict(checkpoint["model"])
    return checkpoint["epoch"]


@restore.mistake("Assigning to `model` only rebinds a name. `load_state_dict` writes into the caller's model.")
def _(model: Any, file: Any) -> Any:
    checkpoint = torch.load(file)
    model = checkpoint["model"]  # noqa: F841
    return checkpoint["epoch"]


@restore.mistake('The file holds more than the weights. They are under the key `"model"`.')
def _(model: Any, file: Any) -> Any:
    model.load_state_dict(torch.load(file))


def _data_sets(torch: Any) -> list[tuple[Tensor, Tensor, int]]:
    return [
        (torch.arange(8.0).reshape(4, 2), torch.tensor([3, 1, 4, 1]), 2),
        (torch.arange(12.0).reshape(3, 2, 2), torch.tensor([5, 9, 2]), 1),
        (mixed(torch, 5, 3), torch.tensor([0, 7, 2, 2, 8]), 4),
        (mixed(torch, 3, 1), torch.tensor([6, 0, 1]), 3),
    ]


class _SampleExercise(Exercise):
    """A `deepcopy` of a slice shares nothing and still holds every example, so this check measures the storages too."""

    def _judge(self, answer: Function) -> Verdict:
        verdict = super()._judge(answer)
        if not verdict:
            return verdict
        for arguments in _data_sets(library_of(answer)):
            for key, part in answer(*arguments).items():
                if part.untyped_storage().nbytes() > part.numel() * part.element_size():
                    problem = f"Right values, but the storage of `{key}` holds more, and all of it would be saved."
                    fix = "Slice first, and then `clone()`. Unlike `deepcopy`, that copies only what is in the slice."
                    return Verdict("wrong", f"{problem} {fix}", hints=self._hints)
        return verdict


@partial(
    _SampleExercise,
    inputs=_data_sets,
    hints=["A slice is a view, and a view brings its whole storage into the file.", "Both slices need a `clone()`."],
)
def first_examples(images: Tensor, labels: Tensor, count: int) -> dict[str, Tensor]:
    return {"images": images[:count].clone(), "labels": labels[:count].clone()}


@first_examples.mistake("The file would hold every example. Slicing, `detach()` and `contiguous()` copy nothing here.")
def _(images: Tensor, labels: Tensor, count: int) -> dict[str, Tensor]:
    return {"images": images[:count].contiguous(), "labels": labels[:count].contiguous()}


@first_examples.mistake("The images are safe, but the file would still hold every label.")
def _(images: Tensor, labels: Tensor, count: int) -> dict[str, Tensor]:
    return {"images": images[:count].clone(), "labels": labels[:count]}


def _runs(torch: Any) -> list[tuple[Any, Tensor, Tensor, int]]:
    images = torch.tensor([[1.0, 0.0], [0.5, 2.0], [-1.0, 1.0], [2.0, 1.0]])
    calls = [(_small_model(torch), images, torch.tensor([0, 1, 2, 0]), epochs) for epochs in (2, 4)]
    return [*calls, (_small_model(torch).eval(), mixed(torch, 3, 2), torch.tensor([2, 2, 1]), 1)]


@exercise(
    inputs=_runs,
    hints=[
        "Print `model.training` just before the training step, in every epoch.",
        "`eval()` lasts until something undoes it. Begin every epoch with `model.train()`.",
    ],
)
def fit(model: Any, images: Tensor, labels: Tensor, epochs: int) -> Any:
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
    for _ in range(epochs):
        model.train()
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
        model.eval()
        with torch.no_grad():
            loss = torch.nn.functional.cross_entropy(model(images), labels)
    return loss.item()


@fit.mistake("Keep the `eval()`. Without it, dropout spoils the evaluation.")
def _(model: Any, images: Tensor, labels: Tensor, epochs: int) -> Any:
    model.train()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
    for _ in range(epochs):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
        loss = torch.nn.functional.cross_entropy(model(images), labels)
    return loss.item()


@fit.mistake("Nearly. Switch at the start of each epoch, so that the model comes back in evaluation mode.")
def _(model: Any, images: Tensor, labels: Tensor, epochs: int) -> Any:
    model.train()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
    for _ in range(epochs):
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(images), labels).backward()
        optimizer.step()
        loss = torch.nn.functional.cross_entropy(model.eval()(images), labels)
        model.train()
    return loss.item()
