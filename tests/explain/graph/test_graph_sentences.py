"""What GraphView says of random graphs, on every page, held to what a real pass then does."""

import random
import re
import warnings
from collections import Counter

import numpy as np
import pytest

from tensorkit import explain
from tensorkit.explain.graph.describing import describe_graph
from tensorkit_widgets import GraphView
from tensorkit_widgets.graph.book import Book

OPERATIONS = [
    lambda a, b: [a * b],
    lambda a, b: [a + a],
    lambda a, b: [a - b.mean()],
    lambda a, b: [a / (b * b + 1)],
    lambda a, b: [a.tanh()],
    lambda a, b: [(-1 - a * a).relu().sqrt() * 0],  # The relu stops the nan that the root sends.
    lambda a, b: [(a * 0).sqrt()],  # Its gradient is nan.
    lambda a, b: [(-1 - a * a).log() * b],  # Its value is nan.
    lambda a, b: list((a * b).expand(3).unbind()),
    lambda a, b: list(a.expand(3).chunk(3)),
]
NUMBERS = r"\[[^=:]*?\]|nan|-?inf|-?\d[\d.e+-]*\b"


def random_graph(torch, seed):
    chance = random.Random(seed)
    values = [torch.tensor(each, requires_grad=True) for each in ([0.5, -1.0, 2.0], [0.25], 0.75)]
    for _ in range(chance.choice([3, 7])):
        values += chance.choice(OPERATIONS)(chance.choice(values), chance.choice(values))
    loss = sum(each.sum() for each in values[-3:])
    if seed % 3 == 0:
        chance.choice(values).register_hook(lambda grad: None if grad is None else torch.zeros_like(grad))
    return loss, {f"v{number}": each for number, each in enumerate(values)}


def every_sentence(book):
    return "\n".join(each for page in book.nearest_pages() for moment in page.moments for each in moment.sentences)


def evaluated(text):
    functions = {"nan": np.nan, "inf": np.inf, "where": np.where, "sign": np.sign, "array": np.array}
    with np.errstate(all="ignore"):
        return eval(re.sub(rf"(?<![\w.])({NUMBERS})", r"array(\1, float)", text), functions)


def assert_says(text, numbers):
    np.testing.assert_allclose(evaluated(text), np.array(numbers, float), rtol=5e-3, atol=2e-3, err_msg=text)


def count_uses(loss, values):
    nodes, uses = [loss.grad_fn], Counter()
    for node in nodes:
        for source, place in node.next_functions:
            uses[source, place] += 1
            nodes += [source] if source is not None and source not in nodes else []
    leaves = {id(node.variable): node for node in nodes if hasattr(node, "variable")}
    places = {
        name: getattr(each, "output_nr", None) or getattr(getattr(each, "_edge", 0), "index", 0)
        for name, each in values.items()
    }
    return {name: uses[each.grad_fn or leaves.get(id(each)), places[name]] for name, each in values.items()}


def first_to_send_nan(torch, seed):
    loss, _ = random_graph(torch, seed)
    try:
        with warnings.catch_warnings(action="ignore"), torch.autograd.set_detect_anomaly(True):
            loss.backward()
    except RuntimeError as error:
        return re.search(r"Function '(\w+)'", str(error))[1]
    return None


@pytest.mark.parametrize("is_recorded", [False, True])
def test_the_claims_are_true_of_the_real_pass(torch, is_recorded):
    checked = Counter()
    for seed in range(24):
        loss, values = random_graph(torch, seed)
        if is_recorded:
            with explain.record():
                loss.backward()
        book = Book(describe_graph([loss], values), None, "")
        said, uses = every_sentence(book), count_uses(loss, values)
        if not is_recorded:
            loss.backward()
        checked += check_arithmetic(said, uses) + check_what_is_left(said, values, has_hook=seed % 3 == 0)
        if seed % 3:
            checked += check_sums(said, torch, seed) + check_nan(book, said, values, torch, seed)
    assert checked.keys() == {"uses", "working", "left", "sum", "nan reaches", "no nan"}


def check_arithmetic(said, uses):
    counts = re.findall(r"^(v\d+) is used (\d+) times", said, re.MULTILINE)
    assert [(name, str(uses[name])) for name, _ in counts] == counts
    assert not re.search(r"v\d+, v\d+ (is|are) used|\(\d\)\.expand|\.expand\(\(\d", said)
    workings = re.findall(rf"(?:sum:|=) ([^=\n:]*[-+*/] [^=\n]*) = ({NUMBERS})\.", said)
    workings = [(left, right) for left, right in workings if not re.search(r"grad|each|summed", left)]
    for left, right in workings:
        assert_says(right, evaluated(left))
    return Counter(uses=len(counts), working=len(workings))


