import re

import numpy as np
import pytest
from explain.libraries import import_pytorch, written_for

import tensorkit
from tensorkit.course import exercise


@exercise(
    inputs=lambda torch: [torch.tensor([[1.0, 2.0], [3.0, 4.0]]), torch.arange(6.0).reshape(3, 2)],
    hints=["Think of <columns>.", "Use `[:, -1]`."],
)
def last_column(x):
    return x[:, -1]


@last_column.mistake("That is a row.")
def _(x):
    return x[-1]


@exercise(inputs=lambda torch: [torch.tensor([1.0, 2.0, 3.0], requires_grad=True)])
def square(w):
    return w * w


@exercise(inputs=lambda torch: [(torch.tensor([1, 2]), 3)])
def add_in_place(x, amount):
    x += amount


@exercise(inputs=lambda torch: [torch.tensor([1.0, 5.0])])
def top_and_copy(x):
    return x.max().item(), x.clone()


def overwrites_what_it_saved(w):
    factor = w.clone()
    result = w * factor
    factor += 1
    return result


VERDICTS = [
    (last_column, lambda x: x.t()[-1], "Right, on 2 inputs out of 2."),
    (last_column, lambda x: x[:, -1].clone(), "Right values, but it is a copy. It should share memory with `x`."),
    (last_column, lambda x: x[:, -1:], "Your result has shape (2, 1), but should have shape (2,)."),
    (last_column, lambda x: x[:, -1].double(), "Your result has dtype float64, but should have dtype float32."),
    (last_column, lambda x: x[:, 0], "Your result has the right shape, but 2 wrong values."),
    (last_column, lambda x: x[-1, :], "Your result has the right shape, but 1 wrong value. That is a row."),
    (last_column, lambda x: x[:2, 1], "It works on 1 input, but not on the next. Your result has shape (2,), but"),
    (last_column, lambda x: x[:, -1].numpy(), "Your result is a NumPy array, but should be a tensor."),
    (last_column, lambda x: print(end=""), "Your result is None, but should be a tensor. Is a `return` missing?"),
    (last_column, lambda x: (x[:, 0].zero_(), x[:, 1])[1], "Your function changed its argument `x`, which should"),
    (last_column, lambda: 1, "Your function could not be checked.\nTypeError: "),
    (square, lambda w: w**2, "Right, on 1 input out of 1."),
    (square, lambda w: (w * w).detach(), "Right values, but your result is cut off from the graph."),
    (square, lambda w: w * w.detach(), "The gradient that reaches `w` has the right shape, but 3 wrong values."),
    (square, lambda w: (w.sum().backward(), w * w)[1], "`w.grad` is a tensor, but should be None."),
    (square, overwrites_what_it_saved, "Right values, but `backward()` through your result fails: one of the"),
    (add_in_place, lambda x, n: (x.add_(n), None)[1], "Right, on 1 input out of 1."),
    (add_in_place, lambda x, n: x.add_(n), "Your function returns a tensor, but should return nothing."),
    (add_in_place, lambda x, n: x + n, "Your function should change `x` itself, but left it as it was."),
    (add_in_place, lambda x, n: (x.sub_(n), None)[1], "After the call, `x` has the right shape, but 2 wrong values."),
    (top_and_copy, lambda x: [5, x + 0], "Right, on 1 input out of 1."),
    (top_and_copy, lambda x: (1.0, x + 0), "Item 0 of your result is `1.0`, but should be `5.0`."),
    (top_and_copy, lambda x: (5.0, x), "Right values, but it shares memory with `x`. It should have memory of its"),
    (top_and_copy, lambda x: (5.0,), "Your result is a sequence of 1 item, but should be a sequence of 2 items."),
]


@pytest.mark.parametrize(("task", "answer", "opening"), VERDICTS, ids=[opening[:50] for *_, opening in VERDICTS])
def test_a_verdict_says_what_is_wrong(torch, task, answer, opening):
    verdict = task.check(written_for(torch, answer))
    assert verdict.message.startswith(opening)
    assert bool(verdict) == opening.startswith("Right,")


def test_an_answer_gets_the_tensors_of_the_library_that_it_uses():
    pytorch = import_pytorch()
    for scope, library in [({"torch": pytorch}, pytorch), ({"th": pytorch}, pytorch), ({}, tensorkit)]:
        scope["seen"] = []
        assert last_column.check(eval("lambda x: seen.append(type(x)) or x[:, -1]", scope))
        assert set(scope["seen"]) == {library.Tensor}


