"""A CuPy array given to tensorkit works as in PyTorch, or the error points to `from_dlpack`."""

import pytest

import tensorkit as torch


@pytest.fixture
def array(gpu):
    return torch.devices.registry.gpu().cupy.arange(3.0)


def test_tensor_copies_and_as_tensor_shares(array):
    copied, shared, converted = torch.tensor(array), torch.as_tensor(array), torch.as_tensor(array, torch.int8)
    array += 1
    assert [each.tolist() for each in (copied, shared, converted)] == [[0, 1, 2], [1, 2, 3], [0, 1, 2]]
    assert (copied.is_cuda, shared.is_cuda, copied.dtype) == (True, True, torch.float64)


def test_the_options_are_followed(array):
    made = torch.tensor(array[::2], dtype=torch.float32, device="cpu", requires_grad=True)
    assert repr(made) == "tensor([0., 2.], requires_grad=True)"
    assert repr(torch.ones(1).new_tensor(array[1])) == "tensor(1.)"


@pytest.mark.parametrize(
    "code",
    [
        "torch.from_numpy(a)",
        "torch.Tensor(a)",
        "torch.cuda.FloatTensor(a)",
        "torch.tensor([a, a])",
        "torch.as_tensor([[a[0], 1.0]])",
        "torch.tensor([[1, 2, 3], a])",
        "torch.Tensor([a])",
        "torch.stack([a, a])",
        "torch.sum(a)",
        "torch.add(x, other=a)",
        "torch.nn.Linear(3, 1)(a)",
        "torch.nn.functional.mse_loss(x, a)",
        "x + a",
        "x == a",
        "x @ a",
        "x += a",
        "a * x",
        "a < x",
        "x[a]",
        "x[:] = a",
        "x.copy_(a)",
    ],
)
def test_the_error_points_to_from_dlpack(code, array):
    with pytest.raises((TypeError, IndexError, AttributeError), match="from_dlpack"):
        exec(code, {"torch": torch, "a": array, "x": torch.ones(3, device="cuda")})
