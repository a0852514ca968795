"""The links of an OperationView, against two oracles that share no code with it.

One is PyTorch's Jacobian on random numbers, where no derivative is zero by chance. The other is each operation's
definition, written out in indices. The view itself is given the worst numbers: all zeros, integers and bools.
"""

import numpy as np
import pytest
from explain.libraries import import_pytorch

from tensorkit.explain.operation.describing import describe_operation


def links(function, *args, **kwargs):
    """For each element of each result: the input elements of its value, and those that chose them."""
    facts = describe_operation(function, args, kwargs)
    assert (facts.doubts, facts.no_links, facts.follows_all) == ((), "", True)
    assert all(tensor.is_whole for tensor in facts.tensors)
    for source, targets in facts.reach.items():
        assert set(targets) == {place for place, each in facts.origins.items() if source in each.values + each.choosers}
    first = len(facts.inputs)
    return {(at - first, index): (set(each.values), set(each.choosers)) for (at, index), each in facts.origins.items()}


def compiled(code, torch):
    return eval(f"lambda a, b=None, c=None: ({code})", {"torch": torch, "F": torch.nn.functional})


M, IMAGE = (2, 3), (1, 1, 4, 4)
DIFFERENTIABLE = [
    ("a * b", M, (3,)),
    ("a / b - a", M, (2, 1)),
    ("(a @ b).relu()", M, (3, 2)),
    ("a @ b", (2, 1, 2), (2, 2)),
    ("F.linear(a, b, c)", M, (2, 3), (2,)),
    ("torch.addmm(c, a, b)", M, (3, 2), (2,)),
    ("torch.outer(a, b)", (2,), (3,)),
    ("torch.kron(a, b)", (2, 1), (1, 2)),
    ("torch.einsum('ij,ji->', a, b)", M, (3, 2)),
    ("torch.einsum('ii->i', a)", (3, 3)),
    ("torch.einsum('ij,jk,k->i', a, b, c)", M, (3, 2), (2,)),
    ("a.trace()", (3, 3)),
    ("a.sum(0), a.mean(1, keepdim=True), a.prod(1)", M),
    ("a.amax(0), a.min(1).values, a.median(1).values", M),
    ("a.var(1), a.logsumexp(0), a.norm(dim=1)", M),
    ("a.softmax(0), a.log_softmax(1)", M),
    ("a.cumsum(1), a.cumprod(1), a.cummax(1).values", M),
    ("a.sort(1).values, a.topk(2).values", M),
    ("a.clamp(-0.5, 0.5), a.abs(), F.hardtanh(a), F.gelu(a)", M),
    ("torch.maximum(a, b)", M, M),
    ("a.tril(), a.flip(1), a.roll(1, 1), a.diff()", M),
    ("a.t().reshape(2, 3), a[:, ::2], a.repeat(1, 2), a[:, None].expand(2, 2, 3)", M),
    ("torch.cat([a, b], 1), torch.stack([a, b], 1)", M, M),
    ("a.chunk(2, 1)", M),
    ("F.pad(a, (1, 2), mode='reflect'), F.pad(a, (1, 0))", M),
    ("F.conv1d(a, b, c, stride=2, padding=2, dilation=2)", (1, 2, 5), (2, 2, 2), (2,)),
    ("F.conv2d(a, b, padding='same')", IMAGE, (1, 1, 2, 2)),
    ("F.conv2d(a, b, groups=2)", (1, 2, 2, 3), (2, 1, 2, 2)),
    ("F.conv_transpose2d(a, b, stride=2)", (1, 1, 2, 2), (1, 1, 3, 3)),
    ("F.max_pool2d(a, 2, 2, 1), F.avg_pool2d(a, 3, 2, ceil_mode=True)", IMAGE),
    ("F.adaptive_avg_pool2d(a, 3), F.unfold(a, 2, stride=2)", IMAGE),
    ("F.interpolate(a, scale_factor=2.0, mode='bilinear')", (1, 1, 2, 3)),
    ("F.batch_norm(a, None, None, b, c, training=True)", (2, 2, 2), (2,), (2,)),
    ("F.layer_norm(a, (3,), b, c)", M, (3,), (3,)),
    ("F.group_norm(a, 2), F.instance_norm(a), F.normalize(a)", (1, 4, 3)),
    ("F.scaled_dot_product_attention(a, b, c, is_causal=True)", (1, 3, 2), (1, 3, 2), (1, 3, 2)),
    ("F.mse_loss(a, b, reduction='none'), F.cosine_similarity(a, b)", M, M),
    ("a.clone().index_add_(0, torch.tensor([1, 1]), b)", M, M),
]


