"""The kind of each step of a trace, and the sentence that says why."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..inspect.footprints import is_meta, is_tensor
from ..wording import clipped, listed
from . import writes
from .evidence import Evidence, Kind, Origin
from .function_names import RESHAPES, called
from .hooks import DEFINITIONS
from .scenes import Labels
from .snapshots import Sighting, is_a_callers

MOST_TOLD = 2  # Sentences about the names that one statement binds.
RESULT = "the result"
PRECEDENCE: tuple[Kind, ...] = ("copy", "new", "view", "alias")


@dataclass(frozen=True)
class Verdict:
    kind: Kind
    reason: str
    temporaries: tuple[ast.AST, ...] = ()  # The expressions whose values belong in the picture.
    written: tuple[int, ...] = ()  # Buffers.
    is_lost: bool = False


def code(node: ast.AST) -> str:
    if isinstance(node, ast.Return) and node.value:  # A lambda has no word `return`.
        node = node.value
    return clipped(ast.unparse(node), 60)


class Judge:
    """Says what one statement did."""

    def __init__(self, evidence: Evidence, labels: Labels) -> None:
        self.evidence, self.labels, self.storage = evidence, labels, labels.storage
        self.node, self.before, self.after = evidence.statement.node, evidence.before, evidence.after

    def verdict(self, heading: str = "") -> Verdict:
        """`heading` is what a loop or a branch did, if the statement is one."""
        found = self._write() or self._lost_write() or self._move() or self._binding() or self._unnamed_result()
        if found is None:
            return Verdict("other", f"{heading or self._other()} {self._doubt()}".strip())
        return Verdict(found.kind, f"{heading} {found.reason}".strip(), found.temporaries, found.written, found.is_lost)

    def _write(self) -> Verdict | None:
        evidence = self.evidence
        targets = [evidence.seen[target] for _, target in writes.write_targets(evidence)]
        targets += filter(None, [writes.updated_in_place(evidence)])
        old = [seen.buffer for seen in targets if evidence.is_old(seen.buffer)]
        buffers = tuple(dict.fromkeys([*old, *evidence.changed_buffers()]))
        if not buffers:
            return None
        names = [name for buffer in buffers for name in self.after.names_on(buffer)]
        reason = f"{self._subject()} wrote into {self._storages(buffers)}, in place"
        former = [name for buffer in buffers for name in self.before.names_on(buffer) if name in self.after.names]
        if len(names) > 1 and len(buffers) == 1:
            reason += f". {listed(names)} {'both' if len(names) == 2 else 'all'} read that storage."
        elif names:
            reason += f", where {listed(names, 4)} {'is' if len(names) == 1 else 'are'} stored."
        else:
            reason += f", where the old {listed(former)} {'was' if len(former) == 1 else 'were'}." if former else "."
        also = self._binding() if not isinstance(self.node, ast.AugAssign) else None
        return Verdict("write", f"{reason} {also.reason if also else self._unnoticed(buffers)}".strip(), (), buffers)

    def _storages(self, buffers: Sequence[int]) -> str:
        """Naming each of a model's storages would use up the alphabet."""
        buffers = list(dict.fromkeys(buffers))
        if len(buffers) > 4:
            return f"{len(buffers)} storages"
        return f"storage{'s' * (len(buffers) > 1)} {listed([self.labels.letter(each) for each in buffers])}"

    def _unnoticed(self, buffers: tuple[int, ...]) -> str:
        """A warning for a write through NumPy or `.data` to memory that autograd may rely on."""
        names = [
            name
            for buffer in buffers
            for name in self.after.names_on(buffer)
            if getattr(self.evidence.arrays[name], "requires_grad", False)
            and name in self.before.names
            and self.before.names[name].version == self.after.names[name].version
        ]
        return f"The version of {listed(names)} did not go up, so autograd cannot notice this write." if names else ""

    def _lost_write(self) -> Verdict | None:
        target = writes.lost_write(self.evidence)
        if target is None:
            return None
        seen = self.evidence.seen[target]
        origin = self.evidence.origin(seen, target)
        maker = origin.maker or target
        reason = f"This write is lost: {code(maker)} made a temporary {'copy' if origin.source else 'result'}"
        reason += f"{self._why_a_copy(origin, seen)}. That took the write and was thrown away"
        reason += f", so {code(origin.source)} did not change." if origin.source else "."
        if isinstance(maker, ast.Subscript):
            reason += f" To write to the original, index it once and assign, as in {code(maker)} = 0."
        shown = maker if maker in self.evidence.seen else target
        return Verdict("other", reason, (shown,), (seen.buffer,), is_lost=True)

    def _move(self) -> Verdict | None:
        names = self.evidence.moved()
        if not names or names == self.evidence.relaid():
            return None
        buffer = self.after.names[names[0]].buffer
        value = self.node.value if isinstance(self.node, ast.Assign) else None
        seen = self.evidence.seen.get(value) if value else None
        kind = "view" if self.evidence.is_old(buffer) else self.evidence.origin(seen, value).kind if seen else "copy"
        storages = self._storages([self.after.names[name].buffer for name in names])
        reason = f"{self._subject()} moved {listed(names, 4)} to {storages}. No new object was made."
        return Verdict(kind, reason)

    def _binding(self) -> Verdict | None:
        bound = self.evidence.bound()
        if not bound:
            return None
        origins = {name: self.evidence.origin(seen, self.evidence.expression_for(seen)) for name, seen in bound.items()}
        kind = min((origin.kind for origin in origins.values()), key=PRECEDENCE.index)
        alike: dict[object, list[str]] = {}  # One sentence serves all the results of `x.chunk(3)`.
        for name in sorted(bound, key=lambda name: origins[name].kind != kind):
            origin, seen = origins[name], bound[name]
            shared = {"alias": seen.number, "view": seen.buffer}.get(origin.kind)
            alike.setdefault((origin, shared), []).append(name)
        groups = list(alike.values())
        sentences = [
            self._about({name: bound[name] for name in names}, origins[names[0]]) for names in groups[:MOST_TOLD]
        ]
        if rest := [name for names in groups[MOST_TOLD:] for name in names]:
            sentences.append(f"The line also set {listed(rest, 4)}.")
        elif len(bound) == 1:
            sentences.append(self._left_behind(*bound))
        return Verdict(kind, " ".join(filter(None, sentences)))

    def _unnamed_result(self) -> Verdict | None:
        if not isinstance(self.node, ast.Expr | ast.Assign | ast.AnnAssign | ast.Return) or self.node.value is None:
            return None
        value = self.node.value
        if isinstance(self.evidence.values.get(value), np.generic) and any(self.evidence.operands(value)):
            if isinstance(value, ast.Subscript):
                return Verdict("copy", f"{code(value)} copied one element into a NumPy scalar. A tensor gives a view.")
            return Verdict("new", f"{code(value)} computed a NumPy scalar, which shares no memory.")
        seen = self.evidence.seen.get(value)
        if seen is None or isinstance(value, ast.Name) or called(value).endswith("_"):
            return None
        origin = self.evidence.origin(seen, value)
        reason = self._about({RESULT: seen}, origin)
        if isinstance(self.node, ast.Expr) and origin.kind in ("new", "copy"):
            reason += " The line gives it no name."
        return Verdict(origin.kind, reason, () if origin.kind == "alias" else (value,))

    def _about(self, results: Mapping[str, Sighting], origin: Origin) -> str:
        """A sentence about names whose objects came about in one way."""
        names, first, is_one = listed(list(results), 4), next(iter(results.values())), len(results) == 1
        if origin.kind == "alias":
            return self._about_alias(names, is_one, first, origin)
        maker = code(origin.maker) if origin.maker else self._subject()
        storages = self._storages([each.buffer for each in results.values()])
        if origin.kind == "view":
            others = [other for other in self.before.names_on(first.buffer) if other not in results]
            made = f"{maker} made {'a view' if is_one else 'views'}" if origin.source else "Nothing was copied"
            place = f"{storages}, shared with {listed(others, 4)}" if others else f"the existing {storages}"
            return f"{made}: {names} {'is a new object' if is_one else 'are new objects'} on {place}."
        reads = f"{'The result' if names == RESULT else names} {'reads' if is_one else 'read'} {storages}."
        if origin.kind == "copy":
            what = f"elements of {code(origin.source)}" if origin.source else "the elements"
            return f"{maker} copied {what} into new memory{self._why_a_copy(origin, first)}. {reads}"
        if origin.maker is None and isinstance(self.node, ast.For):
            return f"{maker} gave memory that no name had. {reads}"
        if origin.maker is None:
            return f"{maker} put {names} in new memory: {storages}."
        return f"{maker} put its result in new memory. {reads}"

    def _about_alias(self, names: str, is_one: bool, seen: Sighting, origin: Origin) -> str:
        expression = origin.source or (None if isinstance(origin.maker, ast.Call) else origin.maker)
        earlier = self.before.name_of(seen.number) or (code(expression) if expression else None)
        are_names = "is another name" if is_one else "are more names"
        if names == RESULT and earlier is None:
            outcome = f"{names} is an object that was already there"
        elif names in (earlier, RESULT):
            outcome = f"{names} is the same object as {'before' if earlier == names else earlier}"
        elif earlier is None:
            outcome = f"{names} {are_names} for an object that was already there"
        elif earlier in self.after.names and self.after.names[earlier].number != seen.number:
            outcome = f"{names} now {'names' if is_one else 'name'} the object that was {earlier}"
        else:
            outcome = f"{names} {are_names} for the same object as {earlier}"
        if isinstance(origin.maker, ast.Call) and origin.source and not called(origin.maker).endswith("_"):
            return f"{code(origin.maker)} returned the very object that it was given, so {outcome}."
        return f"{outcome}: nothing was copied."

    def _why_a_copy(self, origin: Origin, result: Sighting) -> str:
        source = self.evidence.seen.get(origin.source) if origin.source else None
        if source is None:
            return ""
        name, was, now = called(origin.maker), source.place, result.place
        if isinstance(origin.maker, ast.Subscript):
            return ", as indexing with a mask, a list or an array of indices always does"
        if was.device != now.device:
            return f", to move them from {was.device} to {now.device}"
        if was.dtype != now.dtype:
            return f", to turn {was.dtype} into {now.dtype}"
        if name in ("contiguous", "ascontiguousarray"):
            return ", because they did not lie row by row"
        if name == "reshape" or (name in RESHAPES and is_tensor(self.evidence.values[origin.source or self.node])):
            return ", because no strides can read the old memory in that shape"
        return ""

    def _left_behind(self, name: str) -> str:
        """What a name that moved to other memory no longer shares."""
        was, now = self.before.names.get(name), self.after.names[name]
        if was is None or was.buffer == now.buffer:
            return ""
        stayers = self.after.names_on(was.buffer)
        moved = f"The name {name} moved"
        is_unchanged = self.evidence.is_unchanged(was)
        if stayers:
            stay = f"{listed(stayers, 4)} still {'reads' if len(stayers) == 1 else 'read'} {self.storage(was.buffer)}"
            return f"{moved}: {stay}{', which did not change' if is_unchanged else ''}."
        if not is_unchanged:
            return f"{moved}."
        if self.evidence.may_have_called or self.evidence.changed_buffers():
            return f"{moved}, and its old elements did not change."
        return f"{moved}, and nothing was overwritten."

    def _other(self) -> str:
        if relaid := self.evidence.relaid():
            place = self.after.names[relaid[0]].place
            return f"{self._subject()} changed how {relaid[0]} reads its memory, now in shape {place.shape}."
        gone = [name for name in self.before.names if name not in self.after.names and not is_a_callers(name)]
        if gone and self.after.is_complete:
            buffer = self.before.names[gone[0]].buffer
            stayers = self.after.names_on(buffer)
            kept = f" {listed(stayers, 4)} can still read {self.storage(buffer)}." if stayers else ""
            return f"{listed(gone, 4)} no longer {'holds' if len(gone) == 1 else 'hold'} a tensor or an array.{kept}"
        match self.node:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
                value = self.evidence.scope.get(name)
                if type(value) in (bool, float) or (type(value) is int and abs(value) < 10**20):
                    return f"{name} is now the Python {type(value).__name__} {value}."
                if is_meta(value):
                    return f"{name} is now a tensor on the meta device, which has no memory to draw."
                return f"{name} is now of type {type(value).__name__}, which is not drawn."
            case ast.With():
                return f"The block under with {listed([code(item) for item in self.node.items])} begins."
            case ast.Break():
                return "break leaves the loop."
            case ast.Continue():
                return "continue goes on to the next iteration."
            case ast.Match():
                return f"{code(self.node.subject)} was compared with the cases."
        if isinstance(self.node, DEFINITIONS):
            return f"{self.node.name} is defined."
        return "No element of a named tensor or array changed."

    def _doubt(self) -> str:
        """A call may write anywhere, so say where that could have been missed."""
        if not any(called(node) not in ("", "print", "range", "len") for node in self.evidence.statement.walk()):
            return ""
        contents = self.after.contents.items()
        buffers = {key[0] for key, sums in contents if sums.stretches is not None and sums.whole is None}
        names = [name for name, seen in self.after.names.items() if seen.buffer in buffers]
        if names:
            return f"Only parts of {listed(names, 4)} were compared, so a write through NumPy could have been missed."
        return "" if self.after.is_complete else "There are too many tensors to watch them all."

    def _subject(self) -> str:
        parts = self.evidence.statement.parts
        return code(parts[-1]) if parts else "This line"
