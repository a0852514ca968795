"""Lesson 19 as a learner would fill it in, its small library against the real one, and its guide to the source."""

import inspect
import io
import itertools
import random
import re
import textwrap
import tokenize
from collections import Counter

import pytest
from notebooks.running import code_cells, read, run, shown

import tensorkit
from tensorkit.course.lesson_files import find_lesson
from tensorkit.course.lessons import build_it_yourself as exercises
from tensorkit.course.lessons.build_it_yourself import Geometry, Value

LESSON = find_lesson("build-it")
CELLS = {cell.id: cell for cell in read(LESSON).cells}
GRADIENT = """waiting_for, ready, sums = count_uses(root), [root], Counter({root: 1.0})
    for value in ready:
        for receiver, derivative in value.edges:
            sums[receiver] += derivative * sums[value]
            waiting_for[receiver] -= 1
            if not waiting_for[receiver]:
                ready.append(receiver)
    return sums[leaf]"""
# With the name that the class had in release 0.1.0.
TAKE = """rows = range(x.shape[0])[start:stop:step]
    return Recipe((len(rows),) + x.shape[1:], (step * x.strides[0],) + x.strides[1:], row(x, start).offset)"""
BLANKS = {
    "transpose": ["[2, 4]"],
    "exercise-take": [TAKE],
    "exercise-stretch": ["Geometry((count,) + x.shape, (0,) + x.strides, x.offset)"],
    "doubling": ["31"],
    "exercise-gradient": [GRADIENT],
    "slip": ["6"],
    "exercise-snap": ["step * torch.round(x / step)", "grad.clone(), None", "Snap.apply(x, step)"],
    "saved": ["[True, False]"],
}


def test_a_learner_can_get_everything_right(torch):
    notebook = read(LESSON)
    cells = {cell.id: cell for cell in code_cells(notebook)}
    assert [name for name, cell in cells.items() if "..." in cell.source] == list(BLANKS)
    for name, answers in BLANKS.items():
        for answer in answers:
            cells[name].source = cells[name].source.replace("...", answer, 1)
    bug_hunt = cells["exercise-softplus"]
    assert shown(bug_hunt)[-1]["text/plain"].startswith("✗")
    bug_hunt.source = bug_hunt.source.replace("return 1 / (", "return grad / (")

    run(notebook, LESSON.parent, torch.__name__)

    verdicts = {name: shown(cells[name])[-1]["text/plain"] for name in [*BLANKS, bug_hunt.id]}
    assert {name: verdict for name, verdict in verdicts.items() if not verdict.startswith("✓")} == {}
    assert shown(cells["against-real-backward"])[0].split() == ["yours:", "65536.0", "real:", "65536.0"]


def geometry_of(x):
    return Geometry(tuple(x.shape), x.stride(), x.storage_offset())


def test_the_solutions_give_the_geometries_of_real_views(torch):
    x = torch.zeros(3, 2, 7).permute(2, 0, 1)[:, 1:]
    for (start, stop), step in itertools.product(itertools.combinations(range(8), 2), [1, 2, 3]):
        assert exercises.take._solution(geometry_of(x), start, stop, step) == geometry_of(x[start:stop:step])
    assert exercises.stretch._solution(geometry_of(x), 4) == geometry_of(x.expand(4, *x.shape))


@pytest.mark.parametrize("seed", range(5))
def test_the_solution_gives_the_gradients_of_real_graphs(torch, seed):
    draw = random.Random(seed)
    pairs = [(Value(0.5), torch.tensor(0.5, dtype=torch.float64, requires_grad=True))]
    for _ in range(10):
        (a, real_a), (b, real_b) = pairs[-1], draw.choice(pairs)
        pairs.append(draw.choice([(a + b, real_a + real_b), (a * b, real_a * real_b)]))
    (leaf, real_leaf), (root, real_root) = pairs[0], pairs[-1]
    real_root.backward()
    assert exercises.gradient._solution(root, leaf) == pytest.approx(real_leaf.grad.item())


def test_a_pass_that_follows_every_path_is_refused_although_its_numbers_are_right():
    def gradient(root, leaf):
        return (
            1.0 if root is leaf else sum(derivative * gradient(receiver, leaf) for receiver, derivative in root.edges)
        )

    assert exercises.gradient.check(gradient).message.endswith("pass it on just once.")


@pytest.mark.parametrize("position", [0, -1])
def test_a_loop_that_takes_nothing_off_its_list_is_stopped(position):
    def gradient(root, leaf):
        ready = [root]
        for _ in range(1_000_000):  # In place of `while ready`, so that this test fails and does not hang.
            ready += [receiver for receiver, _ in ready[position].edges]
        return leaf.grad

    assert "Does `pop()` take each value off the list?" in exercises.gradient.check(gradient).message


def test_a_right_answer_may_look_at_a_leaf_for_each_of_its_uses():
    answer = GRADIENT.replace("if not waiting_for[receiver]:", "if receiver.edges and not waiting_for[receiver]:")
    scope = {"Counter": Counter, "count_uses": exercises.count_uses}
    exec(f"def gradient(root, leaf):\n    {answer}", scope)
    assert exercises.gradient.check(scope["gradient"])


def imported_by_the_guide():
    """The names that the guided read imports, with a `show` that gives the source as it is now."""
    scope = {"torch": tensorkit, "show": lambda *things: [textwrap.dedent(inspect.getsource(x)) for x in things]}
    for name, cell in CELLS.items():
        if name.startswith("source-"):
            exec(cell.source, scope)
    return scope


def names_in_prose(cell_id):
    return set(re.findall(r"`([A-Za-z_][\w.]*)`", CELLS[cell_id].source))


@pytest.mark.parametrize("topic", [name.removeprefix("source-") for name in CELLS if name.startswith("source-")])
def test_every_name_in_the_guide_is_in_the_source_below_it(topic):
    """If this fails, the core has been renamed: put the new name in lesson 19's prose."""
    sources = eval(CELLS[f"source-{topic}"].source.splitlines()[-1], imported_by_the_guide())
    tokens = tokenize.generate_tokens(io.StringIO("\n".join(sources)).readline)
    in_code = {token.string for token in tokens if token.type == tokenize.NAME}
    mentioned = names_in_prose(f"read-{topic}") - {"grad_fn"}
    assert mentioned
    assert mentioned - in_code == set()


@pytest.mark.parametrize("cell_id", ["read-on", "summary"])
def test_everything_that_the_tables_point_to_can_be_shown(cell_id):
    scope = imported_by_the_guide()
    paths = [name for name in names_in_prose(cell_id) if "." in name]
    assert len(paths) > 4
    for path in paths:
        assert path.rpartition(".")[2] in scope["show"](eval(path, scope))[0]
