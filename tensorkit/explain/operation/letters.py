"""The letters that an einsum gives to the axes of its operands and its result."""

from .tape import Step

Letters = tuple[str, ...]  # One for each axis. It is empty for an axis that `...` stands for.


def letters_of(step: Step) -> list[Letters]:
    """For each operand, and lastly for the result. There are none for any other operation."""
    if step.name != "einsum" or not step.args or not isinstance(step.args[0], str):
        return []
    left, arrow, right = step.args[0].replace(" ", "").partition("->")
    if not arrow:  # The letters that occur once are kept, in the order of the alphabet.
        right = "..." + "".join(sorted(letter for letter in left if letter.isalpha() and left.count(letter) == 1))
    ranks = [operand.ids.ndim for operand in step.operands]
    ranks.append(step.made[0].ids.ndim if step.made else _rank_of_a_view(left, right, ranks[0]))
    return [_spelled(term, rank) for term, rank in zip([*left.split(","), right], ranks, strict=True)]


def _rank_of_a_view(left: str, right: str, rank: int) -> int:
    unnamed = rank - len(left.replace("...", "")) if "..." in right else 0
    return len(right.replace("...", "")) + unnamed


def _spelled(term: str, rank: int) -> Letters:
    first, _, last = term.partition("...")
    return (*first, *[""] * (rank - len(first) - len(last)), *last)
