import base64
import gc
import json
import re
import weakref
from xml.etree import ElementTree

import numpy as np
import pytest
from explain.libraries import import_pytorch

from tensorkit.course.save_hook import WIDGET_REFERENCE
from tensorkit_widgets import MemoryView, static_pictures


def type_into(view, name, index, typed):
    """Send the message that the browser sends, and return the sentence that comes back."""
    view._handle_custom_msg({"target": json.dumps([name, index]), "typed": typed}, [])
    return view._scene["notice"]


def words_in(svg):
    return [node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def tags_in(view):
    return re.findall(r"<[^\s>]*", view._repr_mimebundle_()[0]["text/html"])


def test_the_svg_stands_alone(torch):
    x = torch.tensor([[10, 11], [12, 13]])
    svg = MemoryView(x=x, col=x[:, 1]).to_svg()
    assert {"x", "col", "stride (2,)", "offset 1", "x and col share storage A."} <= set(words_in(svg))
    assert words_in(svg).count("13") == 3  # In x, in col and in the storage.
    assert "var(" not in svg


def test_strides_and_versions_can_be_hidden(torch):
    view = MemoryView(x=torch.ones(2), a=np.ones(2), strides=False, versions=False)
    assert not re.search("stride|offset|version|×", repr(view) + view._scene["frames"][0]["svg"])


def test_names_that_are_not_linked_are_marked_apart(torch):
    y = torch.ones(2, requires_grad=True) * 3
    words = words_in(MemoryView(y=y, detached=y.detach()).to_svg())
    assert words[words.index("same graph") :][1:4] == ["y", "≠", "detached"]
    assert words.count("≠") == 1


def test_names_that_may_be_linked_are_not_marked_apart(torch, monkeypatch):
    monkeypatch.setattr("tensorkit.explain.memory.links.MOST_NODES", 2)
    w = torch.ones(2, requires_grad=True)
    far = w.sin().sin().sin().sin()
    words = words_in(MemoryView(w=w, far=far, detached=far.detach()).to_svg())
    assert words[words.index("same graph") :][1:6] == ["w", "?", "far", "?", "detached"]
    assert words[words.index("same version counter") :][1:4] == ["w", "≠", "far"]


def test_an_output_has_a_widget_a_still_picture_and_text(torch):
    view = MemoryView(x=torch.ones(2))
    data, _ = view._repr_mimebundle_()
    assert set(data) == {WIDGET_REFERENCE, "text/html", "text/plain"}
    assert data["text/plain"] == repr(view) == repr(MemoryView(x=torch.ones(2)))
    assert data["text/html"] == MemoryView(x=torch.ones(2))._repr_mimebundle_()[0]["text/html"]
    image = base64.b64decode(re.search('base64,([^"]*)', data["text/html"])[1]).decode()
    assert [*words_in(image), "x has its own storage."] == words_in(view.to_svg())


def test_one_switch_makes_every_picture_still():
    view = MemoryView(a=np.ones(2))
    static_pictures()
    try:
        data, _ = view._repr_mimebundle_()
        assert set(data) == {"text/html", "text/plain"}
        assert "<script" not in data["text/html"] and "run its cell" not in data["text/html"]
    finally:
        static_pictures(False)
    assert WIDGET_REFERENCE in view._repr_mimebundle_()[0]


@pytest.mark.parametrize("name", ["<b>&", '"><i x="', "größe 数", "self", ' data-x="1"', "</script><!--"])
def test_a_name_stays_text(name):
    array = np.zeros(1)
    view = MemoryView(**{name: array})
    assert name in words_in(view.to_svg())
    assert name in words_in(view._scene["frames"][0]["svg"])
    assert tags_in(view) == tags_in(MemoryView(**{"n" * len(name): array}))
    type_into(view, name, [0], "4")
    assert array[0] == 4


def test_a_control_character_does_not_break_the_svg():
    assert "a b" in words_in(MemoryView(**{"a\0b": np.ones(1)}).to_svg())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: MemoryView(3), "but argument 1 is an int"),
        (lambda: MemoryView(x=[1, 2]), "Expected a tensor or a NumPy array, but x is a list"),
        (lambda: MemoryView(g=None), "but g is None"),
        (lambda: MemoryView(x=np.ones(2), stride=False), "but stride is a bool"),
        (lambda: MemoryView(live=np.ones(2)), "live= is an option that takes True or False"),
        (lambda: MemoryView(x=np.ones(2), versions="no"), "versions= is an option"),
        (lambda: MemoryView(x=np.array([None])), "x has dtype object"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_wrong_arguments_get_a_sentence(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_with_no_arguments_it_shows_the_callers_variables(torch):
    scope = {"MemoryView": MemoryView, "x": torch.ones(2), "_": np.ones(1), "n": 3, "words": np.array(["a"])}
    exec("row = x[:1]; view = MemoryView()", scope)
    assert repr(scope["view"]).endswith("x and row share storage A.")
    assert repr(eval("MemoryView()", {"MemoryView": MemoryView})) == "There are no tensors or arrays to show yet."


def test_an_edit_writes_to_the_real_tensor(torch):
    x = torch.zeros(2, 3)
    view = MemoryView(x=x, col=x[:, 1], copy=x.clone())
    assert type_into(view, "col", [1], " 2.5 ") == "col[1] is now 2.5. x[1, 1] changed with it."
    assert x.tolist() == [[0, 0, 0], [0, 2.5, 0]]
    assert x._version == 1
    assert "col = [0., 2.5]" in repr(view)


def test_an_edit_is_a_write_under_no_grad(torch):
    w = torch.ones(2, requires_grad=True)
    loss = (w * w).sum()
    type_into(MemoryView(w=w), "w", [0], "5")
    assert (w.tolist(), w.is_leaf, w.requires_grad) == ([5, 1], True, True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize(
    ("dtype", "typed", "expected"),
    [
        ("bool", "true", True),
        ("int64", "9223372036854775807", 2**63 - 1),
        ("int8", "-3.0", -3),
        ("half", "inf", np.inf),
    ],
)
def test_edits_of_each_kind_of_number(torch, dtype, typed, expected):
    x = torch.zeros((), dtype=getattr(torch, dtype))
    type_into(MemoryView(x=x), "x", [], typed)
    assert x.item() == expected


def test_an_edit_to_an_expanded_tensor_shows_in_every_row(torch):
    wide = torch.zeros(2).expand(2, 2)
    assert "wide[0, 1] changed with it" in type_into(MemoryView(wide=wide), "wide", [1, 1], "7")
    assert wide.tolist() == [[0, 7], [0, 7]]


@pytest.mark.parametrize(
    ("dtype", "typed", "sentence"),
    [
        ("float32", "ten", '"ten" is not a number.'),
        ("float32", "", '"" is not a number.'),
        ("float32", "1 + 1", '"1 + 1" is not a number.'),
        ("float16", "1e9", '"1e9" is too large for float16.'),
        ("float64", "1e999", '"1e999" is too large for float64.'),
        ("int64", "2.5", 'int64 holds integers only, and "2.5" is not one.'),
        ("int64", "nan", 'int64 holds integers only, and "nan" is not one.'),
        ("uint8", "256", 'uint8 holds numbers from 0 to 255, so "256" does not fit.'),
        ("bool", "2", 'A bool is True or False, and "2" is neither.'),
    ],
)
def test_a_bad_edit_gets_a_sentence_and_changes_nothing(torch, dtype, typed, sentence):
    x = torch.ones(2, dtype=getattr(torch, dtype))
    assert type_into(MemoryView(x=x), "x", [0], typed) == f"{sentence} Nothing was written."
    assert (x.tolist(), x._version) == ([1, 1], 0)


def test_a_read_only_array_refuses_an_edit():
    frozen = np.broadcast_to(np.ones(2), (2, 2))
    assert "read-only. Nothing was written." in type_into(MemoryView(a=frozen), "a", [0, 0], "3")


def test_an_inference_tensor_refuses_an_edit(torch):
    with torch.inference_mode():
        x = torch.ones(2)
    assert "inference mode cannot be changed" in type_into(MemoryView(x=x), "x", [0], "3")
    assert x.tolist() == [1, 1]


def test_an_edit_aimed_at_an_outdated_shape_is_refused(torch):
    x = torch.arange(4).reshape(2, 2)
    view = MemoryView(x=x)
    x.t_()
    assert "x has changed its shape or its memory" in type_into(view, "x", [0, 1], "9")
    assert x.tolist() == [[0, 2], [1, 3]]
    assert "stride (1, 2)" in repr(view)


def test_a_picture_keeps_its_moment_until_told_to_follow(torch, shell):
    shell.user_ns["x"] = x = torch.zeros(2)
    still, live = MemoryView(x=x), MemoryView(x=x, live=True)
    shell.run_cell("x[0] = 1")
    assert "x = [0., 0.]" in repr(still)
    assert "x = [1., 0.]" in repr(live)

    still.live, live.live = True, False
    assert "x = [1., 0.]" in repr(still)
    shell.run_cell("x[1] = 2")
    assert "x = [1., 2.]" in repr(still)
    assert "x = [1., 0.]" in repr(live)
    still.close()


def test_a_live_picture_follows_an_edit_made_in_another(torch):
    x = torch.zeros(2)
    live, other = MemoryView(x=x, live=True), MemoryView(tail=x[1:])
    type_into(other, "tail", [0], "8")
    assert "x = [0., 8.]" in repr(live)
    live.close()


def test_an_edit_says_when_it_brings_in_other_changes(torch):
    x = torch.zeros(2)
    view = MemoryView(x=x)
    x[0] = 1
    assert type_into(view, "x", [1], "2").endswith("The picture has also caught up with your code.")
    assert "x = [1., 2.]" in repr(view)


@pytest.mark.filterwarnings("error")
def test_looking_changes_nothing(torch):
    w = torch.ones(3, requires_grad=True)
    hook_calls = []
    w.register_hook(hook_calls.append)
    square, plain = w * w, torch.ones(2)
    random_state = torch.get_rng_state()

    MemoryView(w=w, square=square, part=square[1:], plain=plain).to_svg()

    assert (w._version, square._version, w.grad, hook_calls) == (0, 0, None, [])
    assert torch.equal(torch.get_rng_state(), random_state)
    assert plain.resize_(100).shape == (100,)  # Calling numpy() would have fixed its size.
    square.sum().backward()
    assert w.grad.tolist() == [2, 2, 2]


def test_tensors_that_refuse_questions_are_still_drawn():
    pytorch = import_pytorch()
    with pytorch.inference_mode():
        unversioned = pytorch.ones(2)
    base = pytorch.ones(2, requires_grad=True).clone()
    piece, _ = base.unbind()
    base.mul_(2)
    text = repr(MemoryView(unversioned=unversioned, piece=piece))
    assert "unversioned = [1., 1.]: shape (2,), stride (1,), offset 0\n" in text
    assert "grad_fn Unknown" in text


@pytest.mark.parametrize("code", ["MemoryView(x=x)", "MemoryView(x=x, live=True)", "MemoryView(live=True)"])
def test_closing_lets_go_of_the_tensors(torch, code):
    memory = np.ones(1000)
    scope = {"MemoryView": MemoryView, "x": torch.from_numpy(memory)}
    view, is_alive = eval(code, scope), weakref.ref(memory)
    del memory, scope
    gc.collect()
    assert is_alive() is not None
    view.close()
    gc.collect()
    assert is_alive() is None
    assert "x has its own storage." in view.to_svg()


@pytest.mark.parametrize("shape", [(4096, 4096), (64, 3, 224, 224), (2,) * 20])
def test_a_huge_tensor_makes_a_small_output(torch, shape):
    x = torch.zeros(shape)
    view = MemoryView(x=x, part=x[1])
    assert f"of the {x.numel():,} elements of x" in repr(view)
    assert len(json.dumps([view._scene, view._repr_mimebundle_()])) < 200_000


@pytest.mark.parametrize("shape", [(6, 8, 16), (1, 6, 16)])
def test_the_fullest_pictures_stay_under_two_megabytes(shape):
    cube = np.zeros(shape)
    view = MemoryView(**{f"rather_long_name_{i}": cube[...] for i in range(12)})
    assert len(json.dumps([view._scene, view._repr_mimebundle_()])) < 2_000_000
