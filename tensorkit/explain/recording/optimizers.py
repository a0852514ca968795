"""Recording optimizers and their schedules."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

from . import measurements
from .nested import ByIdentity
from .places import current_place
from .run import Clearing, Event, Optimizer, Parameter, Schedule, Update
from .source import Source


class Optimizers:
    def __init__(self, source: Source, after_update: Callable[[], None] | None) -> None:
        self.source, self.after_update = source, after_update
        self.records: ByIdentity[Optimizer] = ByIdentity()
        self.is_scheduling = False
        library = source.library
        source.wrap(library.optim.Optimizer, "__init__", self.construct)
        source.wrap_while_hearing(library.optim.Optimizer, "zero_grad", self.zero_grad)
        source.wrap_while_hearing(library.nn.Module, "zero_grad", self.zero_grad)
        hooks = importlib.import_module(f"{library.__name__}.optim.optimizer")
        source.undo.enter_context(hooks.register_optimizer_step_pre_hook(self.before_step))
        source.undo.enter_context(hooks.register_optimizer_step_post_hook(self.after_step))
        schedules = library.optim.lr_scheduler
        for kind in {each for each in vars(schedules).values() if isinstance(each, type)}:
            if issubclass(kind, schedules.LRScheduler):
                for name in {"__init__", "step"} & vars(kind).keys():
                    source.wrap(kind, name, self.schedule)

    def record_of(self, optimizer: Any) -> Optimizer:
        if found := self.records.get(optimizer):
            return found
        found = Optimizer(type(optimizer).__name__)
        if self.source.windows.is_open:
            self.source.run.optimizers.append(found)
        return self.records.set(optimizer, found)

    def held_by(self, holder: Any) -> list[tuple[Any, Parameter]]:
        """The tensors of an optimizer or a module, each with its record."""
        is_optimizer = hasattr(holder, "param_groups")
        groups = holder.param_groups if is_optimizer else [{"params": holder.parameters()}]
        pairs = [(each, self.source.values.parameter(each)) for group in groups for each in group["params"]]
        held = [(tensor, parameter) for tensor, parameter in pairs if parameter]
        if is_optimizer:
            self.record_of(holder).parameters.update(parameter for _, parameter in held)
        return held

    def construct(self, initialize: Any, optimizer: Any, /, *args: Any, **kwargs: Any) -> None:
        initialize(optimizer, *args, **kwargs)
        self.source.notice_line()
        self.record_of(optimizer).made = self.source.event(Event)
        if self.source.windows.is_open:
            self.source.look(self.held_by, optimizer)

    def zero_grad(self, zero_grad: Any, holder: Any, /, *args: Any, **kwargs: Any) -> None:
        source = self.source
        with source.without_mode():
            zero_grad(holder, *args, **kwargs)
            if source.windows.is_open:
                held = source.look(self.held_by, holder) or []
                source.event(Clearing, parameters=[parameter for _, parameter in held])

    def before_step(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        """An optimizer's own arithmetic is of no interest, but that of a closure is."""
        source = self.source
        if (source.windows.is_open or source.is_sampling) and source.is_listening:
            source.is_stepping = not any(map(callable, [*args[1:], *kwargs.values()]))
            if source.is_stepping:
                source.set_mode(False)

    def after_step(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        source = self.source
        if not source.is_listening:
            return
        record = self.records.get(optimizer) or self.record_of(optimizer)
        if source.windows.is_open:
            source.look(self.note_gradients, optimizer, record)
        highest = None
        for group in optimizer.param_groups:
            rate = group.get("lr")
            if type(rate) is not float:
                rate = None if rate is None else source.look(float, rate)
            if rate is not None and (highest is None or rate > highest):
                highest = rate
        if highest is not None:
            record.rates.add(highest)
        record.steps += 1
        source.run.updates += 1
        source.has_stepped = True
        if source.after_step:
            source.look(source.after_step, optimizer)
        if source.is_stepping:
            source.is_stepping = False
            source.follow_windows()
        if self.after_update:
            self.after_update()

    def note_gradients(self, optimizer: Any, record: Optimizer) -> None:
        held = self.held_by(optimizer)
        gradients = {parameter: measurements.root_mean_square(tensor.grad) for tensor, parameter in held}
        self.source.event(Update, optimizer=record, gradients=gradients)

    def schedule(self, method: Any, scheduler: Any, /, *args: Any, **kwargs: Any) -> Any:
        """For a scheduler's constructor and its `step`. Each may call the other, or its parent class's."""
        if self.is_scheduling:
            return method(scheduler, *args, **kwargs)
        try:
            self.is_scheduling = True
            result = method(scheduler, *args, **kwargs)
        finally:
            self.is_scheduling = False
        record = self.record_of(scheduler.optimizer)
        if method.__name__ == "__init__" or not record.schedule:
            record.schedule = Schedule(type(scheduler).__name__)
        if method.__name__ == "__init__":
            record.schedule.made_at = current_place()
        else:
            record.schedule.stepped_at = record.schedule.stepped_at or current_place()
            record.schedule.steps += 1
            if len(record.schedule.bests) < 2 and isinstance(best := getattr(scheduler, "best", None), float):
                record.schedule.bests.add(best)
        return result
