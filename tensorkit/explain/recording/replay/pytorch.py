"""Recording PyTorch: a TorchFunctionMode hears its operations, and hooks on its nodes hear a backward pass."""

import contextlib
import functools
from collections.abc import Sequence
from typing import Any, Protocol

from ..nested import instances_in
from ..operations import grad_fn_of
from ..places import learners_frames
from .calls import Calls
from .nodes import AnyNode, TooManyNodes, backward_order, inputs_of, is_leaf, key_of
from .notes import file_pass, notes_on, open_notes
from .passes import AnyGradients, Pass
from .readings import read

# In evaluation PyTorch gives these a fused kernel, but not under a mode. That could change their results.
_FUSED = {"TransformerEncoder", "TransformerEncoderLayer", "MultiheadAttention"}


class Room(Protocol):
    """How much more a recording may note."""

    def has_room(self) -> bool: ...
    def count_notes(self, notes: int) -> bool: ...
    def count_step(self, edges: int, sizes: Sequence[int]) -> bool: ...


class PyTorchRecorder(Calls):
    def __init__(self, library: Any, undo: contextlib.ExitStack, room: Room) -> None:
        super().__init__(library, undo)
        self.room = room
        hear = lambda mode, func, types, args=(), kwargs=None: self.hear(func, args, kwargs or {})
        self.mode = type("Recording", (library.overrides.TorchFunctionMode,), {"__torch_function__": hear})()
        self.paused_for: Any = None  # A module, during whose call the mode is away.
        self.mode.__enter__()
        undo.callback(self.pause, self)

    def pause(self, reason: Any) -> None:
        if self.library.overrides._get_current_function_mode() is self.mode:
            self.mode.__exit__(None, None, None)
            self.paused_for = reason

    def before(self, module: Any, args: Any) -> None:
        super().before(module, args)
        if self.is_listening() and not module.training and _FUSED & {each.__name__ for each in type(module).__mro__}:
            is_frozen = not any(each.requires_grad for each in module.parameters())
            if is_frozen or not self.library.is_grad_enabled():
                self.pause(module)

    def after(self, module: Any, args: Any, output: Any) -> None:
        if self.is_listening() and self.paused_for is module:
            self.paused_for = None
            self.mode.__enter__()
        super().after(module, args, output)

    def hear(self, func: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        autograd = self.library.autograd
        if not self.is_listening() or not self.room.has_room():
            return func(*args, **kwargs)
        if func in (self.library.Tensor.backward, autograd.backward, autograd.grad):
            with contextlib.ExitStack() as undo:
                with contextlib.suppress(TooManyNodes):
                    self.watch_pass(args[0], kwargs, undo)
                return func(*args, **kwargs)
        first_new = autograd._get_sequence_nr()
        result = func(*args, **kwargs)
        if autograd._get_sequence_nr() > first_new:
            for tensor in instances_in(args[:1] if result is None else result, self.library.Tensor):
                self.note_result(tensor, first_new)
        return result

    def note_result(self, tensor: Any, first_new: int) -> None:
        """One function can make several nodes. The values between them are not seen."""
        if (last := grad_fn_of(tensor)) is None or last._sequence_nr() < first_new:
            return
        open_notes(last).results[tensor.output_nr] = read(tensor)
        frame = next(learners_frames(), None)
        pending = [last]
        while pending:
            node = pending.pop()
            if not is_leaf(node) and node._sequence_nr() >= first_new and not notes_on(node).is_heard:
                notes = open_notes(node)
                notes.is_heard, notes.call = True, self.running
                notes.line = frame and (frame.f_code, frame.f_lasti)
                pending += inputs_of(node)
                self.room.count_notes(1)

    def watch_pass(self, outputs: Any, options: dict[str, Any], undo: contextlib.ExitStack) -> None:
        """A call that PyTorch will refuse is left to it, unrecorded."""
        tensor_type = self.library.Tensor
        roots = list(instances_in(outputs, tensor_type))
        given = [options.get(name) for name in ("gradient", "grad_tensors", "grad_outputs")]
        seeds: Any = next((each for each in given if each is not None), [None] * len(roots))
        seeds = [seeds] if isinstance(seeds, tensor_type) else seeds
        if not isinstance(seeds, list | tuple) or len(seeds) != len(roots) or options.get("is_grads_batched"):
            return
        for root, seed in zip(roots, seeds, strict=True):
            fits = root.numel() == 1 if seed is None else isinstance(seed, tensor_type) and seed.shape == root.shape
            if grad_fn_of(root) is None or not fits:
                return
        operations, leaves = backward_order([root.grad_fn for root in roots])
        ones = self.library.ones_like
        recorded = Pass([ones(root) if seed is None else seed for root, seed in zip(roots, seeds, strict=True)])
        file_pass([(root.grad_fn, root.output_nr) for root in roots], recorded)
        retains = options.get("create_graph") if options.get("retain_graph") is None else options["retain_graph"]
        hooks = _NodeHooks(recorded, self.room, frees=not retains)
        for node in (*operations, *leaves):
            hooks.register(node, undo)


class _NodeHooks:
    """They return nothing, so they change no gradient."""

    def __init__(self, recorded: Pass, room: Room, frees: bool) -> None:
        self.recorded, self.room, self.frees = recorded, room, frees
        self.hooked: set[object] = set()  # The nodes that have hooks of the learner's too.

    def register(self, node: AnyNode, undo: contextlib.ExitStack) -> None:
        for handle in (
            node.register_prehook(functools.partial(self.before, node)),
            node.register_hook(functools.partial(self.after, node)),
        ):
            undo.callback(handle.remove)
            if len(handle.hooks_dict_ref()) > 1:
                self.hooked.add(key_of(node))

    def before(self, node: AnyNode, grads: AnyGradients) -> None:
        sizes = [grad.numel() for grad in grads if grad is not None]
        if self.room.has_room() and self.room.count_step(len(node.next_functions), sizes):
            self.recorded.begin(node, grads).has_hooks |= key_of(node) in self.hooked
        else:
            self.recorded.cut_short = True

    def after(self, node: AnyNode, outgoing: AnyGradients, grads: AnyGradients) -> None:
        if step := self.recorded.step_of(node):
            self.recorded.finish(node, step, outgoing, self.frees)
