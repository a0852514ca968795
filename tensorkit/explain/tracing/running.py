"""`trace()`: what each statement of some source did, with no Jupyter."""

import ast
import linecache
import zlib
from dataclasses import dataclass
from typing import Any

from ..wording import kind_of
from .recorder import Recorder
from .steps import Step


@dataclass(frozen=True)
class Trace:
    """The steps in the order in which they ran. It holds no tensor."""

    steps: tuple[Step, ...]

    def __str__(self) -> str:
        return "\n".join(map(str, self.steps))


def trace(source: str, scope: dict[str, Any], *, raises: bool = True) -> Trace:
    """Run `source` once in the dict `scope`, and say what each step did.

    An exception surfaces as usual. With `raises=False` it only ends the trace, whose last step explains it.

    >>> import tensorkit
    >>> [step.kind for step in trace("y = x[1:]; y += 1; y = y + 1", {"x": tensorkit.zeros(3)}).steps]
    ['view', 'write', 'new']
    """
    if not isinstance(source, str):
        raise TypeError(f"trace takes the source as a string, but it was given {kind_of(source)}.")
    if not isinstance(scope, dict):
        raise TypeError(f"trace takes a dict of variables as its scope, but it was given {kind_of(scope)}.")
    if not isinstance(raises, bool):
        raise TypeError(f"raises= takes True or False, but it was given {kind_of(raises)}.")
    filename = f"<trace {zlib.crc32(source.encode(errors='replace')):08x}>"
    linecache.cache[filename] = (len(source), None, [f"{line}\n" for line in source.split("\n")], filename)
    recorder = Recorder(ast.parse(source, filename), filename)
    try:
        recorder.run(scope)
    except Exception:
        if raises:
            raise
    return Trace(tuple(recorder.steps))
