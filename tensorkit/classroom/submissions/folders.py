"""Whose work each file is, where no course site has named it. Only the names and the nesting of the files can tell."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from ...course.lesson_files import lesson_paths
from ..archives import printable, shared_depth
from .hand_ins import ENDING, OTHER_KIND, SPARE_COPY, HandIn

Place = tuple[str, ...]


def work_by_name(root: HandIn) -> dict[str, list[HandIn]]:
    while len(root.contents) == 1 and (root.is_folder or root.holds_a_download):
        [root] = root.contents.values()  # Begin at the folder that everything has in common.
    work: dict[Place, list[HandIn]] = {}
    for place, item in _share_out(root, (_stem(root.name),), is_top=True):
        work.setdefault(place, []).append(item)
    return dict(zip(_short_names(list(work)), work.values(), strict=True))


def _share_out(item: HandIn, place: Place, *, is_top: bool) -> Iterator[tuple[Place, HandIn]]:
    """Each learner's files, with the place that names the learner."""
    if len(item.contents) == 1 and not (item.is_export or item.holds_a_download):
        [only] = item.contents.values()
        if only.contents:  # A mere wrapping, as when a folder is zipped.
            yield from _share_out(only, place, is_top=is_top)
            return
    if not (item.holds_a_download or _holds_a_class(item, is_top)):
        yield place, item
        return
    is_also_a_lessons_folder = sum(name in _course_files() for name in item.contents) > 1
    for inner in item.contents.values():
        name = "the lessons beside them" if is_also_a_lessons_folder and _has_course_name(inner) else _owner(inner)
        yield from _share_out(inner, (*place, name), is_top=False)


def _holds_a_class(item: HandIn, is_top: bool) -> bool:
    """A class shows itself by holding the same lesson several times over."""
    inside = list(item.contents.values())
    if item.is_export or len(inside) < 2:
        return False
    bundles = [inner for inner in inside if inner.contents]
    if 2 * sum(map(_has_course_name, inside)) > sum(not inner.is_other_kind for inner in inside):
        # Still, a learner's own folder may hold their exports and one folder of old tries.
        return _most_copies([inner for inner in bundles if not inner.name.startswith("tensorkit-work")]) > 1
    copies = _most_copies([inner for inner in inside if not inner.is_spare_copy])
    if is_top:
        return copies > 1 or bool(bundles) or not item.is_zip
    return copies > 2 or _most_copies(bundles) > 1  # Two notebooks may well be a draft and a final version.


def _most_copies(items: list[HandIn]) -> int:
    return max(Counter(subject for item in items for subject in item.subjects).values(), default=0)


@cache
def _course_files() -> list[str]:
    return [path.name for path in lesson_paths()]


def _has_course_name(item: HandIn) -> bool:
    return SPARE_COPY.sub("", item.name) in _course_files()


def _stem(name: str) -> str:
    return printable(OTHER_KIND.sub("", ENDING.sub("", name)).removesuffix(".json"))


def _owner(item: HandIn) -> str:
    """The item's name. A lesson's name is dropped from it, so that one learner's two notebooks come together."""
    stem = _stem(SPARE_COPY.sub("", item.name))
    for lesson in map(_stem, _course_files()) if not item.contents else ():
        if lesson in stem and any(map(str.isalpha, rest := stem.replace(lesson, ""))):
            return rest.strip(" -_")
    return stem


def _short_names(places: list[Place]) -> list[str]:
    """The places, less the beginning that they all share."""
    shared = shared_depth(places)
    return ["/".join(place[shared:]) for place in places]
