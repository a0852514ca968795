"""StrideExplorer, BroadcastView and PromotionView, without a browser."""

import gc
import json
import weakref
from xml.etree import ElementTree

import numpy as np
import pytest

import tensorkit
from tensorkit.drawing.svg import WIDTH
from tensorkit_widgets import BroadcastView, PromotionView, StrideExplorer

EACH_WIDGET = pytest.mark.parametrize(
    "draw",
    [
        lambda x: StrideExplorer(x).apply("unsqueeze(0).transpose(0, -1).reshape(-1)"),
        lambda x: BroadcastView(x, x, "*", backward=True),
        lambda x: PromotionView("div", x, 2),
    ],
    ids=["strides", "broadcast", "promotion"],
)


def words_in(view):
    return [node.text for node in ElementTree.fromstring(view.to_svg()).findall(".//{*}text")]


def set_geometry(view, *typed):
    view._edit("geometry", json.dumps(typed))


@EACH_WIDGET
def test_looking_changes_nothing(torch, draw):
    w = torch.tensor([[1.0, 2.0], [3.0, 4.0]], requires_grad=True)
    y, calls, random_state = w.exp(), [], torch.get_rng_state()
    y.register_hook(calls.append)
    plain = torch.ones(2)
    for each in (w, y, plain):
        draw(each)
    assert (w._version, y._version, w.grad, calls) == (0, 0, None, [])
    assert torch.equal(torch.get_rng_state(), random_state)
    assert plain.resize_(100).shape == (100,)
    y.sum().backward()
    assert torch.equal(w.grad, y.detach())


def test_closing_lets_go_of_the_memory(torch):
    memory = np.ones((3, 3))
    alive, x = weakref.ref(memory), torch.from_numpy(memory)
    views = [StrideExplorer(*[x]).apply("t()"), BroadcastView(x, 1), PromotionView("add", x, 1)]
    del memory, x
    for view in views:
        view.close()
    gc.collect()
    assert alive() is None
    assert all(map(words_in, views))


@EACH_WIDGET
@pytest.mark.parametrize("shape", [(4096, 4096), (64, 3, 224, 224), (6, 8, 8), (8, 16), (2,) * 7, (), (0, 3)])
def test_any_shape_makes_a_small_output_that_fits(draw, shape):
    view = draw(tensorkit.full(shape, -(2**62) - 1))
    data, _ = view._repr_mimebundle_()
    assert len(json.dumps([view._scene, data])) < 2_000_000
    assert max(float(ElementTree.fromstring(f["svg"]).get("width")) for f in view._scene["frames"]) <= WIDTH + 5
    assert data["text/html"].count("<img") == 1


@EACH_WIDGET
def test_the_text_is_the_same_for_pytorch(torch, draw):
    assert repr(draw(torch.arange(6.0).view(2, 3))) == repr(draw(tensorkit.arange(6.0).view(2, 3)))


def test_operands_are_called_what_the_learner_called_them(torch):
    pred, b, d = torch.ones(2, 1), torch.ones(2), {"<b>&": torch.ones(2)}
    assert repr(BroadcastView(pred, b=b[:1])).startswith("pred + b[:1]:")
    assert repr(eval("BroadcastView(u, v, '-')", {**globals(), "u": pred, "v": b})).startswith("u - v:")  # No source.
    assert repr(BroadcastView(b, b + 1)).startswith("b + right:")
    assert "d['<b>&']" in words_in(BroadcastView(d["<b>&"], 1))
    assert "d['<b>&']" in words_in(StrideExplorer(d["<b>&"]))
    assert "d['<b>&'] + 1" in words_in(PromotionView("add", d["<b>&"], 1))


def test_a_number_with_no_name_is_called_by_its_value(torch):
    x, limit = torch.ones(3), 50
    assert repr(BroadcastView(x, 50, ">")).startswith("x > 50:")
    assert repr(BroadcastView(x, limit, ">")).startswith("x > limit:")
    assert repr(BroadcastView(-2.5, x, "**")).startswith("(-2.5) ** x:")
    assert "The number 50 is read for 3 elements" in str(BroadcastView(x, 50)._scene)
    assert "limit is 50, and is read for 3 elements" in str(BroadcastView(x, limit)._scene)


def test_the_text_of_a_broadcast(torch):
    p, q = torch.tensor([[10], [20]]), torch.tensor([1, 2, 3])
    assert repr(BroadcastView(p, q)).splitlines()[:2] == [
        "p + q: (2, 1) with (3,) gives (2, 3), int64",
        "  result = [[11, 12, 13], [21, 22, 23]]",
    ]
    assert "grad(q) = [2., 2., 2.] (sum over dim 0)" in repr(BroadcastView(p, q, backward=True))
    assert "do not match at axis 1" in repr(BroadcastView(p.t(), q))
    assert "no backward pass" in BroadcastView(p.t(), q, backward=True)._still.sentence


@pytest.mark.parametrize(
    "shapes", [((3,), (3,)), ((3,), (2, 3, 2)), ((7, 2, 3), (3,)), ((2, 0), (0, 2)), ((9, 20), (20, 9))]
)
def test_every_kind_of_product_is_drawn(torch, shapes):
    a, b = map(torch.ones, shapes)
    assert f"gives {tuple((a @ b).shape)}" in repr(BroadcastView(a, b, "@"))


