"""The facts behind GraphView, held to what PyTorch computes."""

import importlib
import math
import random

import pytest
from explain.libraries import import_pytorch

import tensorkit
from tensorkit import explain
from tensorkit.core.op import apply
from tensorkit.core.pointwise import Pointwise
from tensorkit.explain.graph import folding
from tensorkit.explain.graph.describing import describe_graph
from tensorkit.explain.graph.formulas import for_numbers, formula
from tensorkit.explain.graph.pages.story import tell_story
from tensorkit.explain.graph.twins import twin_of


def leaf(value, library=tensorkit):
    return library.tensor(value, requires_grad=True)


def card(graph, label):
    [found] = [each for each in graph.cards if each.label == label]
    return found


def told(graph):
    return [" ".join(moment.sentences) for moment in tell_story(graph)]


def test_the_steps_of_a_shared_leaf():
    x, w = tensorkit.tensor(3.0), leaf(2.0)
    h = w * x
    y = h + w
    loss = y**2
    graph = describe_graph([loss], scope=locals())
    assert [each.title for each in graph.cards] == ["loss = y**2", "y = h + w", "h = w * x", "w", "x"]
    assert told(graph)[4] == (
        "MulBackward0 sends to w: grad(h) * x = 16 * 3 = 48. w is used 2 times, so its gradient is a sum: "
        "16 + 48 = 64. A real pass would now free what it saved: x."
    )
    moments = tell_story(graph)
    assert [each.cards[3].waiting for each in moments] == ["", "waiting 0/2", "waiting 0/2", "waiting 1/2", "", "", ""]
    assert [each.cards[3].has_gradient for each in moments] == [False] * 4 + [True] * 3
    assert [each.cards[2].is_freed for each in moments] == [False] * 5 + [True] * 2


STEPS = [
    lambda a, b: a * b,
    lambda a, b: a - b.sum(),
    lambda a, b: a / (b * b + 1),
    lambda a, b: a.tanh(),
    lambda a, b: a.relu() + b.sigmoid(),
    lambda a, b: a.clone().mul_(b.mean()),
    lambda a, b: a.flatten()[0] * b,
    lambda a, b: write_through_a_view(a, b),
    lambda a, b: sum(piece * piece for piece in a.flatten().unbind()),
]


def write_through_a_view(a, b):
    base = a.flatten() * 1
    base[:1].mul_(b.mean())
    return base.view(a.shape)


def random_graph(library, seed):
    chance = random.Random(seed)
    values = [leaf(each, library) for each in ([[0.5, -1.0, 2.0], [1.5, 0.25, -0.5]], [0.3, -0.7, 1.1], 0.8)]
    for _ in range(6):
        values.append(chance.choice(STEPS)(chance.choice(values), chance.choice(values)))
    return values[-1].sum() + values[-2].mean(), {f"v{number}": each for number, each in enumerate(values)}


@pytest.mark.parametrize("is_recorded", [False, True])
@pytest.mark.parametrize("seed", range(25))
def test_every_gradient_shown_is_pytorchs(seed, is_recorded):
    their_loss, theirs = random_graph(import_pytorch(), seed)
    for each in theirs.values():
        each.retain_grad()
    their_loss.backward()
    loss, ours = random_graph(tensorkit, seed)
    if is_recorded:
        with explain.record():
            loss.backward()
    graph = describe_graph([loss], ours)
    shown = {each.label: each.step.arrived[0].numbers.ravel() for each in graph.cards if each.label in ours}
    assert shown.keys() >= {name for name in ("v0", "v1", "v2") if theirs[name].grad is not None}
    for name, numbers in shown.items():
        assert numbers == pytest.approx(theirs[name].grad.flatten().tolist(), rel=1e-4, abs=1e-5)
    assert not any(state.waiting for state in tell_story(graph)[-1].cards)


