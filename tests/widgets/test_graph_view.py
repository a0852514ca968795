import gc
import itertools
import json
import random
import weakref
from xml.etree import ElementTree

import pytest

import tensorkit
from tensorkit_widgets import GraphView
from tensorkit_widgets.graph.layout import lay_out


@pytest.fixture
def w():
    return tensorkit.tensor(2.0, requires_grad=True)


def words(view):
    return [each.text for each in ElementTree.fromstring(view.to_svg()).iter("{http://www.w3.org/2000/svg}text")]


def test_the_text_form(w):
    x = tensorkit.tensor(3.0)
    loss = w * x
    assert repr(GraphView(loss)).splitlines()[1:7] == [
        "  loss = w * x: MulBackward0 of w and x; value 6; saved x at v0",
        "  w: leaf; value 2; .grad None",
        "  x: no grad; value 3",
        "1. The graph of loss has 1 operation and 1 leaf. "
        "The steps are a dry run of backward(), which frees nothing and changes no .grad.",
        "2. The pass starts with grad(loss) = 1, the derivative of loss with respect to itself.",
        "3. MulBackward0 sends to w: grad(loss) * x = 1 * 3 = 3. A real pass would now free what it saved: x.",
    ]


def test_the_still_picture_is_the_last_step_or_the_chosen_one(w):
    loss = w * w
    assert {".grad 4", "freed w"} <= set(words(GraphView(loss)))
    assert {".grad None", "saved w at v0"} <= set(words(GraphView(loss, step=1)))
    assert GraphView(loss, step=-2)._scene["start"] == 3


def test_gradient_weighs_the_outputs(w):
    y = w * tensorkit.tensor([1.0, 10.0])
    assert ".grad 11" in words(GraphView(y))
    assert "backward() needs a gradient=" in repr(GraphView(y))
    assert ".grad 32" in words(GraphView(y, gradient=tensorkit.tensor([2.0, 3.0])))


def test_a_leaf_alone(w):
    assert ".grad 1" in words(GraphView(w))


def test_several_roots_add_up(w):
    assert ".grad 7" in words(GraphView(a=w * 3, b=w * w))


def test_a_tensor_with_no_graph_and_a_name_outside_the_graph(torch):
    w, other = torch.ones(1, requires_grad=True), torch.ones(1, requires_grad=True)
    assert "cut has no graph" in repr(GraphView(cut=w.detach()))
    assert "There is no graph behind cut." in repr(GraphView(cut=w.detach(), kept=w * 2))
    assert "No drawn edge leads to other." in repr(GraphView(w * 2, other=other))


def test_a_name_stays_text(w):
    view = GraphView(w * 2, **{"<b>&": w})
    assert "<b>&" in words(view)
    assert "<b>" not in "".join(view._scene["pieces"])


def test_a_number_is_never_cut_in_half():
    view = GraphView(long=tensorkit.tensor([1234.0, -0.01234, 98765.0, 4321.0, 0.1234, 0.5678, float("nan")]))
    assert "value -0.0123 to 98800, nan" in words(view)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: GraphView(), "needs 1 to 8 tensors"),
        (lambda w: GraphView(w.item()), "leave the graph behind"),
        (lambda w: GraphView(w, name="w"), "name is a str"),
        (lambda w: GraphView(w, step=0), "has steps 1 to 4"),
        (lambda w: GraphView(w, step="last"), "integer"),
        (lambda w: GraphView(w, limit=10**6), "from 1 to 80"),
        (lambda w: GraphView(w, gradient=1.0), "takes a tensor of the same library"),
        (lambda w: GraphView(w, gradient=tensorkit.ones(2)), r"needs the shape \(\)"),
        (lambda w: GraphView(w.detach(), gradient=w), "starts a dry run"),
    ],
)
def test_wrong_arguments_get_a_sentence(w, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(w)


def test_it_holds_no_tensor(torch):
    big = torch.ones(1000, requires_grad=True)
    references = [weakref.ref(big)]
    holder = [big]
    del big
    view = GraphView((holder[0] * holder[0]).sum())
    holder.clear()
    gc.collect()
    assert references[0]() is None
    assert "holder[0]" in repr(view)


def test_a_huge_graph_is_summarized(w):
    y = w * 1
    for _ in range(19_999):
        y = y + w
    view = GraphView(y)
    assert "has 20,000 operations and 1 leaf. Folded away: 19,400 operations." in repr(view)
    assert len(json.dumps([view._scene, view._repr_mimebundle_()])) < 600_000


@pytest.mark.parametrize("seed", range(20))
def test_no_card_is_overlapped_or_crossed(seed):
    chance = random.Random(seed)
    sizes = [(chance.randint(92, 194), chance.randint(40, 110)) for _ in range(30)]
    links = [(source, chance.randrange(source)) for source in range(1, 30) for _ in range(chance.randint(1, 2))]
    layout = lay_out(sizes, links)
    boxes = [(x, y, x + width, y + height) for (x, y), (width, height) in zip(layout.corners, sizes, strict=True)]
    stretches = [
        (x, y, x, end) for route in layout.routes for (x, y), (_, end) in zip(route[::2], route[1::2], strict=True)
    ]
    for a, b in [*itertools.combinations(boxes, 2), *itertools.product(boxes, stretches)]:
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    assert all(left >= 0 and right <= layout.width and bottom <= layout.height for left, _, right, bottom in boxes)
