"""Seeded training follows PyTorch's, step by step."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from networks.comparing import lines, on_both

from tensorkit.course import load_digits

IMAGES, LABELS = load_digits()

OPTIMIZERS = """
    SGD(params, 0.1)
    SGD(params, 0.05, 0.9, weight_decay=0.01, nesterov=True)
    Adam(params, 0.01)
    Adam(params, 0.01, weight_decay=0.01, amsgrad=True)
    AdamW(params, 0.01)
    RMSprop(params, 0.002, momentum=0.5, centered=True)
    Adagrad(params, 0.05, 0.01, 0.01, 0.1)
    Adadelta(params, weight_decay=0.01)
"""


def two_layers(nn):
    return nn.Sequential(nn.Flatten(), nn.Linear(64, 16), nn.ReLU(), nn.Dropout(0.2), nn.Linear(16, 10))


def convnet(nn):
    features = nn.Conv2d(1, 4, 3, padding=1, bias=False), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2)
    return nn.Sequential(*features, nn.Flatten(), nn.Linear(64, 10))


def make_optimizer(torch, expression, model):
    return eval(expression, {**vars(torch.optim), "params": model.parameters()})


def train(torch, model, optimizer, epochs):
    data = torch.utils.data.TensorDataset(torch.tensor(IMAGES[:160, None]), torch.tensor(LABELS[:160]))
    losses = []
    for _ in range(epochs):
        for images, labels in torch.utils.data.DataLoader(data, batch_size=32, shuffle=True):
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(images), labels)
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
    return losses


@pytest.mark.parametrize("make", [two_layers, convnet])
@pytest.mark.parametrize("expression", lines(OPTIMIZERS))
def test_the_loss_curve_is_pytorchs(make, expression):
    def run(torch):
        model = make(torch.nn)
        optimizer = make_optimizer(torch, expression, model)
        return train(torch, model, optimizer, 4), repr(optimizer)

    (ours, our_text), (theirs, their_text) = on_both(run)
    np.testing.assert_allclose(ours, theirs, rtol=1e-4)
    assert sum(ours[-5:]) < sum(ours[:5])
    assert our_text == their_text


@pytest.mark.parametrize("expression", lines(OPTIMIZERS))
def test_either_library_resumes_the_others_checkpoint(expression):
    def checkpoint(torch):
        model, file = convnet(torch.nn), io.BytesIO()
        train(torch, model, optimizer := make_optimizer(torch, expression, model), 1)
        torch.save([model.state_dict(), optimizer.state_dict()], file)
        return file.getvalue()

    def resume(torch):
        weights, state = torch.load(io.BytesIO(files.pop()))
        model = convnet(torch.nn)
        model.load_state_dict(weights)
        (optimizer := make_optimizer(torch, expression, model)).load_state_dict(state)
        return train(torch, model, optimizer, 1)

    files = on_both(checkpoint)
    np.testing.assert_allclose(*on_both(resume), rtol=1e-4)


SCHEDULES = """
    StepLR(optimizer, 3, 0.5)
    MultiStepLR(optimizer, [2, 5, 5])
    ExponentialLR(optimizer, 0.9)
    LambdaLR(optimizer, lambda epoch: 1 / (epoch + 1))
    CosineAnnealingLR(optimizer, 8, 0.01)
    LinearLR(optimizer, 0.2, 0.9, 4)
    OneCycleLR(optimizer, 2.0, 12)
    OneCycleLR(optimizer, 2.0, epochs=3, steps_per_epoch=4, anneal_strategy='linear')
    ReduceLROnPlateau(optimizer, patience=1, cooldown=2, min_lr=0.002)
    ReduceLROnPlateau(optimizer, 'max', 0.5, 0, 1.5, 'abs')
"""


@pytest.mark.parametrize("expression", lines(SCHEDULES))
def test_a_schedule_gives_pytorchs_rates(expression):
    def run(torch):
        optimizer = torch.optim.Adam([torch.zeros(1, requires_grad=True)], 0.5)
        schedule, seen = eval(expression, {**vars(torch.optim.lr_scheduler), "optimizer": optimizer}), []
        for measure in [3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5]:
            seen.append(
                [*schedule.get_last_lr(), optimizer.param_groups[0]["lr"], optimizer.param_groups[0]["betas"][0]]
            )
            optimizer.step()
            schedule.step(*[measure] * ("Plateau" in expression))
        return seen

    np.testing.assert_allclose(*on_both(run), rtol=1e-12)


@pytest.mark.parametrize("expression", [each for each in lines(SCHEDULES) if not re.match("OneCycle|Reduce", each)])
def test_a_schedule_resumes_from_last_epoch_and_works_beside_another(expression):
    def run(torch):
        optimizer = torch.optim.SGD([{"params": torch.zeros(1, requires_grad=True), "initial_lr": 1.0}], 0.5)
        scope = {**vars(torch.optim.lr_scheduler), "optimizer": optimizer}
        schedules = eval(f"{expression[:-1]}, last_epoch=1), StepLR(optimizer, 2, 0.9)", scope)
        seen = []
        for _ in range(20):
            seen.append(optimizer.param_groups[0]["lr"])
            optimizer.step()
            for each in schedules:
                each.step()
        return seen

    np.testing.assert_allclose(*on_both(run), rtol=1e-12)


def test_the_digits_are_scikit_learns():
    from sklearn import datasets

    assert (IMAGES.shape, IMAGES.dtype, LABELS.dtype) == ((1797, 8, 8), np.float32, np.int64)
    np.testing.assert_array_equal(IMAGES * 16, datasets.load_digits().images)
    np.testing.assert_array_equal(LABELS, datasets.load_digits().target)


def test_the_manuals_example_reaches_95_percent_on_held_out_digits_and_reloads(tmp_path, monkeypatch):
    page, scope = (Path(__file__).parents[2] / "docs" / "networks.md").read_text(encoding="utf-8"), {}
    monkeypatch.chdir(tmp_path)
    for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(code, scope)
    assert scope["accuracy"] >= 0.95
    assert scope["again"](scope["images"]).equal(scope["model"](scope["images"]))
