"""Sentences that would be false if they were put more broadly, each beside the case that limits it."""

import functools

import numpy as np
import pytest
from explain.libraries import import_pytorch
from notebooks.running import read

import tensorkit
from tensorkit.course import load_digits
from tensorkit.course.lesson_files import find_lesson


@functools.cache
def prose(lesson):
    return "\n".join(cell.source for cell in read(find_lesson(lesson)).cells if cell.cell_type == "markdown")


def derivative(torch, function, number):
    x = torch.tensor(number, requires_grad=True)
    function(x).backward()
    return x.grad


def test_a_fractional_step_can_reach_the_end(torch):
    assert "rounding can let the end in" in prose("01-tensors")
    assert torch.arange(1, 1.3, 0.1)[-1] == torch.tensor(1.3)


def test_masked_select_matches_indexing_only_for_a_mask_of_the_same_shape(torch):
    assert "For such a mask, `masked_select`" in prose("02-indexing")
    x, rows = torch.arange(4).reshape(2, 2), torch.tensor([True, False])
    assert torch.masked_select(x, x > 1).tolist() == x[x > 1].tolist()
    assert (torch.masked_select(x, rows).tolist(), x[rows].tolist()) == ([0, 2], [[0, 1]])


def test_not_every_reduction_takes_several_axes(torch):
    assert "`sum` and `mean` also take a tuple" in prose("03-operations")
    x = torch.ones(2, 3, 4)
    assert x.sum(dim=(1, 2)).shape == x.mean(dim=(1, 2)).shape == (2,)
    for reduce in (x.max, x.min, x.prod):
        with pytest.raises(TypeError):
            reduce(dim=(1, 2))


def test_the_version_misses_writes_through_numpy(torch):
    assert "not those made through NumPy" in prose("05-views")
    x = torch.zeros(2)
    x[1:][0] = 1
    x.numpy()[0] = 1
    assert x._version == 1


def test_not_every_new_tensor_is_laid_out_row_by_row(torch):
    assert "`zeros` lays its tensor out row by row" in prose("06-storage")
    assert torch.zeros(3, 2).stride() == (2, 1)
    assert (torch.zeros(2, 3).t() + 1).stride() == (1, 3)


def test_out_may_be_an_input_of_an_elementwise_function():
    torch = import_pytorch()
    assert "For an elementwise function such as `add`, that may be one of the inputs" in prose("07-names")
    x = torch.tensor([1, 2, 3])
    assert torch.add(x, x, out=x).tolist() == [2, 4, 6]
    with pytest.raises(RuntimeError, match="single memory location"):
        torch.index_select(x, 0, torch.tensor([2, 1, 0]), out=x)


def test_arrays_write_as_tensors_do_but_their_elements_are_not_views(torch):
    assert "`=`, `+=` and `[:] =` do just what they did here" in prose("07-names")
    for make, swapped in [(torch.tensor, [2, 2]), (np.array, [2, 1])]:
        y = old = make([0, 1])
        y += 2
        y[:] = y - 1
        y = y + 10
        assert old.tolist() == [1, 2]
        old[0], old[1] = old[1], old[0]
        assert old.tolist() == swapped


def test_only_a_cast_to_integers_drops_the_fraction(torch):
    assert prose("09-dtypes").count("A cast to integers drops") == 2
    x = torch.tensor(0.5)
    assert [x.long().item(), x.double().item(), x.bool().item()] == [0, 0.5, True]


def test_a_write_drops_a_fraction_but_does_not_cast_everything(torch):
    assert "an integer `x` silently drops the fraction of `value`" in prose("09-dtypes")
    x = torch.zeros(2, dtype=torch.uint8)
    x[0] = 3.5
    assert x[0] == 3
    with pytest.raises(RuntimeError, match="without overflow"):
        x[0] = 300


def test_the_default_dtype_leaves_other_floats_alone(torch):
    assert "Python's floats and functions such as `ones` give the new dtype" in prose("09-dtypes")
    x = torch.ones(1)
    torch.set_default_dtype(torch.float64)
    try:
        assert torch.tensor(1.0).dtype == torch.ones(1).dtype == torch.float64
        assert (x * 2.0).dtype == torch.zeros_like(x).dtype == torch.float32
    finally:
        torch.set_default_dtype(torch.float32)


def test_arithmetic_is_recorded_and_some_operations_are_not(torch):
    for lesson in ("00-tour", "10-gradients"):
        assert "the arithmetic that you do with it is recorded" in prose(lesson)
    w = torch.tensor(1.0, requires_grad=True)
    assert [y.requires_grad for y in (w * 2, w > 0, torch.ones_like(w))] == [True, False, False]


def test_a_steeper_derivative_need_not_be_further_from_the_answer(torch):
    assert "A derivative does not say how far there is to go" in prose("10-gradients")
    near, far = (lambda rate: (rate * 10 - 21) ** 2), (lambda rate: (rate - 5) ** 2)
    assert derivative(torch, near, 2.0) < derivative(torch, far, 2.0) < 0


def test_enable_grad_undoes_no_grad_but_not_inference_mode(torch):
    assert "Turns it on again, inside a `no_grad` block" in prose("12-controlling")
    w = torch.tensor(1.0, requires_grad=True)
    for switch, recorded in [(torch.no_grad, True), (torch.inference_mode, False)]:
        with switch(), torch.enable_grad():
            assert (w * 2).requires_grad == recorded


