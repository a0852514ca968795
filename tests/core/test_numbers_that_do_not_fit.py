"""A number that a dtype cannot hold is refused in just the places where PyTorch refuses it."""

import pytest
from oracle import assert_agrees

PLACES = """
    t.masked_fill(b, n); t.masked_fill_(b, tensor(n)); torch.full((3,), n, dtype=t.dtype); t.new_full((1,), n)
    torch.full_like(t, n); t.fill_(n); t[0].fill_(n); t.fill_(tensor(n)); t.clamp(min=n); t.clamp_max_(n); t.copy_(n)
    t.__setitem__(0, n) or t; t.__setitem__(b, n) or t; t.index_fill(0, i - 1, n); t.index_fill(0, i - 1, tensor(n))
    t.scatter(0, i - 1, n); torch.where(b, t, n); torch.nn.functional.pad(t, (1, 1), value=n)
    t.add(t, alpha=n); t.addcmul(t, t, value=n); t.index_add(0, i - 1, t, alpha=n); t + n; t * n; t == n; t ** abs(n)
    t.addmm(t[:, None], t[None], alpha=n); torch.linspace(0, n, 2, dtype=t.dtype); t.diag().fill_diagonal_(n)
    tensor([n], dtype=t.dtype)
"""


@pytest.mark.parametrize(("dtype", "number"), [("float16", -1e9), ("float16", -60000.0), ("uint8", 300), ("int8", 100)])
@pytest.mark.parametrize("code", [each.strip() for each in PLACES.strip().replace("\n", ";").split(";")])
def test_refused_where_pytorch_refuses(code, dtype, number):
    assert_agrees(f"t, n = i.to(torch.{dtype}), {number}; {code}")


@pytest.mark.parametrize(
    "code",
    [
        "v.half().masked_fill(b, -inf), v.half().fill_(torch.finfo(torch.float16).min)",
        "v.bfloat16().fill_(torch.finfo(torch.float32).min)",
        "v.half().uniform_(-1e9, 0)",
    ],
)
def test_the_edges_of_16_bit_floats(code):
    assert_agrees(code)
