"""The arithmetic of views, checked by brute force."""

import itertools
import math

from hypothesis import given
from hypothesis import strategies as st

from tensorkit.core import strides
from tensorkit.core.strides import Geometry

geometries = st.lists(st.tuples(st.integers(1, 4), st.sampled_from([0, 1, 2, 3, 4, 6, 8, 12])), max_size=3).map(
    lambda axes: strides.from_axes(axes, 5)
)


def positions(geometry):
    indices = itertools.product(*map(range, geometry.shape))
    return [geometry.offset + sum(map(math.prod, zip(index, geometry.strides, strict=True))) for index in indices]


def shapes_of(count):
    sizes = [size for size in range(1, count + 1) if count % size == 0]
    return [shape for ndim in (1, 2, 3) for shape in itertools.product(sizes, repeat=ndim) if math.prod(shape) == count]


@given(geometries)
def test_a_view_is_found_exactly_when_some_strides_give_the_same_walk(geometry):
    walk = positions(geometry)
    for shape in shapes_of(len(walk)):
        # Each stride is forced: it is how far the first step along that axis goes.
        forced = [
            walk[leap] - walk[0] if size > 1 else 0 for size, leap in zip(shape, strides.row_major(shape), strict=True)
        ]
        view = strides.view(geometry, shape)
        assert (view is not None) == (positions(Geometry(shape, tuple(forced), walk[0])) == walk)
        assert view is None or positions(view) == walk


@given(geometries)
def test_contiguous_dense_and_span_mean_what_they_say(geometry):
    walk = positions(geometry)
    block = list(range(5, 5 + len(walk)))
    assert strides.is_contiguous(geometry) == (walk == block)
    assert strides.is_dense(geometry) == (sorted(walk) == block)
    assert strides.span(geometry) == max(walk) - min(walk) + 1