@pytest.mark.parametrize("body", ["...", "pass", "return ...", '"""Words."""\n    ...', "y = ...\n    return y"])
def test_a_blank_answer_is_met_calmly(body):
    scope = {}
    exec(f"def answer(x, amount):\n    {body}", scope)
    verdict = add_in_place.check(scope["answer"])
    assert (verdict.status, bool(verdict)) == ("blank", False)
    assert verdict.message.startswith("Not answered yet.")


def test_a_blank_may_be_decorated_or_take_the_wrong_arguments(torch):
    for answer in (torch.no_grad()(lambda x, n: ...), lambda: ..., lambda x, n, more=1: None, ...):
        assert add_in_place.check(answer).status == "blank"


@pytest.mark.parametrize("body", ["x = x + n", "x[0]", "print", "for _ in x: pass", "if x is not n: return 0"])
def test_an_answer_that_has_no_effect_is_not_blank(body):
    scope = {}
    exec(f"def answer(x, n):\n    {body}", scope)
    assert add_in_place.check(scope["answer"]).status == "wrong"


def test_a_blank_that_is_left_under_other_lines_is_pointed_out():
    verdict = last_column.check(lambda x: (x.clone(), ...)[1])
    assert verdict.message == "Your result is still `...`, but should be a tensor."


def test_the_first_input_that_fails_is_the_one_shown():
    assert repr(last_column.check(lambda x: x.view(4)[1::2])).splitlines()[-1] == "  x: [[0., 1.], [2., 3.], [4., 5.]]"
    assert last_column.check(lambda x: x.view(4)[::2]).message.startswith("Your result has the right shape, but")


def test_an_error_is_reported_at_the_learners_line():
    def answer(x):
        return x[:, 7]

    line = answer.__code__.co_firstlineno + 1
    opening = f"Your code raised an error at line {line}, `return x[:, 7]`.\nIndexError: index 7 is out of bounds"
    assert last_column.check(answer).message.startswith(opening)


def test_a_mistake_that_raises_gives_its_advice_to_the_same_error_only(torch):
    task = exercise(inputs=lambda torch: [torch.tensor([1, 2])])(lambda x: x.float().mean())
    task.mistake("Cast first.")(lambda x: x.mean())
    assert task.check(written_for(torch, lambda x: x.flip(0).mean())).message.endswith("\nCast first.")
    for other in (lambda x: x.view(3), lambda x: x.sum()):
        assert "Cast first." not in task.check(written_for(torch, other)).message


def test_a_result_may_have_to_be_a_leaf(torch):
    task = exercise(inputs=lambda torch: [torch.ones(2)])(lambda x: (x * 2).requires_grad_())
    assert task.check(written_for(torch, lambda x: (x + x).requires_grad_()))
    assert "is not a leaf" in task.check(written_for(torch, lambda x: x.clone().requires_grad_() * 2)).message


def test_an_argument_must_keep_its_flag(torch):
    verdict = last_column.check(written_for(torch, lambda x: x.requires_grad_().detach()[:, -1]))
    assert verdict.message == "After the call, `x` should not require grad."


def test_an_answer_cannot_leave_recording_off(torch):
    scope = {"torch": torch}
    verdict = last_column.check(eval("lambda x: (torch.set_grad_enabled(False), x[:, -1])[1]", scope))
    assert verdict.message == "Your function leaves the recording of gradients switched off."
    assert torch.is_grad_enabled()


def test_a_result_in_place_of_a_function_is_explained():
    assert last_column.check(tensorkit.ones(2)).message == (
        "That is a tensor, not a function. Give `check` the function itself, as in `check(last_column)`."
    )


def test_a_wrong_result_is_shown_beside_the_target():
    verdict = last_column.check(lambda x: x[:, 0])
    assert repr(verdict).splitlines()[1:] == ["  x: [[1., 2.], [3., 4.]]", "  yours: [1., 3.]", "  target: [2., 4.]"]
    assert '<img class="tensorkit-picture"' in verdict._repr_html_()


def test_hints_come_one_at_a_time_and_the_solution_only_when_asked_for():
    page = last_column.check(lambda x: ...)._repr_html_()
    assert page.index("Hint 1 of 2") < page.index("&lt;columns&gt;") < page.index("Hint 2") < page.index("</details>")
    assert "return" not in page
    assert repr(last_column.hint()) == "Hint 1 of 2: Think of <columns>."
    assert repr(last_column.hint(2)) == "Hint 2 of 2: Use `[:, -1]`."
    assert repr(last_column.hint(3)).startswith("This exercise has 2 hints.")
    assert repr(last_column.solution()) == "One solution:\n\ndef last_column(x):\n    return x[:, -1]"


