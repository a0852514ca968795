"""What one statement did, worked out from the snapshots around it and the values that it produced on the way.

Whether memory is shared is always read from addresses. Syntax is asked only what addresses cannot tell: whether
new memory holds old elements, and whether a write that changed no number was a write.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, TypeAlias

from ..inspect.footprints import Array, is_array
from ..inspect.naming import attributes
from .function_names import COPIES, LIBRARIES, NOT_WRITES, called
from .hooks import Statement
from .snapshots import MOST_MEMBERS, Sighting, Watcher, is_a_callers

Kind: TypeAlias = Literal["view", "alias", "copy", "new", "write", "other"]

MOST_SEARCHED = 2000


@dataclass(frozen=True)
class Origin:
    """How a value came about: `maker` is the expression that decided its kind, and `source` what that worked on."""

    kind: Kind
    maker: ast.AST | None = None
    source: ast.AST | None = None


@dataclass(frozen=True)
class Calls:
    """What was learned inside the learner's functions that a statement called."""

    were_made: bool
    written: Sequence[int]  # Buffers.
    found_old: set[int]


class Evidence:
    """It holds the statement's temporaries, so it must be dropped before the next statement runs.

    `replaced` is what its targets held before.
    """

    def __init__(
        self, statement: Statement, values: Mapping[ast.AST, Any], replaced: list[Any], calls: Calls, watcher: Watcher
    ) -> None:
        self.statement, self.values, self.before, self.scope = statement, values, watcher.latest, watcher.scope
        self._written_inside = calls.written
        nodes = [statement.node, *statement.walk()]
        self.may_have_called = calls.were_made or any(isinstance(node, ast.Call | ast.For) for node in nodes)
        self.seen = {node: seen for node, value in values.items() if (seen := watcher.see(value))}
        self._results = {node: list(filter(None, map(watcher.see, _items(value)))) for node, value in values.items()}
        self.augmented_item = watcher.see(self._look_up_augmented_item())
        earlier = [(seen, value) for value in replaced if (seen := watcher.see(value))]
        self.after, self.arrays = watcher.snapshot()
        # After `y = f(y)` no name leads to the old y, but f may have written to it.
        self._now = [*self.after.names.values(), *(seen for seen, _ in earlier)]
        self.contents = dict(self.after.contents)
        for seen, value in earlier:
            if self.may_have_called and (key := (seen.buffer, seen.place.storage)) not in self.contents:
                self.contents[key] = watcher.numbering.checker.checksums(value, seen.place)
        fetched = [seen for node, seen in self.seen.items() if self._is_lookup(node) and not self._has_moved(seen)]
        fetched += self._taken_from_a_list()
        if self.augmented_item and self.after.name_of(self.augmented_item.number) is None:
            fetched.append(self.augmented_item)
        self._old = {number for seen in fetched for number in (seen.number, seen.buffer)} | calls.found_old

    def is_old(self, number: int) -> bool:
        """Whether this object or buffer was there before the statement."""
        return number < self.before.newest or number in self._old

    def _has_moved(self, now: Sighting) -> bool:
        return any(was.number == now.number and was.buffer != now.buffer for was in self.before.names.values())

    def moved(self) -> list[str]:
        """The names whose object is the same but reads other memory, as after `w.data = t`."""
        return [name for name, now in self.after.names.items() if self._has_moved(now)]

    def _is_lookup(self, node: ast.AST) -> bool:
        """Whether the expression only fetches what is stored somewhere, as `data[50]` and `model.weight` do."""
        if isinstance(node, ast.Name):
            return True
        if not isinstance(node, ast.Attribute | ast.Subscript) or not self._is_lookup(node.value):
            return False
        holder = self.values.get(node.value)
        if isinstance(node, ast.Attribute):
            return node.attr == "grad" if is_array(holder) else node.attr in attributes(holder)
        return isinstance(holder, list | tuple | dict)

    def _look_up_augmented_item(self) -> object:
        """What `items[i]` holds after `items[i] += 1`, when that can be looked up without running any code."""
        node = self.statement.node
        if not isinstance(node, ast.AugAssign) or not isinstance(node.target, ast.Subscript):
            return None
        holder, index = self.values.get(node.target.value), node.target.slice
        key = index.value if isinstance(index, ast.Constant) else self.values.get(index)
        if type(holder) is list and type(key) is int:
            return holder[key] if -len(holder) <= key < len(holder) else None
        return holder.get(key) if type(holder) is dict and type(key) in (int, str) else None

    def _taken_from_a_list(self) -> list[Sighting]:
        """What a loop took out of a list that it names. A snapshot holds only the start of a long one."""
        if not isinstance(self.statement.node, ast.For):
            return []
        names = [node.id for node in self.statement.walk() if isinstance(node, ast.Name)]
        lists = [value for value in map(self.scope.get, names) if isinstance(value, list | tuple)]
        stored = {id(item) for value in lists for item in _items(value, MOST_SEARCHED)}
        return [
            self.after.names[name] for name in names if name in self.after.names and id(self.arrays[name]) in stored
        ]

    def operands(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nearest expressions inside this one that gave tensors or arrays."""
        for child in ast.iter_child_nodes(node):
            if self._results.get(child):
                yield child
            elif isinstance(child, ast.Attribute) or child not in self.values:
                yield from self.operands(child)

    def expression_for(self, seen: Sighting) -> ast.AST | None:
        """The outermost expression that gave this object or, failing that, its memory."""
        nodes = [node for node in self.statement.walk() if node in self._results]
        nodes.sort(key=lambda node: node not in self.seen)  # After `items.append(x + 1)`, the list holds it too.
        exact = (node for node in nodes if any(each.number == seen.number for each in self._results[node]))
        return next(exact, None) or next((node for node in nodes if self._is_on(node, seen.buffer)), None)

    def _is_on(self, node: ast.AST, buffer: int) -> bool:
        return any(each.buffer == buffer for each in self._results[node])

    def origin(self, seen: Sighting, node: ast.AST | None) -> Origin:
        """How `seen`, the value of `node`, came about."""
        sharer = node and next((each for each in self.operands(node) if self._is_on(each, seen.buffer)), None)
        if self.is_old(seen.buffer):
            return Origin("alias" if self.is_old(seen.number) else "view", node, sharer)
        if node is None:
            return Origin("new")
        if sharer:  # In `x.clone().t()` the memory was made further in.
            return self.origin(seen, sharer)
        if isinstance(node, ast.ListComp | ast.DictComp):
            element = node.elt if isinstance(node, ast.ListComp) else node.value
            return Origin("copy" if called(element) in ("clone", "copy", "deepcopy") else "new", node)
        source = next(self.operands(node), None)
        if source and (isinstance(node, ast.Subscript) or called(node) in COPIES or self._gave_a_twin(node, seen)):
            is_computed = self.origin(self._results[source][0], source).kind == "new"
            return Origin("new" if is_computed else "copy", node, source)
        return Origin("copy" if called(node) in ("deepcopy", "loads") and self._has_twin(seen) else "new", node)

    def _gave_a_twin(self, node: ast.AST, seen: Sighting) -> bool:
        """Of a learner's own function nothing is known, so its result is a copy if the bytes say so."""
        function = self.values.get(node.func) if isinstance(node, ast.Call) else None
        library = str(getattr(function, "__module__", "builtins")).partition(".")[0]
        return library not in LIBRARIES and self._has_twin(seen)

    def _has_twin(self, seen: Sighting) -> bool:
        sums = self.after.contents.get((seen.buffer, seen.place.storage))
        return sums is not None and sums.whole is not None and sums in self.before.contents.values()

    def bound(self) -> dict[str, Sighting]:
        """The names that the statement assigned, or that now lead to another object."""
        assigned = set(self.statement.targets())

        def is_rebound(name: str, now: Sighting) -> bool:
            if is_a_callers(name):
                return False
            if was := self.before.names.get(name):
                return was.number != now.number
            return self.before.is_complete or self.expression_for(now) is not None

        names = [name for name, now in self.after.names.items() if name in assigned or is_rebound(name, now)]
        return {name: self.after.names[name] for name in sorted(names, key=lambda name: name not in assigned)}

    def relaid(self) -> list[str]:
        """The names whose object reads its storage in another way, as after `x.t_()`, or has grown it."""
        is_resize = any(called(node) in ("resize_", "resize_as_") for node in self.statement.walk())
        pairs = ((name, was, self.after.names.get(name)) for name, was in self.before.names.items())
        return [
            name
            for name, was, now in pairs
            if now and was.number == now.number and was.place != now.place and (is_resize or was.buffer == now.buffer)
        ]

    def changed_buffers(self) -> list[int]:
        """The old buffers whose bytes differ, or on which a version counter went up."""
        before = self.before
        changed = [key[0] for key, sums in self.contents.items() if sums.differ_from(before.contents.get(key, sums))]
        if not any(called(node) in NOT_WRITES for node in self.statement.walk()):
            versions = {(was.number, was.place): was.version for was in before.names.values()}
            for seen in self._now:
                if versions.get((seen.number, seen.place), seen.version) != seen.version:
                    changed.append(seen.buffer)
        return list(dict.fromkeys([*changed, *filter(self.is_old, self._written_inside)]))

    def is_unchanged(self, was: Sighting) -> bool:
        """Whether its buffer is known to hold what it held before. A call may write anywhere."""
        sums = self.contents.get((was.buffer, was.place.storage))
        was_compared = sums is not None and (sums.whole is not None or was.version is not None)
        return was.buffer not in self.changed_buffers() and (was_compared or not self.may_have_called)

    def buffers_of_layers(self) -> list[int]:
        """Those of the parameters of whatever the statement calls, as `self.fc(x)` uses `self.fc.weight`."""
        layers = [ast.unparse(node.func) for node in self.statement.walk() if isinstance(node, ast.Call)]
        starts = tuple(layer + mark for layer in layers for mark in ".[")
        return [
            seen.buffer for name, seen in self.after.names.items() if name.startswith(starts) and ".grad" not in name
        ]


def _items(value: Any, most: int = MOST_MEMBERS) -> list[Array]:
    """The value itself or, since `split` and `max` return several tensors, its first few members."""
    if isinstance(value, dict):
        return list(islice(dict.values(value), most))
    if isinstance(value, list | tuple):
        return list(islice(list.__iter__(value) if isinstance(value, list) else tuple.__iter__(value), most))
    return [value]
