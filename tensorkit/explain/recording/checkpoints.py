"""Recording state_dict, load_state_dict and save, in a window or not."""

from __future__ import annotations

from typing import Any

from .nested import instances_in
from .places import Place
from .run import Event, Restoring
from .source import Source
from .values import address


class Checkpoints:
    def __init__(self, source: Source) -> None:
        self.source, self.values = source, source.values
        self.latest: dict[Place, Event] = {}  # For each line that takes one.
        self.is_taking = False
        source.wrap(source.library.nn.Module, "state_dict", self.state_dict)
        source.wrap(source.library.nn.Module, "load_state_dict", self.load_state_dict)
        source.wrap(source.library, "save", self.save)

    def state_dict(self, state_dict: Any, /, *args: Any, **kwargs: Any) -> Any:
        if self.is_taking:  # It is a child's.
            return state_dict(*args, **kwargs)
        try:
            self.is_taking = True
            state = state_dict(*args, **kwargs)
        finally:
            self.is_taking = False
        event = self.source.event(Event, is_kept=False)
        self.latest[event.place] = event
        for tensor in instances_in(state, self.source.library.Tensor):
            self.values.from_state_dict.set(tensor, event)
        return state

    def load_state_dict(self, load: Any, module: Any, /, state_dict: Any, *args: Any, **kwargs: Any) -> Any:
        self.source.notice_line()
        if not self.source.windows.is_open:
            return load(module, state_dict, *args, **kwargs)
        self.source.look(self.note, state_dict, module)
        if not (args[1] if len(args) > 1 else kwargs.get("assign")):
            with self.source.busy():
                return load(module, state_dict, *args, **kwargs)
        result = load(module, state_dict, *args, **kwargs)  # It makes new parameters, which must be heard.
        self.source.look(self.note_assigned, module)
        return result

    def note_assigned(self, module: Any) -> None:
        for parameter in filter(None, map(self.values.parameter, module.parameters())):
            parameter.was_assigned |= not parameter.was_loaded
            parameter.was_loaded = True

    def save(self, save: Any, /, obj: Any, *args: Any, **kwargs: Any) -> Any:
        self.source.notice_line()
        if self.source.windows.is_open:
            self.source.look(self.note, obj, None)
        with self.source.busy():
            return save(obj, *args, **kwargs)

    def note(self, state: Any, module: Any) -> None:
        """`module` is the one that the state goes into, or None for a file."""
        self.values.read_parameters(closely=False)
        own = [self.values.parameter(each) for each in module.parameters()] if module is not None else []
        for loaded in filter(None, own):
            loaded.was_loaded = True
            if not loaded.has_had_gradient:  # Its first values are those that it is about to get.
                loaded.first_values = loaded.last_values = ()
        by_address = {address(tensor): parameter for tensor, parameter in self.values.parameters.items()}
        for tensor in instances_in(state, self.source.library.Tensor):
            parameter = by_address.get(address(tensor)) if address(tensor) else None
            if parameter and not tensor.requires_grad:
                event = self.source.event(
                    Restoring, is_save=module is None, shares_with=parameter, taken=self.origin(tensor)
                )
                event.is_into_itself = parameter in own
                return

    def origin(self, tensor: Any) -> Event | None:
        """When a view of a parameter was taken. If that was not heard, the latest state_dict is where it is from."""
        value = self.values.known(tensor)
        latest = max(self.latest.values(), key=lambda each: each.time, default=None)
        return self.values.from_state_dict.get(tensor) or (value.source if value else None) or latest
