import numpy as np
import pytest
from explain.libraries import import_pytorch
from hypothesis import given
from hypothesis.extra import numpy as arrays

import tensorkit
from tensorkit.explain.inspect.autograd_state import with_gradients
from tensorkit.explain.inspect.footprints import by_storage
from tensorkit.explain.inspect.values import sample, short_text, values_text
from tensorkit.explain.memory import links
from tensorkit.explain.memory.facts import describe_memory
from tensorkit.explain.memory.text import Detail, Narrator, plain_text, summary


def text(**objects):
    return plain_text(describe_memory(objects), Detail())


def about(name, index, detail=None, **objects):
    [storage] = describe_memory(objects).storages
    [reader] = [reader for reader in storage.readers if reader.name == name]
    return Narrator(storage, detail or Detail()).about_element(reader, index)


def teviews_of_a_numpy_array_and_a_copy(torch):
    x = torch.arange(10, 16).reshape(2, 3)
    assert text(x=x, col=x[:, 1], a=x.numpy(), flat=x.t().reshape(-1)).splitlines() == [
        "Storage A, cpu, int64, 48 bytes: [10, 11, 12, 13, 14, 15]",
        "  x = [[10, 11, 12], [13, 14, 15]]: shape (2, 3), stride (3, 1), offset 0, version 0",
        "  col = [11, 14]: shape (2,), stride (3,), offset 1, version 0",
        "  a = [[10, 11, 12], [13, 14, 15]]: NumPy array, shape (2, 3), stride (3, 1) = (24, 8) bytes, offset 0",
        "Storage B, cpu, int64, 48 bytes: [10, 13, 11, 14, 12, 15]",
        "  flat = [10, 13, 11, 14, 12, 15]: shape (6,), stride (1,), offset 0, version 0",
        "x, col and a share storage A. flat has its own storage.",
    ]


def test_a_sentence_works_out_the_location_unless_strides_are_hidden(torch):
    x = torch.arange(6).reshape(2, 3)
    also = "of storage A. So is x[1, 1]: a write to one shows in both."
    assert about("col", (1,), x=x, col=x[:, 1]) == f"col[1] is location 1 + 1×3 = 4 {also}"
    assert about("col", (1,), Detail(strides=False), x=x, col=x[:, 1]) == f"col[1] is location 4 {also}"
    assert about("x", (0, 0), x=x, col=x[:, 1]).endswith("Nothing else drawn here reads it.")


def test_one_storage_with_no_element_in_common(torch):
    x = torch.arange(4)
    assert text(even=x[::2], odd=x[1::2]).endswith(
        "even and odd share storage A. But even and odd have no element in common."
    )


def test_a_slice_shows_the_whole_storage_that_it_keeps_alive(torch):
    assert text(s=torch.arange(5)[3]).splitlines()[:2] == [
        "Storage A, cpu, int64, 40 bytes: [0, 1, 2, 3, 4]",
        "  s = 3: shape (), stride (), offset 3, version 0",
    ]
    assert text(a=torch.arange(5)[3:].numpy()).startswith("Storage A, cpu, int64, 40 bytes: [0, 1, 2, 3, 4]")


def test_empty_tensors(torch):
    assert "e = []: shape (0, 3)" in text(e=torch.zeros(0, 3), a=np.zeros(0))


def test_stride_zero(torch):
    wide = torch.arange(2).expand(3, 2)
    assert "So are wide[0, 1] and wide[1, 1]" in about("wide", (2, 1), wide=wide)
    assert "dashed cells of wide take no memory" in text(wide=wide)


def test_negative_strides():
    a = np.arange(4, dtype="int32")
    assert "back = [3, 2, 1, 0]: NumPy array, shape (4,), stride (-1,) = (-4,) bytes, offset 3" in text(back=a[::-1])
    assert about("back", (1,), a=a, back=a[::-1]).startswith(
        "back[1] is location 3 + 1×(-1) = 2 of storage A. So is a[2]"
    )