def test_a_retained_graph_can_be_out_of_date_with_no_error(torch):
    assert "would be just as out of date, and raise no error" in prose("12-controlling")
    w = torch.tensor(3.0, requires_grad=True)
    scale = w * 2
    for target in [4.0, 5.0]:
        ((scale - target) ** 2).backward(retain_graph=True)
        with torch.no_grad():
            w -= 0.01 * w.grad
    assert scale == 6 != w * 2


def test_where_a_cpu_tensor_may_meet_a_gpu_tensor():
    assert "In elementwise arithmetic, a 0-d CPU tensor" in prose("13-devices")
    assert "A plain copy, such as `moved[:] = x`, is a transfer" in prose("13-devices")
    tensorkit.cuda.simulate()
    try:
        moved, two = tensorkit.zeros(2, device="cuda"), tensorkit.tensor(2.0)
        moved[:] = tensorkit.ones(2)
        assert (moved * two).tolist() == [2, 2]
        with pytest.raises(RuntimeError, match="same device"):
            tensorkit.stack([moved[0], two])
    finally:
        tensorkit.cuda.simulate(False)


def test_zeros_starts_at_version_zero(torch):
    assert "A tensor from `zeros` starts at 0" in prose("14-in-place")
    assert torch.zeros(3)._version == 0


def test_an_unrecorded_write_changes_later_derivatives_and_lacks_its_own(torch):
    assert "Later operations use the new numbers, but the write's own derivative is left out" in prose("14-in-place")

    def hidden_times_five(x):
        y = x * 2
        with torch.no_grad():
            y *= 5
        return y**2

    assert derivative(torch, hidden_times_five, 3.0) == (2 * 30) * 2


def test_a_write_to_one_element_twice_gives_a_gradient_to_the_value_that_lost(torch):
    assert "unless it writes to one element twice, as `h[[0, 0]] = v` does" in prose("14-in-place")
    v, h = torch.tensor([1.0, 2.0], requires_grad=True), torch.zeros(1)
    h[[0, 0]] = v
    h.backward()
    assert h.item() in (1, 2)
    assert v.grad.tolist() == [1, 1]


def test_a_piece_of_a_graph_can_be_written_to_only_if_taken_by_index(torch):
    assert "a row from a `for` loop, or a piece from `split`, that requires grad | An error" in prose("14-in-place")
    h = torch.ones(2, 2, requires_grad=True) * 2
    for piece in [*h, *h.split(1)]:
        with pytest.raises(RuntimeError, match="is a view and is being modified inplace"):
            piece += 1
    h[0] += 1


def test_a_kink_built_from_several_operations_can_give_nan(torch):
    assert "`(x**2).sqrt()` has the values of `abs`" in prose("15-surprising")
    assert derivative(torch, lambda x: (x**2).sqrt(), 0.0).isnan()
    for kinked in (torch.relu, torch.abs, lambda x: x.clamp(min=0), lambda x: torch.maximum(x, torch.tensor(0.0))):
        assert derivative(torch, kinked, -1.0) <= derivative(torch, kinked, 0.0) <= derivative(torch, kinked, 1.0)


@pytest.mark.parametrize(("bias", "gradients"), [(0.0, [0, 0]), (0.5, [3, 1])])
def test_a_zero_weight_learns_through_relu_if_its_bias_is_positive(torch, bias, gradients):
    assert "Start both `w` and `b` at 0" in prose("15-surprising")
    w, b = torch.tensor(0.0, requires_grad=True), torch.tensor(bias, requires_grad=True)
    (w * 3 + b).relu().backward()
    assert [w.grad, b.grad] == gradients


def test_a_batch_gives_a_useful_gradient_but_not_nearly_the_same(torch):
    assert "a useful estimate of that gradient" in prose("16-training")
    images, labels = map(torch.from_numpy, load_digits())
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(64, 32), torch.nn.ReLU(), torch.nn.Linear(32, 10))

    def gradient(rows):
        loss = torch.nn.functional.cross_entropy(model(images[rows]), labels[rows])
        return torch.cat([each.flatten() for each in torch.autograd.grad(loss, list(model.parameters()))])

    order = torch.randperm(len(images))
    whole, batch = gradient(order), gradient(order[:64])
    assert whole @ batch > 0
    assert (batch - whole).norm() > whole.norm() / 2


def test_batch_norm_treats_each_feature_by_itself(torch):
    assert "takes each **feature**, or column, subtracts its mean over the batch" in prose("17-evaluating")
    norm = torch.nn.BatchNorm1d(2)
    result = norm(torch.tensor([[1.0, 100.0], [3.0, 300.0]]))
    assert torch.allclose(result, torch.tensor([[-1.0, -1.0], [1.0, 1.0]]), atol=1e-4)
    assert torch.allclose(norm.running_mean, 0.1 * torch.tensor([2.0, 200.0]))
    assert torch.allclose(norm.running_var, 0.9 + 0.1 * torch.tensor([2.0, 20_000.0]))


def test_strict_false_forgives_names_but_not_shapes(torch):
    assert "A wrong shape is still an error" in prose("17-evaluating")
    layer = torch.nn.Linear(2, 2)
    assert layer.load_state_dict({}, strict=False).missing_keys == ["weight", "bias"]
    with pytest.raises(RuntimeError, match="size mismatch"):
        layer.load_state_dict({"weight": torch.ones(3, 2)}, strict=False)
