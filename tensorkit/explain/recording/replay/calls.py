"""Which module is running, so that a recording can say in which one each node was made."""

import contextlib
import threading
import weakref
from typing import Any

from ..nested import instances_in
from .nodes import end_of, key_of
from .notes import Call


class Calls:
    """Hears one library's modules in this thread, until `undo` is closed."""

    def __init__(self, library: Any, undo: contextlib.ExitStack) -> None:
        self.library, self.thread = library, threading.get_ident()
        self.running: Call | None = None
        hooks = library.nn.modules.module
        undo.callback(hooks.register_module_forward_pre_hook(self.before).remove)
        undo.callback(hooks.register_module_forward_hook(self.after, always_call=True).remove)

    def is_listening(self) -> bool:
        return not self.library.compiler.is_compiling() and threading.get_ident() == self.thread

    def before(self, module: Any, args: Any) -> None:
        if self.is_listening():
            self.running = Call(weakref.ref(module), type(module).__name__, self.running)

    def after(self, module: Any, args: Any, output: Any) -> None:
        if self.is_listening() and (call := self.running) and call.module() is module:
            self.running = call.parent
            for tensor in instances_in(output, self.library.Tensor):
                if end := end_of(tensor):
                    call.outputs.append((key_of(end.node), end.place))