@pytest.mark.parametrize("seed", range(10))
def test_the_steps_come_in_pytorchs_order(seed):
    def build(library):
        chance, values = random.Random(seed), [leaf(0.5, library), leaf(1.5, library)]
        for _ in range(8):
            a, b = chance.choice(values), chance.choice(values[-3:])
            values.append(a * b if chance.random() < 0.5 else a + b)
        return {f"v{number}": each for number, each in enumerate(values)}

    theirs, ours, order = build(import_pytorch()), build(tensorkit), []
    for name, each in theirs.items():
        each.register_hook(lambda _, name=name: order.append(name))
    theirs["v9"].backward()
    graph = describe_graph([ours["v9"]], ours)
    assert [graph.cards[moment.focus].label for moment in tell_story(graph)[2:-1]] == order


@pytest.mark.parametrize(
    "code",
    [
        *(
            f"a.{name}()"
            for name in [
                "exp",
                "log",
                "sqrt",
                "tanh",
                "sigmoid",
                "relu",
                "sin",
                "cos",
                "abs",
                "neg",
                "reciprocal",
                "t",
                "sum",
                "mean",
            ]
        ),
        *(f"a {sign} b" for sign in ("+", "-", "*", "/", "**", "@")),
        *("a ** 3", "a ** 0", "a.sum(1)", "a.mean(0, keepdim=True)", "a.softmax(1)", "a.log_softmax(0)", "a.view(4)"),
        *("a.logsumexp(1)", "a.maximum(b)", "a.where(a > 1, b)", "a.addmm(a, b, alpha=2)", "a.clamp(0.6, 1.6)"),
        *("a.transpose(0, -1)", "a.sum(-1)", "a.softmax(-1)", "a.unsqueeze(-1)", "mse_loss(a, b)"),
    ],
)
def test_a_formula_as_shown_gives_pytorchs_gradient(code, torch):
    pytorch = import_pytorch()

    def run(library):
        a, b = leaf([[0.5, 2.0], [1.5, 0.7]], library), leaf([[1.0, 0.3], [2.0, 0.7]], library)
        return eval(code, {"a": a, "b": b, "mse_loss": library.nn.functional.mse_loss})

    theirs, node = run(pytorch), run(tensorkit).grad_fn
    twin = twin_of(run(torch).grad_fn)
    grad = pytorch.arange(1.0, theirs.numel() + 1).view(theirs.shape)
    expected = theirs.grad_fn(grad)
    scope = {
        name: pytorch.tensor(each.tolist()) if tensorkit.is_tensor(each) else each for name, each in node.saved.items()
    }
    functions = {name: getattr(pytorch, name) for name in ("where", "exp", "log", "sin", "cos", "sign")}
    for number, wanted in enumerate(expected if isinstance(expected, tuple) else [expected]):
        shown = for_numbers(formula(*twin, number), {k: v for k, v in scope.items() if isinstance(v, int)})
        pytorch.testing.assert_close(eval(shown, {**functions, **scope, "grad": grad, "math": math}), wanted)


def test_a_factor_is_not_left_out_of_a_formula(torch):
    a, b = leaf(1.0, torch), leaf(2.0, torch)
    story = told(describe_graph([a.add(b, alpha=3)], {"b": b}))[2]
    assert "sends to b: 3." in story or "* 3 = 3." in story


def test_a_node_that_is_new_to_it_gets_numbers_and_no_formula():
    w = leaf([[2.0, 1.0], [1.0, 3.0]])
    graph = describe_graph([tensorkit.linalg.det(w)], {"w": w})
    assert told(graph)[2].startswith("LinalgDetBackward0 sends to w: [[3, -1], [-1, 2]].")


def test_a_broadcast_gradient_is_summed():
    b = leaf([1.0, 2.0])
    graph = describe_graph([(tensorkit.ones(3, 2) + b).sum()], {"b": b})
    assert "b was broadcast, so this is summed back to shape (2,): [3, 3]." in told(graph)[3]