def test_dtypes_of_different_sizes_meet_in_bytes():
    wide = np.array([1, 258], dtype="<u2")
    assert "raw bytes in hexadecimal, 4 bytes: [01, 00, 02, 01]" in text(wide=wide, narrow=wide.view("u1"))
    assert about("wide", (1,), wide=wide, narrow=wide.view("u1")).startswith(
        "wide[1] is bytes 2 to 3 of storage A. It overlaps narrow[2] and narrow[3]"
    )


def test_a_stride_that_is_no_whole_number_of_elements():
    records = np.array([(1, 10), (2, 20)], dtype=[("tag", "u1"), ("size", "<i4")])
    assert "f = [10, 20]: NumPy array, shape (2,), int32, stride (5,) bytes, offset 1 bytes" in text(f=records["size"])


def test_a_tensor_on_part_of_an_array_keeps_its_own_offset(torch):
    a = np.arange(5)
    assert "t = [2, 3, 4]: shape (3,), stride (1,), offset 0, starts at location 2" in text(
        a=a, t=torch.from_numpy(a[2:])
    )


def test_two_names_for_one_object(torch):
    x = torch.ones(1)
    assert "y = [1.]: same object as x," in text(x=x, y=x)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "int16", "int32", "int64", "half", "bfloat16", "float", "double"])
def test_each_dtype_is_read_from_its_bytes(torch, dtype):
    x = torch.tensor([0, 3, 100]).to(getattr(torch, dtype))
    assert [float(cell.exact) for cell in sample(x).cells()] == [0, 3, 100]


def views_of(shape):
    base = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    return (
        arrays.basic_indices(shape).map(lambda index: (base, base[index])).filter(lambda pair: pair[1].base is not None)
    )


@given(arrays.array_shapes(min_dims=0, max_dims=5, max_side=10).flatmap(views_of))
def test_every_drawn_cell_holds_the_arrays_value_and_names_its_location(case):
    base, view = case
    [storage] = describe_memory({"view": view}).storages
    [reader] = storage.readers
    cells = list(reader.values.cells())
    assert bool(cells) == bool(view.size)
    for cell in cells:
        assert int(cell.exact) == view[cell.index] == base.flat[reader.locations_of(cell.index).start]


@pytest.mark.parametrize(
    ("number", "expected"),
    [(2, "2."), (-0.0, "-0."), (0.1, "0.1"), (1.00001, "1.000"), (1234.5, "1234."), (1e-7, "1e-07"), ("-inf", "-inf")],
)
def test_floats_look_like_floats(number, expected):
    assert short_text(np.float32(number)) == expected


def test_more_than_two_axes(torch):
    assert values_text(sample(torch.arange(4).reshape(2, 1, 1, 2))) == "at [0, 0] [[0, 1]], at [1, 0] [[2, 3]]"


def test_a_big_tensor_says_what_is_left_out(torch):
    big = torch.arange(10_000).reshape(100, 100)
    assert "Only 16 of the 10,000 elements of big and 16 of the 10,000 locations of storage A are drawn." in text(
        big=big
    )
    assert "So is an element of big that is not drawn" in about("one", (), big=big, one=big[50, 50])


def test_too_many_names_are_listed_as_left_out():
    facts = describe_memory({f"a{i}": np.ones(1) for i in range(14)})
    assert len(facts.storages) == 12
    assert summary(facts, Detail()).endswith("There is no room for a12 and a13. Each of those has its own storage.")


def test_gradients_follow_their_tensors(torch):
    w = torch.ones(2, requires_grad=True)
    y = w * 3
    y.sum().backward()
    assert list(with_gradients({"w": w, "y": y})) == ["w", "w.grad", "y"]
    assert list(with_gradients({"w": w, "g": w.grad})) == ["w", "g"]
    assert "w.grad = [3., 3.]" in text(**with_gradients({"w": w}))


def relatives(torch):
    w = torch.ones(3, requires_grad=True)
    return {"w": w, "view": w[1:], "clone": w.clone(), "detach": w.detach(), "data": w.data}


