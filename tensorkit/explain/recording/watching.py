"""Recording a run from beginning to end."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import traceback
import warnings
import weakref
from collections.abc import Iterator, Sequence
from typing import Any

from .backward.passes import BackwardPasses
from .checkpoints import Checkpoints
from .layers.sampling import Sampler
from .modules import Modules
from .operations import Operations
from .optimizers import Optimizers
from .places import Place, current_place, is_learners
from .run import Failure, Run
from .source import Source
from .variables import Variables
from .windows import Windows

LEAST_PASSES_WITHOUT_UPDATE = 200  # A program that never updates must end too.

_active: weakref.WeakSet[Source] = weakref.WeakSet()


class _Enough(BaseException):
    """Ends the program. Its own `except Exception` must not catch this."""


@contextlib.contextmanager
def watch(run: Run, libraries: Sequence[Any], steps: int | None = None) -> Iterator[None]:
    """Record into `run` what the block does with these libraries, and end it after `steps` updates."""
    if _active:
        raise RuntimeError("A run is being diagnosed already. Use one of diagnose(), %%diagnose and the command.")

    def end_if_enough() -> None:
        if not steps:
            return
        never_updates = not run.updates and run.passes >= max(steps, LEAST_PASSES_WITHOUT_UPDATE)
        if run.updates >= steps or never_updates:
            raise _Enough

    windows = Windows()
    run.incomplete_windows = windows.incomplete
    readers: list[Variables] = []
    with contextlib.ExitStack() as undo:
        for library in libraries:
            source = Source(library, run, windows)
            undo.enter_context(source.undo)
            undo.callback(_deafen, source)
            _active.add(source)
            without_compiling(source)
            passes = BackwardPasses(source, end_if_enough if steps else None)
            modules = Modules(source, Operations(source, passes.run))
            passes.variables = Variables(source, modules)
            Checkpoints(source)
            Sampler(source)
            Optimizers(source, end_if_enough if steps else None)
            readers.append(passes.variables)
        source.wrap(warnings, "showwarning", functools.partial(_note_warning, run))
        try:
            yield
        except _Enough:
            run.was_cut_short = True
        except KeyboardInterrupt:
            run.was_cut_short = True
            raise
        except Exception as error:
            run.failure = _failure(error, windows.is_open)
            raise
        finally:
            for variables in readers:
                variables.source.look(variables.read_at_the_end)


@contextlib.contextmanager
def unwatched() -> Iterator[None]:
    """For code that is not the learner's, such as an exercise's known wrong answers."""
    with contextlib.ExitStack() as blocks:
        for source in _active:
            blocks.enter_context(source.busy())
        yield


def without_compiling(source: Source) -> None:
    """PyTorch would try to compile our recording along with the model. So compiled code runs as it is written."""
    compiler = source.library.compiler
    if "torch._dynamo" in sys.modules and hasattr(compiler, "set_stance"):
        source.undo.enter_context(compiler.set_stance("force_eager"))
    elif hasattr(compiler, "set_stance"):  # That takes seconds to import, so wait until it is needed.

        def compile(original: Any, *args: Any, **kwargs: Any) -> Any:
            with source.busy():
                source.undo.enter_context(compiler.set_stance("force_eager"))
                return original(*args, **kwargs)

        source.wrap(source.library, "compile", compile)


def _note_warning(run: Run, show: Any, message: Any, *args: Any, **kwargs: Any) -> None:
    """NumPy's arithmetic is not recorded, but it warns when it makes a nan or inf."""
    words = str(message)
    if not run.numpy_warning and words.startswith(("invalid value", "divide by zero", "overflow", "Mean of empty")):
        run.numpy_warning = current_place(), words
    show(message, *args, **kwargs)


def _failure(error: Exception, was_watched: bool) -> Failure:
    frames = [Place(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:  # That line never ran.
        frames.append(Place(error.filename, error.lineno))
    stack = tuple(each for each in reversed(frames) if is_learners(each.file))
    return Failure(type(error).__name__, str(error), stack, was_watched)


def _deafen(source: Source) -> None:
    """Something may still hold one of our wrappers, as after `from torch import save`."""
    source.thread = None
    _active.discard(source)


def _deafen_all() -> None:
    for source in list(_active):
        _deafen(source)


if hasattr(os, "register_at_fork"):  # A DataLoader's worker has nobody to report to.
    os.register_at_fork(after_in_child=_deafen_all)
