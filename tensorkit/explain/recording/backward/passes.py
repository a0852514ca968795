"""What is noted at every backward pass, in a window or not."""

from __future__ import annotations

import gc
import math
import sys
from collections.abc import Callable, Iterator
from threading import get_ident
from types import CodeType, FrameType
from typing import Any, NamedTuple

from .. import measurements
from ..nested import instances_in
from ..places import Place, current_place, is_learners
from ..run import Backward, LateNan
from ..series import Series
from ..source import Iteration, Source
from ..variables import Variables
from . import experiments
from .saved_values import holds_a_nan, is_out_of_domain
from .watched_pass import WatchedPass, nodes_under

MOST_LOSSES, MOST_CALLERS = 20, 100


class Caller(NamedTuple):
    """An instruction that starts backward passes."""

    code: CodeType  # While this is held, no other code can take its id.
    place: Place
    losses: Series


class BackwardPasses:
    def __init__(self, source: Source, before_pass: Callable[[], None] | None) -> None:
        self.source, self.before_pass = source, before_pass
        self.tensor_type = source.library.Tensor
        self.callers: dict[tuple[int, int], Caller] = {}
        self.variables: Variables | None = None
        self.latest: dict[Place, Backward] = {}
        self.has_collected = self.is_updating = False
        self.values_at_last_pass: object = None
        library = source.library
        for owner, name in (library.Tensor, "backward"), (library.autograd, "backward"), (library.autograd, "grad"):
            source.replace(owner, name, self.hearing(getattr(owner, name)))

    def hearing(self, func: Any) -> Any:
        source, run = self.source, self.run

        def hear_pass(*args: Any, **kwargs: Any) -> Any:
            return func(*args, **kwargs) if source.is_busy or source.thread != get_ident() else run(func, args, kwargs)

        return hear_pass

    def run(self, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Between windows this is most of what a diagnosis costs, so it calls little."""
        source, windows = self.source, self.source.windows
        is_first = args and isinstance(args[0], self.tensor_type)
        loss = args[0] if is_first else next(instances_in((args, kwargs), self.tensor_type), None)
        if loss is None:
            return func(*args, **kwargs)
        if len(args) > 1 and isinstance(args[1], Iterator):  # As `model.parameters()` is. We need it too.
            args = (args[0], list(args[1]), *args[2:])
        caller = sys._getframe(2)
        known = self.callers.get((id(caller.f_code), caller.f_lasti))
        _, place, losses = known or self.find_caller(caller)
        try:
            source.is_stepping, source.is_busy = False, True
            if source.has_mode:  # It would be offered each step of our own reading.
                source.set_mode(False)
            self.note_loss(loss, place, losses)
            if self.before_pass:
                self.before_pass()
            result = self.run_watched(func, loss, args, kwargs) if windows.is_open else func(*args, **kwargs)
            if source.after_pass:
                source.after_pass(place, losses.last, args, kwargs, result)
            source.run.passes += 1
            windows.count_pass()
            if not known:
                windows.notice(place)
            return result
        finally:
            source.is_busy = False
            if windows.is_open or source.is_sampling:
                source.follow_windows()

    def find_caller(self, frame: FrameType) -> Caller:
        place, losses = current_place(), self.source.run.losses
        if place not in losses and len(losses) < MOST_LOSSES:
            losses[place] = Series()
        caller = Caller(frame.f_code, place, losses.get(place) or Series())
        if is_learners(frame.f_code.co_filename) and len(self.callers) < MOST_CALLERS:
            self.callers[id(frame.f_code), frame.f_lasti] = caller
        return caller

    def run_watched(self, func: Any, loss: Any, args: Any, kwargs: Any) -> Any:
        source = self.source
        watched = source.look(self.begin_watching, func, loss, args, kwargs)
        try:
            result = func(*args, **kwargs)
        finally:
            if watched:
                watched.remove_hooks()
        if watched:
            source.look(watched.finish, result)
        source.iterations.add(source.iteration)
        source.iteration = Iteration()
        return result

    def note_loss(self, loss: Any, place: Place, losses: Series) -> None:
        source, run = self.source, self.source.run
        if source.last_updated and not source.has_stepped:
            if source.windows.is_open or self.before_pass:  # Otherwise the count need not be exact.
                source.look(self.look_for_an_update, source.last_updated())
            run.updates += self.is_updating
        try:
            number = float(loss.item())
        except Exception:  # It has several elements, or none that can be read.
            return
        if not math.isfinite(number) and math.isfinite(losses.last) and not (source.windows.is_open or run.late_nan):
            run.late_nan = source.look(self.examine_nan, loss, place)
        losses.add(number)

    def look_for_an_update(self, parameter: Any) -> None:
        """With no optimizer to tell us, see whether one parameter was replaced or changed since the last pass."""
        values = None if parameter is None else measurements.sample(parameter)
        self.is_updating = parameter is None or values != self.values_at_last_pass
        self.values_at_last_pass = values

    def begin_watching(self, func: Any, loss: Any, args: Any, kwargs: Any) -> WatchedPass:
        watched = WatchedPass(self.source, func, loss, args, kwargs)
        self.source.look(self.before_watched_pass, watched.event, loss)
        return watched

    def before_watched_pass(self, event: Backward, loss: Any) -> None:
        source = self.source
        is_second_time = event.place in self.latest
        self.latest[event.place] = event
        if len(source.iterations) > 4 and not self.has_collected:
            self.has_collected = True
            gc.collect()  # A graph that only garbage holds is not accumulating.
        event.old_graphs = len(source.iterations)
        is_milestone = event.passes < 3 or event.passes % 8 == 0
        source.values.read_parameters(closely=is_milestone)
        if is_milestone and self.variables:
            self.variables.read_frames()
        if event.fills_grad:
            if is_second_time and event.place in source.tape.wanted_for:
                experiments.run_all(source, event, loss)
                source.tape.wanted_for.discard(event.place)
            elif not is_second_time and len(self.latest) <= 4:
                source.tape.wanted_for.add(event.place)
            source.tape.clear()

    def examine_nan(self, loss: Any, place: Place) -> LateNan:
        """This step was not recorded. But its graph is still whole, and likely the same as a watched one's."""
        parameters = self.source.values.parameters.items()
        has_bad_parameters = not math.isfinite(measurements.largest(tensor for tensor, _ in parameters))
        found = LateNan(place, self.source.run.passes, None, has_bad_parameters)
        nodes, earlier = [node for node, _ in nodes_under(loss)[0]], self.latest.get(place)
        if has_bad_parameters or not earlier or [node.name() for node in nodes] != [name for name, _ in earlier.nodes]:
            return found
        pairs = [(node, operation) for node, (_, operation) in zip(nodes, earlier.nodes, strict=True) if operation]
        pairs.sort(key=lambda pair: pair[1].time)
        for node, operation in pairs:
            if is_out_of_domain(node):
                found.operation = None if found.first_holder else operation
                break
            if not found.first_holder and holds_a_nan(node):
                found.first_holder = operation
        return found
