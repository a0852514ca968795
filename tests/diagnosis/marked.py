"""Programs with marked faults. `# fix: CODE` gives a faulty line's repair, and `# also` is another line to name."""

import contextlib
import io
import re
import runpy
import sys
import warnings
from pathlib import Path
from typing import NamedTuple

from tensorkit import explain

START = Path(__file__).with_name("start.txt").read_text(encoding="utf-8")


class Program(NamedTuple):
    written: str
    repaired: str
    marked: set[int]

    def is_found_by(self, findings):
        """At most three findings, of which the first names a marked line itself or among its first two related."""
        first = findings[0] if 0 < len(findings) <= 3 else None
        return bool(first and self.marked & {first.line, *(each.line for each in first.related[:2])})


def read_programs(folder):
    """By name. A text file holds many short ones, each after a line `=== name`, and they all begin with start.txt."""
    sources = {path.stem: path.read_text(encoding="utf-8") for path in sorted(folder.rglob("*.py"))}
    for path in sorted(folder.rglob("*.txt")):
        _, *parts = re.split(r"^=== (\w+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
        sources |= {name: START + body for name, body in zip(parts[::2], parts[1::2], strict=True)}
    return {name: parsed(source) for name, source in sources.items()}


def parsed(source):
    written, repaired, marked = [], [], set()
    for number, line in enumerate(source.splitlines(), 1):
        code, _, note = line.partition("#")
        written.append(code.rstrip())
        repaired.append(re.match(" *", code)[0] + note[6:] if note.startswith(" fix: ") else code.rstrip())
        marked |= {number} if note.startswith((" fix: ", " also")) else set()
    return Program("\n".join(written) + "\n", "\n".join(repaired) + "\n", marked)


@contextlib.contextmanager
def answering_to_torch(library):
    """Unlike tensorkit.as_torch, this can be undone."""
    loaded = {name: module for name, module in sys.modules.items() if name.partition(".")[0] == "torch"}
    if library.__name__ == "tensorkit":
        library.nn, library.optim, library.utils, library.distributions, library.func, library.amp  # noqa: B018
        for name in loaded:
            del sys.modules[name]
        ours = [name for name in sys.modules if name.partition(".")[0] == "tensorkit"]
        sys.modules.update({"torch" + name.removeprefix("tensorkit"): sys.modules[name] for name in ours})
    try:
        yield
    finally:
        if library.__name__ == "tensorkit":
            for name in [name for name in sys.modules if name.partition(".")[0] == "torch"]:
                del sys.modules[name]
            sys.modules.update(loaded)


def diagnosed(source, path, library, **options):
    """The report on a program, which may raise."""
    path.write_text(source, encoding="utf-8")
    with (
        answering_to_torch(library),
        contextlib.chdir(path.parent),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        contextlib.suppress(Exception),
        explain.diagnose(library=library.__name__, **options) as report,
    ):
        runpy.run_path(str(path), run_name="__main__")
    return report