def test_an_overwritten_value_is_shown_where_backward_raises(torch):
    y = leaf([1.0, 2.0], torch).exp()
    y[0] += 1
    loss = y.sum()
    graph = describe_graph([loss])
    [(name, pin)] = [(each.name, pin) for each in graph.cards for pin in each.pins if pin.is_overwritten]
    assert (name, pin.version, pin.reading) == ("ExpBackward0", 0, None)
    with pytest.raises(RuntimeError, match=f"is at version {pin.version_now}; expected version 0"):
        loss.backward()


def test_the_dry_run_stops_at_an_overwritten_value():
    w = leaf(1.0)
    y = w.exp()
    y += 1
    graph = describe_graph([y], scope=locals())
    assert told(graph)[-1].startswith("backward() would stop at y₁ = w.exp(), with an error.")
    assert "overwritten by `y += 1`" in told(graph)[-1]
    assert card(graph, "y₁").values[0].reading is None
    assert card(graph, "w").step is None
    assert card(graph, "y").title == "y += 1"


def test_the_first_nan_is_shown_with_its_cause():
    v = leaf(0.0)
    r = v.sqrt()
    loss = r * 0
    graph = describe_graph([loss], scope=locals())
    assert "grad(r) / (2 * r) = 0 / (2 * 0) = nan. This is the first operation to send back a nan." in told(graph)[3]
    with tensorkit.autograd.set_detect_anomaly(True):
        assert "would stop at r = v.sqrt()" in told(describe_graph([loss], scope=locals()))[-1]


def test_a_second_backward_points_at_the_edge_to_cut():
    w = leaf(2.0)
    old = w.tanh()
    old.backward()
    new = old * w
    assert "new = old * w uses old from that earlier graph." in told(describe_graph([new], scope=locals()))[-1]


def test_after_backward_it_shows_what_is_left_and_invents_nothing():
    w = leaf(2.0)
    loss = (w + 1).sin()
    loss.backward()
    graph = describe_graph([loss], scope=locals())
    assert (graph.source, len(told(graph))) == ("remains", 1)
    assert card(graph, "loss").is_freed
    assert card(graph, "w + 1").values[0].reading is None
    assert card(graph, "w").values[0].grad.numbers == pytest.approx(math.cos(3))


def test_a_gradient_made_with_create_graph_has_steps_of_its_own():
    x = leaf(2.0)
    [derivative] = tensorkit.autograd.grad(x**4, x, create_graph=True)
    assert card(describe_graph([derivative], {"x": x}), "x").step.grad_after.numbers == 48


def test_names_come_from_containers_and_from_the_code_of_functions():
    def layer(x):
        hidden = x * parameters["scale"][0]
        return 2 / hidden

    parameters = {"scale": [leaf(3.0)]}
    graph = describe_graph([layer(2)], scope={"parameters": parameters})
    assert [each.label for each in graph.cards] == ["2 / hidden", "reciprocal(…)", "hidden", "parameters['scale'][0]"]


@pytest.mark.parametrize("keeper", ["hooks", "checkpoint", "reentrant"])
def test_the_dry_run_unpacks_nothing(keeper, torch):
    w, calls = leaf(2.0, torch), []
    checkpoint = importlib.import_module(f"{torch.__name__}.utils.checkpoint").checkpoint

    def noted(x):
        calls.append(x)
        return x

    if keeper == "hooks":
        with torch.autograd.graph.saved_tensors_hooks(lambda saved: saved, noted):
            loss = w * w
    else:
        loss = checkpoint(lambda x: noted(x) * x, w, use_reentrant=keeper == "reentrant")
    calls.clear()
    story = told(describe_graph([loss], scope=locals()))
    assert "is not known, as a dry run does not call" in str(story)
    assert calls == []
    loss.backward()
    assert (w.grad.item(), bool(calls)) == (4.0, True)


