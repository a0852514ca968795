"""Results lie in memory as PyTorch's do, and share it when they do, however the input is laid out."""

import numpy as np
import pytest
from oracle import assert_agrees, pytorch

import tensorkit

# x is laid out in each of the ways below. y has the same shape, and is contiguous.
EXPRESSIONS = """
    torch.cat([x, x]); torch.cat([x, x], 1); torch.cat([x, y], -1); torch.cat([x, torch.tensor([])]); torch.dstack([x])
    torch.stack([x, x]); torch.stack([x, x], 1); torch.stack([x, x], 2); torch.stack([x, x], -1)
    torch.stack([x[0], x[0]], -1); x.roll(1, 1); x.roll(1); x.roll((1, 0), (2, 3)); x.flip(1); x.rot90(1, (2, 3))
    x.cumsum(1); x.softmax(1); x.sort(1); x.topk(1, 1); x.diff(prepend=x); x.tril(); x.sum(2, keepdim=True); x.max(1)
    x.quantile(torch.tensor([0.2, 0.5]), 2); x.unique(dim=1); x.repeat(1, 1, 1, 1); x[i]; x[:, i]; x[x > 0]; x[...]
    x.index_select(1, i); x.index_fill(1, i, 1); x.masked_fill(y > 0, 1); torch.where(y > 0, x, x); x + y; y * x
    2**x; 2 / x; x**2; x + x[0, :, :1, :1]; x.clone(); x.to(torch.float32); x.half(); x.type_as(y); x.contiguous()
    x.contiguous(memory_format=last); x.to(memory_format=last); x.to(memory_format=torch.contiguous_format)
    x.double(memory_format=last); x.clone(memory_format=last); torch.zeros_like(x, memory_format=last)
    torch.empty(x.shape, memory_format=last); x[..., None].contiguous(memory_format=torch.channels_last_3d)
    y.resize_as_(x, memory_format=torch.preserve_format); y.resize_(x.shape, memory_format=last); y.set_(x)
    y if x.is_contiguous(memory_format=last) else x
    torch.as_tensor(x); torch.asarray(x); torch.asarray(x, copy=True); x.flatten(1); x.flatten(1, 1); x.ravel()
    x.squeeze(); torch.atleast_3d(x); torch.broadcast_tensors(x, y[0]); x @ y.mT; torch.linalg.qr(x); torch.cdist(x, x)
    einsum('abcd->abcd', x); einsum('abcd->dca', x); einsum('bqhd,bkhd->bhqk', x, y); einsum('bqhk,bqhd->bkhd', x, x)
    einsum('abcd,ed->aebc', x, y[0, 0]); einsum('abcd,ed->eabc', x, y[0, 0]); einsum('abcd,d->cba', x, y[0, 0, 0])
"""
SHAPES = [(2, 3, 4, 5), (1, 3, 4, 5), (2, 1, 4, 5), (2, 3, 1, 1)]
OUTER_TO_INNER = [(0, 1, 2, 3), (0, 2, 3, 1), (0, 2, 1, 3), (3, 2, 1, 0)]


def layouts(torch, code, shape, order, is_cropped):
    torch.manual_seed(0)
    memory = torch.randn([shape[dim] + (is_cropped and dim == 2) for dim in order])
    x = memory.permute(np.argsort(order).tolist())[:, :, : shape[2]].detach()
    names = {"torch": torch, "einsum": torch.einsum, "last": torch.channels_last}
    results = eval(code, {**names, "x": x, "y": torch.randn(shape), "i": torch.tensor([0, 0])})
    return [
        {
            "strides": [stride for stride, size in zip(each.stride(), each.shape, strict=True) if size > 1],
            "is x": each is x,
            "shares": each.untyped_storage().data_ptr() == x.untyped_storage().data_ptr(),
        }
        for each in (results if isinstance(results, tuple) else [results])
    ]


@pytest.mark.parametrize("code", [each.strip() for each in EXPRESSIONS.strip().replace("\n", ";").split(";")])
def test_strides_and_sharing(code):
    for shape in SHAPES:
        for order in OUTER_TO_INNER:
            for is_cropped in (False, True):
                case = compile(code, "<case>", "eval"), shape, order, is_cropped
                assert layouts(tensorkit, *case) == layouts(pytorch(), *case), case


@pytest.mark.parametrize(
    "code",
    [
        "x.to(memory_format=torch.channels_last)",
        "x.is_contiguous(memory_format=torch.channels_last)",
        "x.contiguous(memory_format='channels_last')",
        "torch.empty(2, memory_format=torch.preserve_format)",
        "torch.channels_last, pickle.loads(pickle.dumps(torch.channels_last_3d))",
        "counting(2, 3, 2, 2).to(memory_format=torch.channels_last).view(2, -1)",
        "x[0]._is_view(), x.detach()._is_view(), x.is_sparse, x.is_meta, x.is_nested",
        "geometry(v.set_(x.untyped_storage(), 1, (4, 2))), x.untyped_storage().nbytes(), v._version",
        "geometry(v.set_(x[1], 1, (2,))), v.set_()",
        "v.set_(i)",
        "u.set_(v)",
    ],
)
def test_asking_for_a_layout(code):
    assert_agrees(code)
