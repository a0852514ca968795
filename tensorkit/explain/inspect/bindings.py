"""Whether the names in a picture still lead to what was drawn. A picture outlives `x = x + 1` and `del x`."""

import weakref
from collections.abc import Callable, Mapping
from typing import TypeAlias

from ..wording import listed
from .footprints import footprint, is_array
from .naming import MISSING, look_up, variables_in
from .values import is_readable

Scope: TypeAlias = Mapping[str, object]
Check: TypeAlias = Callable[[object], bool]  # Whether a value is the one that was drawn.


class Bindings:
    """What the variables behind a picture's names held when it was drawn. It keeps no tensor alive."""

    def __init__(self) -> None:
        self._checks: dict[str, dict[str, Check]] = {}  # A name such as `x[0]` has the variable `x` behind it.

    def note(self, drawn: Scope, scope: Scope) -> None:
        """`drawn` has each name with its object, or with None if the name was found in the scope to begin with."""
        checks = {}
        for name, shown in drawn.items():
            held, earlier = look_up(name, scope), self._checks.get(name, {})
            if held is MISSING:
                checks[name] = earlier or {code: _check_for(each) for code, each in variables_in(name, scope).items()}
            elif (shown is None and is_array(held)) or (shown is not None and _is_as_drawn(held, shown)):
                checks[name] = {name: _check_for(held)}
            else:  # In `MemoryView(row=x[0])`, row is only a label, even if some variable has that name.
                checks[name] = earlier
        self._checks = checks

    def strangers(self, name: str, shown: object, scope: Scope) -> dict[str, object]:
        """The variables that a learner would take this name for, though they do not hold the object that is shown."""
        held = look_up(name, scope)
        if held is MISSING:
            return self._moved(name, scope)
        return {} if _is_as_drawn(held, shown) else {name: held}

    def _moved(self, name: str, scope: Scope) -> dict[str, object]:
        checks = self._checks.get(name, {})
        return {code: held for code, is_same in checks.items() if not is_same(held := look_up(code, scope))}

    def notice(self, scope: Scope) -> str:
        """Says which names have moved on, if any have."""
        moved = {code: held for name in self._checks for code, held in self._moved(name, scope).items()}
        gone = [code for code, held in moved.items() if held is MISSING]
        reassigned = [code for code in moved if code not in gone]
        sentences = []
        if reassigned:
            have = "have" if len(reassigned) > 1 else "has"
            sentences.append(f"{listed(reassigned)} {have} been reassigned since this cell ran.")
        if gone:
            sentences.append(f"{listed(gone)} no longer {'exist' if len(gone) > 1 else 'exists'}.")
        if moved:
            sentences.append(f"The picture shows the old {'ones' if len(moved) > 1 else 'one'}.")
        if reassigned and not gone:
            sentences.append("Run the cell again to bring it up to date.")
        return " ".join(sentences)


def _is_as_drawn(held: object, shown: object) -> bool:
    """Two objects that read the same memory in the same way look alike in a picture, and get the same writes."""
    return held is shown or (is_readable(held) and is_readable(shown) and footprint(held) == footprint(shown))


def _check_for(value: object) -> Check:
    if not is_array(value):  # A number, as in `BroadcastView(x, limit)`.
        return lambda held: held is value or (type(held) is type(value) and held == value)
    reference = weakref.ref(value)
    return lambda held: held is not None and held is reference()