def test_clone_detach_and_data_each_cut_different_links():
    assert links.find_links(relatives(tensorkit)) == links.Links(
        memory=(("w", "view", "detach", "data"), ("clone",)),
        counter=(("w", "view", "detach"), ("clone",), ("data",)),
        graph=(("w", "view", "clone"), ("detach",), ("data",)),
        doubts={},
    )


def test_the_counter_link_says_whose_version_a_write_moves_in_pytorch():
    pytorch_tensors = relatives(import_pytorch())
    pytorch_tensors["detach"].add_(1)
    moved = tuple(name for name, tensor in pytorch_tensors.items() if tensor._version)
    assert moved == links.find_links(relatives(tensorkit)).counter[0]


def test_pytorch_has_the_same_links_and_finding_them_leaves_no_mark():
    tensors = relatives(import_pytorch())
    loss, node = (tensors["w"] * tensors["w"]).sum(), tensors["view"].grad_fn
    assert links.find_links(tensors) == links.find_links(relatives(tensorkit))
    assert [tensor._version for tensor in tensors.values()] == [0] * 5
    assert tensors["view"].grad_fn is node
    loss.backward()
    assert tensors["w"].grad.tolist() == [2, 2, 2]


def test_a_numpy_array_is_tied_by_memory_alone(torch):
    w = torch.ones(2, requires_grad=True)
    facts = describe_memory({"w": w, "array": w.detach().numpy(), "data": w.data, "other": np.ones(2)})
    assert plain_text(facts, Detail()).splitlines()[-4:-1] == [
        "Same memory: w, array, data | other",
        "Same version counter: w | data",
        "Same graph: w | data",
    ]


def test_two_parts_of_a_buffer_are_joined_by_an_array_that_spans_them():
    whole, empty = np.arange(6.0), tensorkit.zeros(0)
    parts = {"end": tensorkit.from_numpy(whole[3:]), "empty": empty, "start": tensorkit.from_numpy(whole[:3])}
    assert by_storage(parts) == (("end",), ("empty",), ("start",))
    assert by_storage({**parts, "whole": whole, "alias": empty}) == (("end", "start", "whole"), ("empty", "alias"))


def test_what_pytorch_hides_is_called_unknown(monkeypatch):
    monkeypatch.delattr(import_pytorch().autograd, "_unsafe_preserve_version_counter")
    tensors = relatives(import_pytorch())
    found = links.find_links(tensors)
    assert found.graph == (("w", "view", "clone"), ("detach",), ("data",))
    assert found.doubts == {
        "version counter": "PyTorch does not tell whether w, view, detach and data share a version counter."
    }
    tensors["detach"].add_(1)
    assert "whether w, view and detach share" in links.find_links(tensors).doubts["version counter"]


def test_a_graph_too_long_to_search_says_so(torch, monkeypatch):
    y = w = torch.ones(1, requires_grad=True)
    for _ in range(2000):
        y = y + 1
    assert links.find_links({"w": w, "y": y}).graph == (("w", "y"),)
    monkeypatch.setattr(links, "MOST_NODES", 1000)
    found = links.find_links({"w": w, "y": y})
    assert found.doubts == {"graph": "Only 1,000 nodes of the graph were searched for links."}


def test_links_are_shown_only_when_they_add_something(torch):
    x = torch.arange(4)
    assert "Same" not in text(even=x[::2], odd=x[1::2], copy=x.clone())
    assert "Same graph: w, view, clone | detach | data" in text(**relatives(torch))
    assert "version" not in plain_text(describe_memory(relatives(torch)), Detail(versions=False))


def test_values_that_cannot_be_read_are_refused():
    with pytest.raises(TypeError, match="words has dtype <U1"):
        text(words=np.array(["a"]))
    with pytest.raises(ValueError, match="reaches outside its storage"):
        text(beyond=np.lib.stride_tricks.as_strided(np.ones(2), shape=(3,), strides=(8,)))


def test_a_conjugate_that_pytorch_has_put_off_is_refused():
    with pytest.raises(TypeError, match=r"resolve_conj\(\)"):
        text(z=import_pytorch().tensor([1j]).conj())
