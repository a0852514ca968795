"""Makes a picture's frames small enough to store in a notebook. static/saved.js unpacks them.

zlib would do better, but its bytes differ from one build to another, and nbval compares every byte of an output.
"""

import json

QUOTE = '\\"'  # As JSON writes it. Cutting there makes a word of each of the SVG's attribute values.
# The three marks that packing uses are written in JSON's other way, and no "<" is left to end a <script> element.
RESERVED = str.maketrans({"|": "\\u007c", "^": "\\u005e", "`": "\\u0060", "<": "`"})
CONTEXT = 4  # Words.


def pack(state: object) -> str:
    """JSON as words with a `|` between them, where `^40,7` stands for the 7 words from number 40 on."""
    words = json.dumps(state, separators=(",", ":")).translate(RESERVED).split(QUOTE)
    last_seen: dict[tuple[str, ...], int] = {}
    packed, at = [], 0

    def beginnings(position: int) -> list[tuple[str, ...]]:
        return [tuple(words[position : position + CONTEXT]), (words[position],)]

    while at < len(words):
        starts = [last_seen[key] for key in beginnings(at) if key in last_seen]
        count, start = max(((_repeated(words, start, at), start) for start in starts), default=(1, 0))
        plain, reference = "|".join(words[at : at + count]), f"^{start},{count}"
        packed.append(reference if starts and len(reference) < len(plain) else plain)
        last_seen.update((key, position) for position in range(at, at + count) for key in beginnings(position))
        at += count
    return "|".join(packed)


def _repeated(words: list[str], start: int, at: int) -> int:
    """How many words from `at` on are the same as those from `start` on."""
    count = 0
    while at + count < len(words) and words[start + count] == words[at + count]:
        count += 1
    return count