@pytest.mark.parametrize("case", DIFFERENTIABLE, ids=lambda case: case[0])
def test_links_at_zero_are_where_the_jacobian_can_be_nonzero(torch, case):
    code, *shapes = case
    found = links(compiled(code, torch), *(torch.zeros(shape) for shape in shapes))
    assert {place: values for place, (values, _) in found.items() if values} == jacobian_pattern(code, tuple(shapes))


def jacobian_pattern(code, shapes, known={}):  # noqa: B006
    if (code, shapes) not in known:
        pytorch, pattern = import_pytorch(), {}
        function = compiled(code, pytorch)
        random = np.random.default_rng(0)
        is_piecewise = any(word in code for word in ("max", "min", "med", "sort", "relu", "clamp"))
        for _ in range(16 if is_piecewise else 1):
            inputs = tuple(pytorch.tensor(random.normal(size=shape)) for shape in shapes)
            as_tuple = lambda *inputs: made if isinstance(made := function(*inputs), tuple) else (made,)
            for result, blocks in enumerate(pytorch.autograd.functional.jacobian(as_tuple, inputs)):
                for at, block in enumerate(blocks):
                    split = block.ndim - len(shapes[at])
                    for index in (block.abs() > 1e-12).nonzero().tolist():
                        pattern.setdefault((result, tuple(index[:split])), set()).add((at, tuple(index[split:])))
        known[code, shapes] = pattern
    return known[code, shapes]


def row(at, i):
    return {(at, (i, j)) for j in range(3)}


def both(i, j):
    return {(0, (i, j)), (1, (i, j))}


WITHOUT_GRADIENT = [
    ("a.argmax(1)", "float32 int64", lambda i: row(0, i)),
    ("a.argsort(dim=1, stable=True)", "float32 int64", lambda i, j: row(0, i)),
    ("a.sum(1)", "int64 uint8 bool float16 bfloat16", lambda i: row(0, i)),
    ("a.any(1)", "bool int64", lambda i: row(0, i)),
    ("a.all(1)", "bool int64", lambda i: row(0, i)),
    ("a.count_nonzero(1)", "float32", lambda i: row(0, i)),
    ("a @ b.t()", "int64", lambda i, j: row(0, i) | row(1, j)),
    ("a * b", "int64 bool", both),
    ("a & b", "int64 bool", both),
    ("a | b", "int64 bool", both),
    ("a == b", "float32 int64 bool", both),
    ("a > b", "float32 int64", both),
    ("torch.logical_and(a, b)", "float32 bool", both),
    ("a == 7", "float32 int64", lambda i, j: {(0, (i, j))}),
    ("a > 1e6", "float32", lambda i, j: {(0, (i, j))}),
    ("a.isnan()", "float32", lambda i, j: {(0, (i, j))}),
    ("a.floor().sign().long()", "float32", lambda i, j: {(0, (i, j))}),
    ("a.detach() + b.data", "float32", both),
    ("F.one_hot(a, 4)", "int64", lambda i, j, k: {(0, (i, j))}),
    ("torch.zeros_like(a) + b", "float32", lambda i, j: {(1, (i, j))}),
]


@pytest.mark.parametrize(("code", "dtypes", "expected"), WITHOUT_GRADIENT, ids=[each[0] for each in WITHOUT_GRADIENT])
def test_links_where_there_is_no_gradient(torch, code, dtypes, expected):
    for dtype in dtypes.split():
        for value in (0, 1):
            a, b = (torch.full((2, 3), value, dtype=getattr(torch, dtype)) for _ in range(2))
            found = links(compiled(code, torch), a, b)
            assert found == {place: (expected(*place[1]), set()) for place in found}, (dtype, value)


