"""What the name of a function in PyTorch or NumPy says of it: that it copies, reshapes or writes."""

import ast


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


RESHAPES = _words("reshape reshape_as flatten ravel")
COPIES = RESHAPES | _words(
    """clone copy deepcopy contiguous ascontiguousarray asfortranarray tensor Tensor as_tensor new_tensor array asarray
    asanyarray FloatTensor DoubleTensor LongTensor to type type_as astype float double half bfloat16 long int short
    char byte bool float16 float32 float64 int8 int16 int32 int64 uint8 cpu cuda numpy index_select masked_select
    gather take take_along_dim take_along_axis compress narrow_copy flip fliplr flipud rot90 roll repeat tile
    repeat_interleave cat concat concatenate stack hstack vstack dstack column_stack"""
)
# These end in an underscore, but change how a tensor reads its memory or how autograd treats it.
NOT_WRITES = _words(
    """requires_grad_ detach_ t_ transpose_ swapaxes_ swapdims_ squeeze_ unsqueeze_ as_strided_ resize_ resize_as_ set_
    share_memory_"""
)
NUMPY_METHODS_THAT_WRITE = _words("fill sort partition put")
FUNCTIONS_THAT_WRITE = _words("copyto put putmask place fill_diagonal put_along_axis shuffle at")
LIBRARIES = _words("tensorkit torch numpy builtins")


def called(node: ast.AST | None) -> str:
    """The last word of what a call calls: "clone" for `x.clone()` and `torch.clone(x)`."""
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "attr", getattr(function, "id", "")))
