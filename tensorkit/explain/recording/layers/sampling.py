"""Measuring every layer at some iterations: all of the first twelve, and then one each time the run has grown by 8%.

So the whole run is covered, and 10,000 iterations are measured 91 times.
"""

from __future__ import annotations

import contextlib
import math
from typing import Any

from ....overrides.members import restore_if_idle
from ..nested import instances_in
from ..places import Place
from ..source import Source
from .activations import Activations, Output, spread_of, stuck_share_of
from .progress import BackwardLine, Sample, Statistics
from .weights import Weight, Weights, sum_of_squares, wide

GROWTH = 12  # The gap between two samples is the length of the run over this.
JUMP, MOST_JUMPS = 10, 12  # When the loss has grown so many times over, the next iteration is measured too.
LONG_GAP = 50  # iterations
MOST_LINES = 20
MOST_WITHOUT_A_GRAPH = 3_000  # Operations in a row. A long evaluation is not worth slowing down.


class Sampler:
    def __init__(self, source: Source) -> None:
        self.source, self.progress = source, source.run.progress
        self.weights = Weights(source.values, self.progress)
        self.activations = Activations(source.library, self.weights)
        self.sample: Sample | None = None  # Of this iteration, if it is being measured.
        self.done: set[Weight] = set()  # Those that a backward pass of this iteration has reached.
        self.lines: dict[Place, BackwardLine] = {}
        self.is_at_work = True  # Most iterations are only counted.
        self.updating: list[Weight] = []
        self.next_iteration = self.jumps = self.without_a_graph = 0
        self.alarming_loss = math.inf
        source.is_sampling, source.after_operation, source.after_pass = True, self.after_operation, self.after_pass
        source.undo.callback(source.look, self.finish)

    def after_operation(self, name: str, inputs: list[Any], result: Any) -> None:
        if self.source.library.is_grad_enabled():
            self.without_a_graph = 0
            with contextlib.suppress(RuntimeError, NotImplementedError):  # Under vmap, no value can be read.
                self.activations.hear(name, inputs, result)
        else:
            self.without_a_graph += 1
            self.source.is_sampling = self.without_a_graph < MOST_WITHOUT_A_GRAPH

    def after_pass(self, place: Place, loss: float, args: Any, kwargs: Any, grads: Any) -> None:
        """`grads` is what autograd.grad returned, or None after backward."""
        progress = self.progress
        line = self.lines.get(place)
        begins_an_iteration = line.last == progress.iterations - 1 if line else not self.lines
        progress.iterations += begins_an_iteration
        if line:
            line.last = progress.iterations - 1
        else:
            self.add_line(place, fills_grad=grads is None)
        if self.is_at_work or progress.iterations >= self.next_iteration or not abs(loss) <= self.alarming_loss:
            self.source.look(self.take_part, begins_an_iteration, place, loss, args, kwargs, grads)

    def add_line(self, place: Place, fills_grad: bool) -> None:
        iteration = self.progress.iterations - 1
        self.lines[place] = BackwardLine(fills_grad, iteration, iteration)
        if len(self.progress.lines) < MOST_LINES:
            self.progress.lines[place] = self.lines[place]

    def take_part(self, is_first: bool, place: Place, loss: float, args: Any, kwargs: Any, grads: Any) -> None:
        """For a backward pass in or beside an iteration that is measured. `is_first` means first in its iteration."""
        iteration = self.progress.iterations - 1
        if is_first:
            self.begin_iteration(iteration)
        if self.sample:
            self.sample.losses[place] = loss
            self.alarming_loss = JUMP * max(map(abs, self.sample.losses.values())) or math.inf
            self.measure(self.sample, None if grads is None else self.by_input(args, kwargs, grads))
        elif not abs(loss) <= self.alarming_loss and math.isfinite(self.alarming_loss) and self.jumps < MOST_JUMPS:
            self.jumps, self.next_iteration = self.jumps + 1, iteration + 1
        may_go_on = bool(self.sample) and len(self.lines) > 1  # as with a GAN's second backward pass
        self.source.is_sampling = may_go_on or iteration + 1 >= self.next_iteration
        if self.sample and self.next_iteration > iteration + LONG_GAP and not self.source.windows.is_open:
            restore_if_idle()  # Or tensorkit's methods would go on looking for a mode for a long time.
        self.drop_outputs()
        self.source.after_step = self.after_step if self.updating else None
        self.is_at_work = bool(self.sample or self.updating or self.source.is_sampling)

    def begin_iteration(self, iteration: int) -> None:
        run = self.source.run
        self.sample, self.without_a_graph = None, 0
        has_optimizer = self.source.has_stepped or bool(run.optimizers)
        is_due = iteration >= self.next_iteration
        if self.updating and (is_due or not has_optimizer):
            self.measure_updates(self.updating, may_come_later=has_optimizer, is_by_hand=not has_optimizer)
        if is_due:
            self.sample, self.done = Sample(iteration, run.updates), set()
            self.progress.add(self.sample)
            self.next_iteration = iteration + 1 + iteration // GROWTH

    def by_input(self, args: Any, kwargs: Any, grads: Any) -> dict[int, Any]:
        inputs = instances_in(args[1] if len(args) > 1 else kwargs.get("inputs"), self.source.library.Tensor)
        return dict(zip(map(id, inputs), grads.values() if isinstance(grads, dict) else grads, strict=False))

    def measure(self, sample: Sample, grads: dict[int, Any] | None) -> None:
        for weight, outputs in self.activations.outputs.items():
            weight.layer.output = outputs[-1].operation
        if self.source.windows.is_open:
            self.weights.add_unheard()
        self.weights.name_from_variables()
        for weight in self.weights.all:
            tensor = weight.tensor()
            if tensor is not None and weight not in self.done and not (tensor.is_meta or tensor.is_complex()):
                self.measure_layer(sample, weight, tensor.grad if grads is None else grads.get(id(tensor)))

    def measure_layer(self, sample: Sample, weight: Weight, grad: Any) -> None:
        outputs = self.activations.outputs.get(weight, [])
        reached = [output for output in outputs if output.is_reached]  # and not those of an evaluation
        took_no_part = weight.layer.output and self.activations.outputs  # Then any gradient is an old one.
        if not outputs and (grad is None or took_no_part):
            return
        statistics = sample.layers.setdefault(weight.layer, Statistics())
        if outputs:
            _summarize(weight, reached or outputs[-1:], statistics)
        if grad is not None:
            statistics.gradient = _root_mean_square(grad)
            if not (weight.waiting and weight.waiting[-1] is statistics):
                weight.expect_update(statistics)
                self.updating += [weight] * (weight not in self.updating)
            if reached:
                self.done.add(weight)

    def drop_outputs(self) -> None:
        """One that no pass has reached may be meant for the next."""
        outputs = self.activations.outputs
        for weight in list(outputs):
            is_recent = self.source.is_sampling and weight.used_in >= self.progress.iterations - 1
            is_wanted = is_recent and not any(output.is_reached for output in outputs[weight])
            if not is_wanted:
                del outputs[weight]

    def after_step(self, optimizer: Any) -> None:
        held = {id(tensor) for group in optimizer.param_groups for tensor in group["params"]}
        self.measure_updates([each for each in self.updating if id(each.tensor()) in held], may_come_later=False)
        for weight in self.updating:
            weight.note_passed_over()

    def measure_updates(self, weights: list[Weight], may_come_later: bool, is_by_hand: bool = False) -> None:
        for weight in weights:
            weight.measure_update(may_come_later, is_by_hand)
        self.updating = [weight for weight in self.updating if weight.waiting]

    def finish(self) -> None:
        self.measure_updates(self.updating, may_come_later=True)
        self.weights.name_from_modules()


def _root_mean_square(grad: Any) -> float:
    values = grad.coalesce().values() if grad.is_sparse else grad
    return math.sqrt(sum_of_squares(wide(values)) / max(grad.numel(), 1))


def _summarize(weight: Weight, outputs: list[Output], statistics: Statistics) -> None:
    last = outputs[-1]
    statistics.spread, statistics.stuck = spread_of(outputs), stuck_share_of(outputs)
    weight.layer.output = last.operation
    weight.layer.stuck_as = "dead" if last.active is not None else "" if last.saturated is None else "saturated"
