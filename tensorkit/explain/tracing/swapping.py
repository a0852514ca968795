"""Finding the learner's functions that a line can reach, and giving them hooks for as long as the trace runs."""

import gc
import sys
import weakref
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from types import CodeType, FrameType, FunctionType, GeneratorType, ModuleType
from typing import Any

from ..inspect.footprints import is_array
from ..recording.places import is_learners
from .functions import FUTURE_FLAGS, Function, SourceFile, hooked_code

MOST_VISITS = 3000
MOST_REFERENTS = 200  # Of one object.
MOST_ITEMS = 10_000  # A longer list or dict holds data.
WRITTEN_IN_PYTHON = 1 << 9  # The flag of a class that was made as the program ran.
COMPILING = {"compile", "jit", "njit", "export"}  # A compiler reads a function's code, and must not find hooks there.


class Swapper:
    """A function keeps its identity, defaults and closure. Only its `__code__` is swapped, and then swapped back."""

    def __init__(self, hooks: object) -> None:
        self._hooks = hooks
        self._files: dict[tuple[str, int], SourceFile] = {}
        self._functions: dict[tuple[str, CodeType], Function | None] = {}  # By the plain code, and by the hooked.
        self._hooked: dict[tuple[str, CodeType], CodeType | None] = {}
        self._plain: weakref.WeakKeyDictionary[FunctionType, CodeType] = weakref.WeakKeyDictionary()

    def function(self, code: CodeType) -> Function | None:
        """None if it is a library's, or if its source cannot be had."""
        if not is_learners(code.co_filename):
            return None
        if _key(code) not in self._functions:
            file = code.co_filename, code.co_flags & FUTURE_FLAGS
            if file not in self._files:
                self._files[file] = SourceFile(*file)
            self._functions[_key(code)] = self._files[file].function(code)
        return self._functions[_key(code)]

    def hook(self, values: Iterable[object], words: set[str]) -> None:
        """Hook what can be reached from these values. Of a Python module, only the attributes among `words` count."""
        reached = list(_functions_within(values, words))
        if words & COMPILING or any(map(_is_a_compilers, reached)):
            self.restore()
            return
        for function in reached:
            if function not in self._plain and (hooked := self._hooked_code(function.__code__)):
                self._plain[function] = function.__code__
                function.__code__ = hooked

    def restore(self) -> None:
        for function, plain in list(self._plain.items()):
            if function.__code__ is self._hooked[_key(plain)]:  # Unless it has been reloaded meanwhile.
                function.__code__ = plain
        self._plain.clear()

    def _hooked_code(self, code: CodeType) -> CodeType | None:
        if is_learners(code.co_filename) and _key(code) not in self._hooked:
            function = self.function(code)
            hooked = self._hooked[_key(code)] = hooked_code(function, code, self._hooks) if function else None
            if hooked:
                self._functions[_key(hooked)] = function
        return self._hooked.get(_key(code))


def _key(code: CodeType) -> tuple[str, CodeType]:
    return code.co_filename, code  # Two pieces of code from different files can be equal.


def _is_a_compilers(function: FunctionType) -> bool:
    """Whether it is what `torch.compile` wraps around a function."""
    return "_torchdynamo_orig_callable" in vars(function) and "_torchdynamo_disable" not in vars(function)


def _functions_within(values: Iterable[object], words: set[str]) -> Iterator[FunctionType]:
    waiting, seen = deque(values), dict[int, object]()
    while waiting and len(seen) < MOST_VISITS:
        value = waiting.popleft()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        if type(value) is FunctionType:
            yield value
        waiting.extend(islice(filter(gc.is_tracked, _referents(value, words)), MOST_REFERENTS))


def _referents(value: Any, words: set[str]) -> list[Any]:
    """What an object holds, as the garbage collector sees it. So no property or other code of the learner's runs."""
    kind = type(value)
    if kind is FunctionType:  # A decorator keeps the function that it wraps in its closure.
        return list(value.__closure__ or ())
    if issubclass(kind, ModuleType):
        members = object.__getattribute__(value, "__dict__")
        is_own = "__file__" in members and is_learners(members["__file__"] or "")
        return [members[word] for word in words if word in members] if is_own else []
    if issubclass(kind, type):
        return _methods_of(value)
    if kind in (FrameType, GeneratorType) or (kind in (list, tuple, dict, set) and len(value) > MOST_ITEMS):
        return []
    return [kind] if hasattr(kind, "__array__") and is_array(value) else [kind, *gc.get_referents(value)]


def _methods_of(cls: type) -> list[Any]:
    """Those of a class and its bases, but for the classes that belong to a library."""
    methods: list[Any] = []
    for base in cls.__mro__:
        if base.__flags__ & WRITTEN_IN_PYTHON and not _is_a_librarys(vars(base).get("__module__")):
            methods += vars(base).values()
    return methods


def _is_a_librarys(module: object) -> bool:
    file = getattr(sys.modules.get(str(module)), "__dict__", {}).get("__file__")
    return module != "__main__" and bool(file) and not is_learners(file)
