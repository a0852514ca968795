"""A small text for language models, generated from a grammar so that what a model has learned can be checked."""

import hashlib
import itertools

# No two animals share a first letter, so one character settles which of them comes back.
ANIMALS = ("bear", "cat", "duck", "fox", "goat", "hen", "mole", "owl", "pig", "toad")
FORTUNES = {"found": "lucky", "won": "lucky", "lost": "poor", "broke": "poor"}
THINGS = (
    *("bell", "boat", "bike", "clock", "comb", "crown", "cup", "drum", "flute", "fork"),
    *("harp", "key", "kite", "lamp", "mug", "pot", "ring", "sled", "spoon", "tuba"),
)


def load_stories() -> str:
    """800 different stories of one line each, such as "owl lost a kite. poor owl!", always in the same mixed order.

    Two rules reach far back: the verb decides between "lucky" and "poor", and the animal comes back at the end.
    """
    stories = []
    for animal, verb, thing in itertools.product(ANIMALS, FORTUNES, THINGS):
        stories.append(f"{animal} {verb} a {thing}. {FORTUNES[verb]} {animal}!\n")
    return "".join(sorted(stories, key=_digest))


def _digest(story: str) -> bytes:
    """Sorting by this shuffles, and unlike a random generator it is the same in every version of Python."""
    return hashlib.sha256(story.encode("utf-8")).digest()
