"""A remembered plan must never answer for a call that only looks the same."""

import math
import threading

import pytest

import tensorkit as torch
from tensorkit.core.op import Op, apply, plans
from tensorkit.planning import cache


def test_equal_numbers_of_different_types_give_different_dtypes():
    mask = torch.tensor([True])
    assert [(mask * one).dtype for one in (True, 1, 1.0)] == [torch.bool, torch.int64, torch.float32]


@pytest.mark.parametrize(
    "make",
    [
        lambda zero: torch.ones(1) * zero,
        lambda zero: torch.full((1,), zero),
        lambda zero: torch.ones(1).fill_(zero),
        lambda zero: torch.ones(1).masked_fill(torch.tensor([True]), zero),
        lambda zero: torch.tensor([math.nan]).nan_to_num(zero),
    ],
)
def test_the_two_zeros_stay_apart(make):
    assert [math.copysign(1, make(zero).item()) for zero in (0.0, -0.0, 0.0)] == [1, -1, 1]


@pytest.mark.parametrize(
    "call",
    [
        lambda x, two: x.view(two, 3),
        lambda x, two: x.reshape((two, 3)),
        lambda x, two: x.sum(two - 1),
        lambda x, two: x.sum((two - 1,)),
        lambda x, two: x.softmax(two - 1),
        lambda x, two: x.transpose(0, two - 1),
        lambda x, two: x.unsqueeze(two),
        lambda x, two: x.expand(two, 3),
        lambda x, two: x.topk(two),
        lambda x, two: x[:two],
        lambda x, two: torch.zeros(two, 3),
        lambda x, two: torch.cat([x, x], two - 1),
    ],
)
def test_a_float_is_refused_after_the_equal_integer_was_accepted(call):
    call(torch.ones(2, 3), 2)
    with pytest.raises(TypeError):
        call(torch.ones(2, 3), 2.0)


def test_plans_follow_the_default_dtype():
    def dtypes():
        counts = torch.arange(3)
        return {each.dtype for each in (counts / 2, counts * 0.5, counts.sin(), torch.zeros(2), torch.rand(2))}

    assert dtypes() == {torch.float32}
    torch.set_default_dtype(torch.float64)
    try:
        assert dtypes() == {torch.float64}
    finally:
        torch.set_default_dtype(torch.float32)
    assert dtypes() == {torch.float32}


def test_a_warning_is_given_on_every_call_that_earns_it():
    for _ in range(2):
        with pytest.warns(UserWarning, match="uint8"):
            torch.ones(2)[torch.tensor([1, 0], dtype=torch.uint8)]


def test_changing_indices_and_rates_need_no_new_plans():
    data, w = torch.ones(300, 2), torch.ones(2, requires_grad=True)
    optimizer = torch.optim.AdamW([w])

    def iterate(start, stop):
        for index in range(start, stop):
            optimizer.param_groups[0]["lr"] = 1 / (index + 1)
            (data[index] * w + data[index : index + 2] * index).sum().backward()
            optimizer.step()

    iterate(1, 10)
    before = plans.misses
    iterate(10, 200)
    assert plans.misses == before


def test_stacking_a_growing_list_does_not_fill_the_cache(monkeypatch):
    monkeypatch.setattr(cache, "MOST_KEYS", 1000)
    history = [torch.ones(())] * 100
    for _ in range(100):
        history.append(torch.ones(()))
        assert torch.stack(history).sum() == len(history)
    assert count_plans(plans.tree) < 30


def test_ever_new_shapes_do_not_fill_the_cache(monkeypatch):
    monkeypatch.setattr(cache, "MOST_PLANS", 20)
    plans.clear()
    for length in range(1, 50):
        assert torch.ones(length).sum() == length
    assert 0 < count_plans(plans.tree) <= 20


def count_plans(tree):
    count, branches = 0, [tree]
    for branch in branches:
        count += None in branch
        branches += [each for key, each in branch.items() if key is not None]
    return count


def test_the_first_call_of_its_kind_is_recorded_like_the_later_ones():
    base = torch.ones(2, 3)
    view = base[0].requires_grad_(False)
    base.requires_grad_()
    plans.clear()
    assert [(torch.ones(3) * view).requires_grad for _ in range(2)] == [True, True]


def test_the_rule_decides_dtype_strides_and_memory():
    class Careless(Op):
        def rule(self, input):
            return input.new(dtype=torch.int64)

        def forward(self, xp, input):
            return input

    narrow = torch.arange(6, dtype=torch.int32).view(2, 3).t()
    result = apply(Careless(), narrow)
    assert (result.dtype, result.stride(), result.numpy().strides) == (torch.int64, (2, 1), (16, 8))
    assert result.tolist() == narrow.tolist()
    assert apply(Careless(), result).data_ptr() != result.data_ptr()


def test_threads_can_share_a_plan():
    x, results = torch.ones(300, 300), []
    threads = [
        threading.Thread(target=lambda: results.extend((x @ x / 0)[0, 0].item() for _ in range(5))) for _ in "abc"
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [math.inf] * 15