INDEX = np.array([[2, 0, 0], [1, 1, 2]])
ORDER = np.array([[2, 0, 1], [1, 2, 0]])
MASK = np.array([[True, False, True], [False, False, True]])
CHOSEN = [
    ("a.gather(1, b)", INDEX, lambda i, j: ({(0, (i, INDEX[i, j]))}, {(1, (i, j))})),
    ("a.t()[b]", INDEX, lambda i, j, k: ({(0, (k, INDEX[i, j]))}, {(1, (i, j))})),
    ("F.embedding(b, a.t())", INDEX, lambda i, j, k: ({(0, (k, INDEX[i, j]))}, {(1, (i, j))})),
    ("a.index_select(1, b[0])", INDEX, lambda i, j: ({(0, (i, INDEX[0, j]))}, {(1, (0, j))})),
    ("a[b[1, 0]]", INDEX, lambda j: ({(0, (1, j))}, {(1, (1, 0))})),
    (
        "torch.zeros_like(a).scatter_add(1, b, a)",
        INDEX,
        lambda i, j: tuple({(at, (i, k)) for k in range(3) if INDEX[i, k] == j} for at in (0, 1)),
    ),
    (
        "torch.zeros_like(a).scatter(1, b, a)",
        ORDER,
        lambda i, j: tuple({(at, (i, k)) for k in range(3) if ORDER[i, k] == j} for at in (0, 1)),
    ),
    ("a.masked_fill(b, 0)", MASK, lambda i, j: (set() if MASK[i, j] else {(0, (i, j))}, {(1, (i, j))})),
    ("torch.where(b, a, a.flip(0))", MASK, lambda i, j: ({(0, (i if MASK[i, j] else 1 - i, j))}, {(1, (i, j))})),
    ("a * b", MASK, lambda i, j: (both(i, j), set())),
]


@pytest.mark.parametrize(("code", "chooser", "expected"), CHOSEN, ids=[each[0] for each in CHOSEN])
def test_an_index_or_a_mask_chooses_among_equal_values(torch, code, chooser, expected):
    for dtype in (torch.float32, torch.int64):
        found = links(compiled(code, torch), torch.zeros(2, 3, dtype=dtype), torch.tensor(chooser))
        assert found == {place: expected(*place[1]) for place in found}


def test_a_write_through_a_view_is_followed(torch):
    def function(a, b):
        column = a[:, 0]
        a[0] += b
        a[1, 0] = 5
        return column

    found = links(function, torch.zeros(2, 3), torch.zeros(3))
    assert found == {(0, (0,)): ({(0, (0, 0)), (1, (0,))}, set()), (0, (1,)): (set(), set())}


def test_dropout_links_the_elements_that_this_draw_kept(torch):
    torch.manual_seed(3)
    found = links(torch.nn.Dropout(0.5), torch.zeros(12))
    kept = torch.nn.functional.dropout(torch.ones(12), 0.5).tolist()
    assert 0 < kept.count(0) < 12
    assert found == {(0, (i,)): ({(0, (i,))} if kept[i] else set(), set()) for i in range(12)}


def test_a_recurrent_layer_reads_the_past_and_not_the_future(torch):
    layer = torch.nn.GRU(1, 1)
    found = links(lambda x: layer(x)[0], torch.zeros(5, 1))
    for step in range(5):
        assert {index for at, index in found[0, (step, 0)][0] if at == 0} == {(i, 0) for i in range(step + 1)}


def test_of_big_tensors_the_drawn_elements_are_followed(torch):
    facts = describe_operation(lambda a, b: (a @ b).relu().softmax(0), (torch.zeros(40, 30), torch.zeros(30, 40)), {})
    a, b, result = facts.tensors
    assert not facts.follows_all and not result.is_whole
    for (_, (_, j)), origin in facts.origins.items():
        assert set(origin.values) == {(0, index) for index in a.drawn} | {(1, (k, j)) for k in b.kept[0]}


@pytest.mark.parametrize(
    ("code", "doubt"),
    [
        ("a / a.max().item()", "values left the tensors through item()"),
        ("a if a.sum() > 0 else -a", "values left the tensors through bool()"),
        ("torch.from_numpy(a.numpy() * 2)", "values left the tensors through numpy()"),
        ("a[: a.argmax()]", "a slice's bound"),
        ("a[a > 1]", "the shape of its result depends on the values"),
    ],
)
def test_what_cannot_be_followed_is_said(torch, code, doubt):
    facts = describe_operation(compiled(code, torch), (torch.tensor([1.0, 2.0, 3.0]),), {})
    assert doubt in " ".join(facts.doubts)
