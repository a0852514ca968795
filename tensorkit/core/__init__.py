"""The heart of tensorkit. It can train a model by itself, though PyTorch's names for things are added elsewhere.

Each file imports only those before it. Names from `declarations` are for type checkers, and may point ahead.

dtypes      the element types, and which one a mixture gives
strides     where each element lies in memory, and so what a view is
metadata    dtype, shape, strides and device: a tensor without its values
grad_mode   whether operations are being recorded
storage     the memory, and the version counter that notices writes
tensor      metadata, an offset and a storage
graph       what is recorded of each operation
op          `apply`, which every operation goes through, and the plans that it runs
pointwise   broadcasting and type promotion
views       results that share their input's memory
basic_ops   add, multiply, sum, copy, slice and reshape, with their derivatives
in_place    writes, and how they change the graph
backward    the backward pass
"""