def test_looking_changes_nothing():
    calls = []

    class Double(tensorkit.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.mark_dirty(x)
            return x.mul_(2)

        @staticmethod
        def backward(ctx, grad):
            calls.append("backward")
            return grad * 2

    w = leaf([1.0, 2.0])
    w.grad = tensorkit.ones(2)
    w.register_hook(lambda _: calls.append("hook"))
    base = w * w
    stale, pieces = base[1:], base.split(1)
    Double.apply(base[:1])
    base.retain_grad()
    loss = base.sum() + w.sum()
    before = tensorkit.get_rng_state().tolist(), base._version, stale._edge

    graph = describe_graph([loss], scope=locals())
    assert "does not call your own backward in DoubleBackward" in card(graph, "w").step.unknown
    assert card(graph, "w").step.arrived == [None]
    assert (calls, w.grad.tolist(), w.grad._version, base._grad) == ([], [1, 1], 0, None)
    assert (tensorkit.get_rng_state().tolist(), base._version, stale._edge) == before
    loss.backward()
    assert (calls, w.grad.tolist()) == (["backward", "hook"], [6, 6])


def test_a_dry_run_does_not_call_a_node_class_of_the_learners():
    class Mine(Pointwise):
        def grad_input(self, grad):
            pytest.fail("A dry run called it.")

        def forward(self, xp, input):
            return input + 1

    assert "not known" in told(describe_graph([apply(Mine(), leaf(1.0))]))[2]


@pytest.fixture
def low_limits(monkeypatch):
    for name, value in ("MOST_OPERATIONS", 40), ("OPERATIONS_AT_AN_END", 6), ("MOST_LEAVES", 4):
        monkeypatch.setattr(folding, name, value)


def test_a_long_graph_folds_around_its_trouble(low_limits):
    w = leaf(0.0)
    y = w * 1
    for turn in range(300):
        y = y.sqrt() * 0 if turn == 150 else y + w
    graph = describe_graph([y], {"w": w})
    assert [each.name for each in graph.cards if each.kind == "fold"] == ["144 operations", "145 operations"]
    assert [each.name for each in graph.cards if each.sends_first_nan] == ["SqrtBackward0"]
    assert "would leave w.grad = nan" in told(graph)[-1]


def test_a_folded_graph_still_gives_the_whole_gradient(low_limits):
    w = leaf(1.0)
    total = sum(w * turn for turn in range(200)) + tensorkit.stack([leaf(1.0) for _ in range(500)]).sum()
    graph = describe_graph([total], {"w": w})
    assert (graph.leaf_count, graph.cards[-1].name) == (501, "497 more leaves")
    assert card(graph, "w").step.grad_after.numbers == 19900


def test_too_much_arithmetic_is_left_unknown():
    a = tensorkit.zeros(1, 1).expand(9000, 9000).requires_grad_()
    assert "too much arithmetic" in card(describe_graph([a.t()], {"a": a}), "a").step.unknown


def test_both_libraries_give_one_structure():
    def structure(library):
        x, w, b = library.ones(2, 3), leaf([[1.0], [2.0], [3.0]], library), leaf([0.5], library)
        product = x @ w
        z = product + b
        h = z.tanh()
        squares = h * h
        loss = squares.mean()
        graph = describe_graph([loss], scope=locals())
        cards = [
            (each.name, each.label, each.values[0].shape, [pin.label for pin in each.pins]) for each in graph.cards
        ]
        return cards, [(link.source, link.user) for link in graph.links]

    assert structure(import_pytorch()) == structure(tensorkit)


def test_pytorchs_hooks_on_saved_tensors_are_not_called():
    pytorch, calls = import_pytorch(), []
    with pytorch.autograd.graph.saved_tensors_hooks(lambda x: x, lambda x: calls.append(x) or x):
        y = leaf(1.0, pytorch).sin()
    assert len(describe_graph([y]).cards[0].pins) == 1
    assert calls == []
