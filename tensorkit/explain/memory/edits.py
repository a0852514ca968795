"""What a memory picture says after an edit. It names a variable as changed only if that variable did change."""

from collections.abc import Iterator, Mapping

from ..inspect.bindings import Bindings, Scope
from ..inspect.footprints import Array, Index, footprint
from ..inspect.naming import MISSING
from ..inspect.values import is_readable
from ..wording import listed, subscripted
from .facts import MemoryFacts
from .text import Detail, Narrator


def about_write(
    name: str, index: Index, objects: Mapping[str, Array], facts: MemoryFacts, bindings: Bindings, scope: Scope
) -> str:
    """`objects[name][index]` has been written, and the `facts` were read afterward."""
    place = footprint(objects[name])
    address = place.address_of(index)

    def was_reached(value: object) -> bool:
        if not is_readable(value) or (other := footprint(value)).device != place.device:
            return False
        return other.reads(range(address, address + place.itemsize))

    reached = [each for each in facts.names if was_reached(objects[each])]
    misleading = {each: found for each in reached if (found := bindings.strangers(each, objects[each], scope))}
    variables = {code: held for found in misleading.values() for code, held in found.items() if held is not MISSING}
    changed = [code for code, held in variables.items() if was_reached(held)]
    sentences = list(_in_the_picture(name, index, facts, misleading))
    if unchanged := [code for code in variables if code not in changed]:
        are = "they are not the ones" if len(unchanged) > 1 else "it is not the one"
        sentences.append(f"{_yours(unchanged)} did not change: {are} drawn here.")
    if changed:
        sentences.append(f"{_yours(changed)} changed too, by sharing memory with what is drawn here.")
    return " ".join(sentences)


def _in_the_picture(name: str, index: Index, facts: MemoryFacts, misleading: Mapping[str, object]) -> Iterator[str]:
    subject = "The number in the picture" if name in misleading else subscripted(name, index)
    for storage in facts.storages:
        for reader in storage.readers:
            for cell in reader.values.cells():
                if (reader.name, cell.index) == (name, index):
                    yield f"{subject} is now {cell.exact}."
                    if others := Narrator(storage, Detail()).sharers(reader, index, without=misleading):
                        yield f"{listed(others)} changed with it."
                    elif not misleading:
                        yield "Nothing else drawn here changed."
                    return
    yield f"{subject} was written."  # The longer number left no room for its cell.


def _yours(names: list[str]) -> str:
    return f"Your {'variables' if len(names) > 1 else 'variable'} {listed(names)}"