def test_the_text_of_a_promotion(torch):
    t = torch.tensor([3])
    assert repr(PromotionView("sub", 3.14, t)).splitlines() == [
        "3.14 - t in PyTorch 2.13: float32 [0.14]",
        "Kind decides: float is above integer. A Python float counts as float32.",
        "  1.0 to 1.2: int64 [0]",
        "  1.3 to 2.13: float32 [0.14]",
        "  NumPy: float64 [0.14]",
    ]
    small = torch.tensor([200], dtype=torch.uint8)
    assert "wraps around to 44" in repr(PromotionView("add", small, 300))
    assert "NumPy: raises OverflowError" in repr(PromotionView("add", small, 300))
    assert "1.3 to 1.5: float32 [400.]" in repr(PromotionView("add", small, small, out=torch.float32))
    assert "1.0 to 1.13: not recorded" in repr(PromotionView("add", t.bfloat16(), 1))
    assert "in PyTorch 2.5: int64 [4]" in repr(PromotionView("add", t, 1, "2.5"))


def test_operations_and_typed_geometry_can_be_undone(torch):
    x = torch.arange(12).view(3, 4)
    view = StrideExplorer(x[1:])
    first = repr(view)
    view.apply("t()").apply("y[::2]")
    assert view.code == "x[1:].t()[::2]"
    assert "reads locations 4, 8, 6, 10" in repr(view)
    set_geometry(view, "2 2", "(0, 1)", "1")
    assert "values [[1, 2], [1, 2]]" in repr(view)
    assert eval(view.code).tolist() == [[1, 2], [1, 2]]
    assert repr(view.undo().undo().undo()) == first
    assert (x.shape, x.stride()) == ((3, 4), (4, 1))


@pytest.mark.parametrize(
    ("target", "typed", "words"),
    [
        ("geometry", ["3, 4", "4, 1", "1"], "would be location 12, but the storage has 12 locations"),
        ("geometry", ["3, 4", "1", "0"], "Each axis needs one stride"),
        ("geometry", ["3", "-1", "5"], "cannot be negative"),
        ("geometry", ["3.5", "1", "0"], "integers"),
        ("geometry", ["3", "1", ""], "one integer"),
        ("geometry", ["9" * 30, "0", "0"], "raises"),
        ("apply", "t(", "Write an operation"),
        ("apply", "w[0]", "not an operation on offer"),
        ("view", "three", "integers"),
        ("undo", "", "nothing to undo"),
    ],
)
def test_a_bad_edit_gets_a_sentence_and_changes_nothing(target, typed, words):
    view = StrideExplorer(tensorkit.arange(12).view(3, 4))
    before = repr(view), view.to_svg(), view._panel
    view._edit(target, json.dumps(typed) if target == "geometry" else typed)
    assert words in view._scene["notice"]
    assert (repr(view), view.to_svg(), view._panel) == before


def test_code_that_begins_with_the_given_tensor_starts_again_from_it(torch):
    x = torch.arange(12).view(3, 4)
    view = StrideExplorer(x).apply("t()")
    assert "values [0, 1, 2, 3]" in repr(view.apply("x[0]"))
    assert [view.code, view.undo().code, view.apply(" y[0]").code] == ["x[0]", "x.t()", "x.t()[0]"]
    assert (view.apply("x").code, view._panel["can_undo"], view.undo().code) == ("x", True, "x.t()[0]")


@pytest.mark.parametrize(
    ("before", "typed", "call"),
    [("x", "x.t().view(-1)", "view(-1)"), ("t()", "view(-1)", "view(-1)"), ("[0]", "x.t().view(2, 6)", "view(2, 6)")],
)
def test_a_refused_view_is_quoted_whole_and_the_picture_agrees(before, typed, call):
    x = tensorkit.arange(12).view(3, 4)
    view = StrideExplorer(x).apply(before)
    view._edit("apply", typed)
    with pytest.raises(RuntimeError, match=r"6, \.\.\.") as raised:
        eval(f"x.t().{call}")
    assert view._scene["is_refusal"] and f"{call} raises RuntimeError: {raised.value}\n" in view._scene["notice"]
    assert ("Nothing was changed" in view._scene["notice"]) == (before == "t()")
    assert (view.code, view._panel["operation"], view._panel["can_view"]) == ("x.t()", call, False)
    assert f"y.{call} is impossible" in words_in(view) and "is possible" not in repr(view)


def test_in_code_a_refused_chain_raises_and_changes_nothing():
    view = StrideExplorer(tensorkit.arange(12).view(3, 4))
    with pytest.raises(ValueError, match="not compatible"):
        view.apply("t().view(-1)")
    assert view.code == "x"


T = tensorkit.ones(2)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: StrideExplorer(np.ones(2)), "from_numpy"),
        (lambda: StrideExplorer(T, view="flat"), "view"),
        (lambda: StrideExplorer(T).apply(len), "is text"),
        (lambda: StrideExplorer(tensorkit.ones((1,) * 9)), "At most 8 axes"),
        (lambda: BroadcastView(T, [1, 2]), "b is a list"),
        (lambda: BroadcastView(1, 2), "Two numbers"),
        (lambda: BroadcastView(T, T, "plus"), "op= is one of"),
        (lambda: BroadcastView(T, 2, "@"), "needs an axis"),
        (lambda: BroadcastView(T, T, backward="yes"), "True or False"),
        (lambda: BroadcastView(T, tensorkit.ones((1,) * 9)), "At most 8 axes"),
        (lambda: PromotionView("add", T, T, release="3.0"), "known releases"),
    ],
)
def test_wrong_arguments_get_a_sentence(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()
