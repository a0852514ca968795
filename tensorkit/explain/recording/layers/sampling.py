"""Measuring every layer at some iterations: all of the first twelve, and then one each time the run has grown by 8%.

So the whole run is covered, and 10,000 iterations are measured 91 times.
"""

from __future__ import annotations

import contextlib
import importlib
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
        self.places: set[Place] = set()  # The lines that have started one.
        self.updating: list[Weight] = []
        self.next_iteration = self.jumps = self.without_a_graph = 0
        self.alarming_loss = math.inf
        source.is_sampling, source.after_operation, source.after_pass = True, self.after_operation, self.after_pass
        hooks = importlib.import_module(f"{source.library.__name__}.optim.optimizer")
        source.undo.enter_context(hooks.register_optimizer_step_post_hook(self.after_step))
        source.undo.callback(source.look, self.finish)

    def after_operation(self, name: str, inputs: list[Any], result: Any) -> None:
        if self.source.library.is_grad_enabled():
            self.without_a_graph = 0
            with contextlib.suppress(RuntimeError, NotImplementedError):  # Under vmap, no value can be read.
                self.activations.hear(name, inputs, result)
        else:
            self.without_a_graph += 1
            self.source.is_sampling = self.without_a_graph < MOST_WITHOUT_A_GRAPH

    def after_pass(self, place: Place, args: Any, kwargs: Any, grads: Any) -> None:
        """`grads` is what autograd.grad returned, or None after backward."""
        progress = self.progress
        if place in self.places or not self.places:
            self.begin_iteration()
        self.places.add(place)
        iteration = progress.iterations - 1
        if line := progress.lines.get(place):
            line.last = iteration
        elif len(progress.lines) < MOST_LINES:
            progress.lines[place] = BackwardLine(grads is None, iteration, iteration)
        loss = series.last if (series := self.source.run.losses.get(place)) else 0.0
        if self.sample:
            self.sample.losses[place] = loss
            self.alarming_loss = JUMP * max(map(abs, self.sample.losses.values())) or math.inf
            self.measure(self.sample, None if grads is None else self.by_input(args, kwargs, grads))
        elif not abs(loss) <= self.alarming_loss and math.isfinite(self.alarming_loss) and self.jumps < MOST_JUMPS:
            self.jumps, self.next_iteration = self.jumps + 1, iteration + 1
        may_go_on = bool(self.sample) and len(progress.lines) > 1  # as with a GAN's second backward pass
        self.source.is_sampling = may_go_on or iteration + 1 >= self.next_iteration
        if self.sample and self.next_iteration > iteration + LONG_GAP and not self.source.windows.is_open:
            restore_if_idle()  # Or tensorkit's methods would go on looking for a mode for a long time.
        if self.activations.outputs:
            self.drop_outputs()

    def begin_iteration(self) -> None:
        run, iteration = self.source.run, self.progress.iterations
        self.progress.iterations += 1
        self.places.clear()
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
        self.source.set_mode(False)  # It would slow our reading. It comes back when the pass has been noted.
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

    def after_step(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        if self.updating and self.source.is_listening:
            held = {id(tensor) for group in optimizer.param_groups for tensor in group["params"]}
            stepped = [weight for weight in self.updating if id(weight.tensor()) in held]
            self.source.look(self.measure_updates, stepped, False)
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
