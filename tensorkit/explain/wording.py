"""Small pieces of English that the explanations share."""

import re
from collections.abc import Sequence


def listed(words: Sequence[str], most: int = 6) -> str:
    """Join words as a sentence would.

    >>> listed(["x", "y", "z"]), listed(list("abcde"), most=3)
    ('x, y and z', 'a, b and 3 more')
    """
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str, plural: str = "") -> str:
    """Put a number before its noun: "1 byte", "4,096 bytes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clipped(words: str, most: int) -> str:
    """At most this many characters, ending in an ellipsis if some were cut off."""
    return words if len(words) <= most else words[: most - 1] + "…"


def full_stopped(words: str) -> str:
    """End words as a sentence does. A closing "..." is left whole."""
    return words if words.endswith((".", "…", "?", "!")) else f"{words}."


def subscripted(name: str, index: Sequence[int]) -> str:
    """Name one element as code would: `x[1, 2]`, or plain `x` when it has no axes."""
    return f"{name}[{', '.join(map(str, index))}]" if index else name


def kind_of(value: object) -> str:
    """Name a value's type, with its article: "a list", "an int"."""
    if value is None:
        return "None"
    name = type(value).__name__
    if type(value).__module__ == "numpy":
        name = "NumPy array" if name == "ndarray" else f"NumPy scalar ({name})"
    elif name == "Tensor":
        name = "tensor"
    return with_article(name)


def with_article(name: str) -> str:
    """A name that begins with several capitals is read letter by letter.

    >>> [with_article(name) for name in ("Adam", "Linear", "SGD", "GRU", "LSTMCell", "ReLU", "Unflatten", "uint8")]
    ['an Adam', 'a Linear', 'an SGD', 'a GRU', 'an LSTMCell', 'a ReLU', 'an Unflatten', 'a uint8']
    """
    if name[:2].isupper() and name[:2].isalpha():
        return f"{'an' if name[0] in 'AEFHILMNORSX' else 'a'} {name}"
    begins_with_a_vowel = re.match(r"[aeio]|u(?!ni|int|se|ti)|nd|nn", name, re.IGNORECASE)
    return f"{'an' if begins_with_a_vowel else 'a'} {name}"