def check_what_is_left(said, values, has_hook):
    claims = re.findall(r"(hooks, |gradient, |)(?:backward\(\) would leave|It left) (.*)", said)
    leavings = [text for condition, text in claims if not (condition and has_hook)]
    grads = re.findall(rf"(v\d+)\.grad = ({NUMBERS})", " ".join(leavings))
    for name, text in grads:
        assert_says(text, values[name].grad.tolist())
    return Counter(left=len(grads))


def check_sums(said, torch, seed):
    loss, values = random_graph(torch, seed)
    sums = re.findall(
        rf"^(v\d+) is used \d+ times, so its gradient is a sum: (?:.* = )?({NUMBERS})\.$", said, re.MULTILINE
    )
    for name, text in sums:
        assert_says(text, torch.autograd.grad(loss, values[name], retain_graph=True)[0].tolist())
    return Counter(sum=len(sums))


def check_nan(book, said, values, torch, seed):
    senders = [card.name for card in book.graph.cards if card.sends_first_nan]
    assert senders == list(filter(None, [first_to_send_nan(torch, seed)]))
    assert ("first operation to send back a nan" in said) == bool(senders)
    if not senders:
        return Counter()
    ending = book.first.moments[-1].sentences[-1]
    spoiled = {name for name in ("v0", "v1", "v2") if values[name].grad is not None and values[name].grad.isnan().any()}
    assert set(re.findall(r"v\d+", ending.partition("A nan reaches")[2])) == spoiled
    assert ("No nan reaches" in ending) == (not spoiled)
    return Counter(["nan reaches" if spoiled else "no nan"])


def test_a_nan_of_the_forward_pass_is_not_called_the_first(torch):
    x = torch.tensor([4.0, -1.0], requires_grad=True)
    roots = x.sqrt()
    assert "The forward pass had a nan already, in roots." in repr(GraphView(roots.sum()))


def test_a_skipped_hook_makes_the_outcome_conditional(torch):
    w = torch.ones(2, requires_grad=True)
    w.register_hook(lambda grad: grad * 0)
    assert "Without its hooks, backward() would leave w.grad = [2, 2]." in repr(GraphView((w * 2).sum()))


def test_a_hook_on_a_computed_tensor_is_noticed_in_a_recording(torch):
    w = torch.tensor(1.0, requires_grad=True)
    with explain.record():
        y = w * 2
        y.register_hook(lambda grad: grad * 10)
        loss = y * 3
        loss.backward()
    assert " 60. A hook here ran" in repr(GraphView(loss))


def test_each_result_of_an_operation_is_spoken_of_alone(torch):
    a, b, c = torch.ones(3, requires_grad=True).unbind()
    said = repr(GraphView(a * b + c * a))
    assert "MulBackward0 of a and b;" in said
    assert set(re.findall(r"(\S+ \S+ is used \d)", said)) <= {f"{end}. a is used 2" for end in ("1", "c", "b")}
    assert "a is used 2 times, so its gradient is a sum: 1 + 1 = 2." in said


def test_autograd_grad_is_not_called_backward(torch):
    w = torch.tensor(1.0, requires_grad=True)
    y = w.exp()
    torch.autograd.grad(y, w)
    assert "A backward pass has been through it" in repr(GraphView(y))


@pytest.mark.parametrize(("code", "formula"), [("w.sum()", "grad(y) for each"), ("w.mean()", "grad(y) / 3 for each")])
def test_the_formula_of_a_reduction_reads_plainly(torch, code, formula):
    w = torch.ones(3, requires_grad=True)
    y = eval(code, {"w": w})
    assert f"sends to w: {formula} element = [" in repr(GraphView(y))


def test_only_an_overwritten_weight_is_marked_as_such(torch):
    layer, x = torch.nn.Linear(2, 2), torch.ones(2)
    loss = (layer.weight * layer.weight).sum() + layer(x).sum()
    assert "; now " not in repr(GraphView(loss, limit=20))
    with torch.no_grad():
        layer.weight.zero_()
    assert "layer.weight: leaf; shape (2, 2); now [[0, 0], [0, 0]]" in repr(GraphView(loss, limit=20))
