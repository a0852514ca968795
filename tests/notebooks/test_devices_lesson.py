"""The lesson as a learner would fill it in, on the simulated GPU."""

from types import SimpleNamespace

import matplotlib.pyplot as plt
import pytest
from notebooks.answering import work_through

import tensorkit
from tensorkit.course import Exercise
from tensorkit.course.lessons import devices

ANSWERS = {
    "move": "[1, 2, 3]",
    "exercise-prepare": "images.float().to(device), labels.to(device)",
    "zero-dim": "True",
    "exercise-zero-row": "torch.cat([x, torch.zeros_like(x[:1])])",
    "exercise-to-array": "x.cpu().detach().numpy()",
    "leaf": "[True, False]",
    "exercise-weights": "torch.tensor(values.tolist(), device=device, requires_grad=True)",
    "count-transfers": "22",
    "small-product": "False",
}
CLAIMS = """
assert torch.cuda.get_device_properties().total_memory == 2**20
assert moved[x > 1].is_cuda and moved[torch.tensor([0])].is_cuda
with DeviceView() as view:
    torch.stack([moved.sum().detach() for _ in range(10)]).tolist()
assert sum(line.count for line in view.transfers) == 1
assert round(recorded["CPU"][4096] / recorded["GPU"][4096]) == 53
assert round(recorded["CPU"][4096] / recorded["GPU with transfers"][4096], 1) == 2.5
"""


@pytest.fixture
def simulated(monkeypatch):
    monkeypatch.setattr(plt, "show", plt.close)
    tensorkit.cuda.simulate()
    yield
    tensorkit.cuda.simulate(False)


def test_a_learner_can_get_everything_right():
    work_through("13-devices", tensorkit, ANSWERS, ("    window.to(", "    window = window.to("), CLAIMS)


@pytest.mark.parametrize("name", [name for name, value in vars(devices).items() if isinstance(value, Exercise)])
def test_each_mistake_gets_its_advice_with_a_gpu_too(simulated, name):
    task = getattr(devices, name)
    assert task.check(task._solution)
    for wrong_answer, advice in task._mistakes:
        assert task.check(wrong_answer).message.endswith(advice)


def test_a_result_on_the_wrong_device_is_wrong(simulated):
    verdict = devices.prepare.check(lambda images, labels, device: (images.float(), labels.to(device)))
    assert verdict.message.endswith("Item 0 of your result is on cpu, but should be on cuda:0.")


def test_a_real_gpu_is_measured_with_the_simulation_off(simulated, monkeypatch, capsys):
    monkeypatch.setattr(devices, "SIZES", (2, 4))
    monkeypatch.setattr(tensorkit.Tensor, "cuda", tensorkit.Tensor.clone)
    gpu = SimpleNamespace(is_available=lambda: not devices.registry.simulating, get_device_name=lambda: "a stand-in")
    devices.compare_speeds(SimpleNamespace(cuda=gpu, ones=tensorkit.ones), lambda work: work().sum().item())
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "Measured just now, on a stand-in."
    assert lines[-1].split() == ["4", "64", "64", "64"]
    assert tensorkit.cuda.get_device_name() == "Simulated GPU"