def test_a_solution_may_take_any_number_of_arguments():
    total = exercise(inputs=lambda torch: [(1, 2, 3)])(lambda *numbers: sum(numbers))
    assert total.check(lambda a, b, c: a + b).message == "Your result is `3`, but should be `6`."


def test_sharing_can_be_left_unchecked():
    either = exercise(inputs=lambda torch: [torch.ones(2, 2)], check_sharing=False)(lambda x: x.reshape(-1))
    assert either.check(lambda x: x.clone().reshape(-1))


def test_rounding_is_forgiven_but_small_numbers_still_count():
    task = exercise(inputs=lambda torch: [torch.tensor([1.0, 3.0, 7.0])])(lambda x: x / 3e9)
    assert task.check(lambda x: x * 0.1 / 3e8)
    assert not task.check(lambda x: x * 0)


def test_checking_leaves_the_random_state_alone():
    before = tensorkit.get_rng_state()
    assert square.check(lambda w: w * w)
    assert tensorkit.equal(tensorkit.get_rng_state(), before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inputs": [1, 2]}, "inputs= must be a function"),
        ({"inputs": lambda torch: [1], "hints": "Just one."}, "hints= must be a list"),
        ({"inputs": lambda torch: []}, "must return a list"),
        ({"inputs": lambda torch: torch.ones(2)}, "must return a list"),
        ({"inputs": lambda torch: [(1, 2)]}, "too many positional arguments"),
        ({"inputs": lambda torch: [np.random.default_rng().random(3)]}, "different values on a second call"),
    ],
)
def test_an_authors_error_is_raised_and_not_blamed_on_the_learner(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        exercise(**options)(lambda x: x).check(lambda x: x)


def test_a_wrong_number_comes_with_its_input(torch):
    task = exercise(inputs=lambda torch: [(torch.tensor([1.0, 2.0]), 3)])(lambda x, n: x.sum().item() / n)
    verdict = task.check(written_for(torch, lambda x, n: x.max().item() / n))
    assert repr(verdict) == "✗ Your result is `0.6667`, but should be `1.0`.\n  x: [1., 2.]\n  n: 3"
    assert 'alt="The input on which your answer fails."' in verdict._repr_html_()


def test_two_close_numbers_are_not_written_alike():
    task = exercise(inputs=lambda torch: [1.0])(lambda x: x)
    assert task.check(lambda x: x + 3e-4).message == "Your result is `1.0003`, but should be `1.0`."


def test_an_argument_and_a_gradient_are_not_called_the_result(torch):
    changed = add_in_place.check(written_for(torch, lambda x, n: (x.sub_(n), None)[1]))
    assert repr(changed).splitlines()[-2:] == ["  x afterward: [-2, -1]", "  should be: [4, 5]"]
    halved = square.check(written_for(torch, lambda w: w * w.detach()))
    assert repr(halved).splitlines()[-2:] == ["  gradient for w: [1., 2., 3.]", "  should be: [2., 4., 6.]"]


def test_a_gradient_in_the_wrong_place_is_caught_though_it_adds_up(torch):
    task = exercise(inputs=lambda torch: [torch.ones(2, requires_grad=True)])(lambda w: w + 0)
    message = task.check(written_for(torch, lambda w: w.flip(0))).message
    assert message.startswith("If the elements of the result are weighted 1, 2, 3 and so on, the gradient that reaches")


def test_a_gradient_that_cancels_in_a_plain_sum_is_not_judged_by_its_rounding(torch):
    scores = lambda torch: [torch.tensor([2.0, -1.0, 0.5], requires_grad=True)]
    task = exercise(inputs=scores)(lambda w: w.exp() / w.exp().sum())
    for answer in (lambda w: w.softmax(0), lambda w: (w - w.logsumexp(0)).exp()):
        assert task.check(written_for(torch, answer))
    assert "weighted" in task.check(written_for(torch, lambda w: w.exp() / w.exp().sum().item())).message


def test_a_mistake_whose_backward_fails_advises_only_answers_that_fail_too():
    task = exercise(inputs=lambda torch: [torch.ones(2, requires_grad=True)])(lambda w: w * w)
    task.mistake("Do not write to it.")(overwrites_what_it_saved)
    assert task.check(overwrites_what_it_saved).message.endswith("Do not write to it.")
    assert task.check(lambda w: w * w.detach()).message.endswith("2 wrong values.")


def test_a_result_with_no_axes_is_spoken_of_as_one_number(torch):
    total = exercise(inputs=lambda torch: [torch.tensor([1.0, 2.0])])(lambda x: x.sum())
    assert total.check(written_for(torch, lambda x: x.mean())).message == "Your result is `1.5`, but should be `3.0`."
    assert total.check(lambda x: x + 0).message == "Your result has shape (2,), but should be a 0-d tensor."
    assert square.check(lambda w: w.sum()).message == "Your result is a 0-d tensor, but should have shape (3,)."


def test_no_address_is_shown():
    task = exercise(inputs=lambda torch: [(lambda x: x, [overwrites_what_it_saved, abs], object())])(lambda f, g, o: 1)
    assert repr(task.check(lambda f, g, o: 2)).splitlines()[1:] == [
        "  f: a lambda function",
        "  g: (the function overwrites_what_it_saved, the function abs)",
        "  o: an object",
    ]


def test_a_function_is_not_right_just_because_of_its_name():
    assert not exercise(inputs=lambda torch: [2])(lambda n: lambda x: x * n).check(lambda n: lambda x: x + n)


@exercise(inputs=lambda torch: [torch.nn.Sequential(torch.nn.Linear(2, 1), torch.nn.Dropout())])
def weights_of(model):
    return model[0].weight.detach().clone()


@pytest.mark.parametrize(
    ("answer", "opening"),
    [
        (lambda model: model[0].weight.detach() + 0, "Right, on"),
        (lambda model: model[0].weight.detach(), "Right values, but it shares memory with `model`."),
        (lambda model: model.eval()[0].weight.data + 0, "After the call, `model` is in evaluation mode, but should"),
        (lambda model: (model[0].bias.data.zero_(), model[0].weight.data + 0)[1], "After the call, the `0.bias` of"),
        (lambda model: model.requires_grad_(False)[0].weight + 0, "After the call, `model` should require grad."),
    ],
)
def test_a_model_is_watched_like_any_other_argument(torch, answer, opening):
    assert weights_of.check(written_for(torch, answer)).message.startswith(opening)


def test_a_model_as_a_result_is_compared_layer_by_layer(torch):
    def check(layers):
        return task.check(eval(f"lambda n: nn.Sequential({layers})", {"torch": torch, "nn": torch.nn})).message

    task = exercise(inputs=lambda torch: [3])(lambda n: tensorkit.nn.Sequential(tensorkit.nn.Linear(n, 2)))
    assert check("nn.Linear(n, 2)").startswith("Right,")
    assert check("nn.Linear(2, n)").startswith("Layer 0 of your result is `Linear(in_features=2, out_features=3")
    assert check("nn.Linear(n, 2), nn.ReLU()") == "Your result has 2 layers, but should have 1."


def test_random_numbers_are_the_same_for_the_answer_and_the_solution(torch):
    task = exercise(inputs=lambda torch: [torch.rand(3)])(lambda x: x + tensorkit.rand(3))
    before = torch.get_rng_state()
    assert task.check(eval("lambda x: torch.rand(3) + x", {"torch": torch}))
    assert not task.check(eval("lambda x: x + x", {"torch": torch}))
    assert torch.equal(torch.get_rng_state(), before)


@pytest.mark.parametrize("ending", ["", "."])
def test_a_failed_backward_pass_is_told_with_one_full_stop(ending):
    def refuse(grad):
        raise RuntimeError(f"no way back{ending}")

    def answer(w):
        result = w * w
        result.register_hook(refuse)
        return result

    assert square.check(answer).message.endswith("through your result fails: no way back.")


def test_what_an_error_lines_up_stays_lined_up():
    verdict = last_column.check(lambda x: x + x.new_ones(3))
    kept = re.findall(r'<span style="font-family: monospace; white-space: pre-wrap">(.*?)<', verdict._repr_html_())
    assert kept == ["  a:  2  2", "  b:     3", "         ^"]


def test_an_answer_that_reads_the_notebooks_variable_is_told_what_it_ignored():
    sales = tensorkit.ones(2, 2)
    assert last_column.check(lambda table: sales[:, -1]).message.endswith("never uses its argument `table`.")
    assert add_in_place.check(lambda x, n: sales.shape).message.endswith("never uses its arguments `x` and `n`.")
    for uses_it in (lambda x: [x[i] for i in range(2)], tensorkit.no_grad()(lambda x: x), lambda *x: x, abs):
        assert "never uses" not in last_column.check(uses_it).message


@pytest.mark.parametrize("answer", [lambda x: x.t[-1], lambda x: x.clone.t(), lambda x: x.sum + 1, lambda x: 1 - x.sum])
def test_a_method_that_was_not_called_is_pointed_out(torch, answer):
    assert "Is a `()` missing" in last_column.check(written_for(torch, answer)).message


def test_other_errors_are_not_put_down_to_a_missing_call():
    message = last_column.check(lambda x: x.function).message
    assert message.endswith("has no attribute 'function'.")
