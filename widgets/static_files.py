"""The widgets' scripts and stylesheets. Each is known by its name alone, as it is to a saved notebook."""

from collections.abc import Iterable
from functools import cache

from tensorkit.course.save_hook import static_folders


@cache
def static_file(name: str) -> str:
    [path] = [folder / name for folder in static_folders() if (folder / name).is_file()]
    return path.read_text(encoding="utf-8")


def joined(names: Iterable[str]) -> str:
    return "\n".join(map(static_file, names))
