"""Random chains of views, indices and mixtures of dtypes, on both libraries."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import assert_agrees

dims, sizes = st.integers(-3, 3), st.sampled_from([-1, 1, 2, 3, 4, 6, 12])
bounds = st.sampled_from(["", "0", "1", "2", "-1", "-2", "9"])
basic = st.one_of(
    st.integers(-3, 2).map(str),
    st.builds("{}:{}:{}".format, bounds, bounds, st.sampled_from(["", "", "2", "3"])),
    st.sampled_from([":", "None", "..."]),
)
advanced = st.sampled_from(
    [
        "[0]",
        "[1, 0]",
        "[-1, -1]",
        "tensor([[0], [1]])",
        "tensor([[0, 1], [1, 1]]).t()",
        "tensor(1)",
        "b",
        "x > 1",
        "True",
    ]
)


def key_of(items):
    return (
        st.lists(items, min_size=1, max_size=3)
        .filter(lambda parts: parts.count("...") < 2)
        .map(lambda parts: f"[{', '.join(parts)},]")
    )


steps = st.one_of(
    key_of(basic),
    st.builds(".transpose({}, {})".format, dims, dims),
    st.builds(".{}({})".format, st.sampled_from(["squeeze", "unsqueeze", "flatten", "flip"]), dims),
    st.builds(
        ".{}({})".format, st.sampled_from(["view", "reshape", "expand"]), st.lists(sizes, min_size=1, max_size=4)
    ),
    st.sampled_from(
        [".reshape(-1)", ".view(-1)", ".view(2, -1)", ".reshape(-1, 1, 2)", ".squeeze()", ".movedim(0, -1)"]
    ),
    st.sampled_from([".diagonal(1)", ".unfold(-1, 2, 1)", ".chunk(2, -1)[-1]", ".unbind()[0]", ".mT"]),
    st.sampled_from([".clone()", ".contiguous()", ".double()", ".neg()", ".add(1)", ".add(counting(4))", ".detach()"]),
)


@given(st.lists(steps, min_size=1, max_size=5))
def test_chains_of_views(chain):
    assert_agrees(f"y = counting(2, 3, 4){''.join(chain)}; y, geometry(y), y.is_contiguous()")


@given(st.sampled_from(["", ".transpose(1, 2)", ".permute(2, 1, 0)[:2]"]), key_of(basic | advanced))
def test_reading_with_any_key(layout, key):
    assert_agrees(f"z = leaf(2, 3, 3); y = z{layout}{key}; (y * y).sum().backward(); y, y._base is z, z.grad")
    assert_agrees(
        f"y = counting(2, 3, 3){layout}{key}; [s for s, n in zip(y.stride(), y.shape) if n > 1 and y.numel()]"
    )


@given(key_of(basic | advanced), st.sampled_from(["= 7", "= tensor(7.0)", "= v", "= x[:, :1]", "+= 100"]))
def test_writing_with_any_key(key, assignment):
    assert_agrees(f"y = counting(2, 3, 3); y{key} {assignment}; y, y._version")


DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64"]


@pytest.mark.parametrize("operator", ["+", "-", "*", "/", "<", "+=", "*="])
def test_every_pair_of_dtypes(operator):
    tensors = [f"tensor({value}).to(torch.{name})" for name in DTYPES for value in ("[3.5]", "2.5")]
    for left, right in itertools.product(tensors[::2] if "=" in operator else tensors, [*tensors, "True", "2", "3.14"]):
        assert_agrees(f"y = {left}; y {operator} {right}; y")


@pytest.mark.filterwarnings("ignore:This overload")
@pytest.mark.parametrize(
    "call",
    [
        "y.add(2, w)",
        "torch.add(y, 2, w, out=empty(0))",
        "y.add_(-0.1, w)",
        "y.sub(2, w)",
        "y.sub_(tensor(0.5), w)",
        "y.addcmul(2, w, w)",
        "y.addcmul_(2, w, w)",
        "torch.addcdiv(y, 2, w, y)",
        "y.addcdiv_(2, w, w)",
        "y.add(w, 2)",
        "y.add(w, w)",
        "y.add(2, w, alpha=3)",
    ],
)
def test_the_factor_may_come_before_the_tensor(call):
    assert_agrees(f"y, w = tensor([1.0, 3.0]), tensor([2.0, 5.0]); {call}, y")


@pytest.mark.parametrize("source", ["x", "x.t()", "x[:1]", "x[:0]", "x[:, ::2]", "x[:1].expand(4, 3)", "leaf(2, 1)"])
def test_transposing_any_matrix(source):
    assert_agrees(f"y = {source}; z = y.t(); z, geometry(z), z._base is None, z.is_contiguous(), z.reshape(-1)")
