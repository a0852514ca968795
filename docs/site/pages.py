"""Copying the README, the docs and the lessons into one folder for Sphinx, with a table of contents.

The originals are written for a repository viewer and for JupyterLab, so they carry no Sphinx markup.
"""

import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parents[2]
# Pages that are not named here go at the end of the manual.
MANUAL = (
    "install",
    "keeping-work",
    "topics",
    "diagnosing",
    "widgets",
    "inside-a-model",
    "networks",
    "memory-and-transforms",
    "gpu",
    "differences",
)
TEACHING = ("teaching", "hosting", "browser", "exercises")
PROJECT = ("how-it-works", "figures", "contributing")
CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]*`|(?:(?<=\]\()|(?<=\]: ))(?!\w+:)((?:[^()\s]|\([^()\s]*\))+)", re.DOTALL)
STILL_COPY = """
:class: note

To make the predictions, answer the exercises and point at the pictures, [run it in JupyterLab](../docs/install.md).
"""


def gather_pages(root: Path, source: Path, reference: Sequence[str]) -> None:
    shutil.copytree(root / "docs/images", source / "docs/images", ignore=shutil.ignore_patterns("*.py", "__*"))
    docs, lessons = sorted(root.glob("docs/*.md")), sorted(root.glob("notebooks/*.ipynb"))
    for page in docs:
        _write(source / "docs" / page.name, _relinked(page.read_text(encoding="utf-8"), page, root, source))
    for lesson in lessons:
        _write(source / "notebooks" / lesson.name, _lesson(lesson, root, source))

    names = [page.stem for page in docs]
    unlisted = [name for name in names if name not in MANUAL + TEACHING + PROJECT]
    contents = {
        "Manual": [f"docs/{name}" for name in (*MANUAL, *unlisted) if name in names],
        "Lessons": [f"notebooks/{lesson.stem}" for lesson in lessons],
        "Teaching": [f"docs/{name}" for name in TEACHING if name in names],
        "API reference": [f"api/{name}" for name in reference],
        "The project": [*(f"docs/{name}" for name in PROJECT if name in names), "license"],
    }
    readme = _relinked((root / "README.md").read_text(encoding="utf-8"), root / "README.md", root, source)
    _write(source / "index.md", "\n".join([readme, *(_toctree(*part) for part in contents.items())]))
    license = (root / "LICENSE").read_text(encoding="utf-8").replace("\n---\n", "")
    credit = (root / "tensorkit/course/data/README.md").read_text(encoding="utf-8")
    _write(source / "license.md", f"# License\n\n{license}\n#{credit}")


def _lesson(path: Path, root: Path, source: Path) -> str:
    notebook = json.loads(path.read_text(encoding="utf-8"))
    # A button that needs a kernel has nothing to show here.
    cells = [cell for cell in notebook["cells"] if not re.search(r"\b(Save|Restore)Button\(\)$", _text(cell))]
    for cell in cells:
        if cell["cell_type"] == "markdown":
            cell["source"] = _relinked(_text(cell), path, root, source)
        elif "\nSaveButton()" in _text(cell):  # The set-up cell keeps its imports.
            cell.update(source=_text(cell).partition("\nSaveButton()")[0].rstrip(), outputs=[])
    title, _, rest = _text(cells[0]).partition("\n")
    if number := re.match(r"0?([1-9]\d*)-", path.name):
        title = title.replace("# ", f"# {number[1]}. ", 1)
    cells[0]["source"] = f"{title}\n\n```{{admonition}} This is a still copy{STILL_COPY}```\n{rest}"
    notebook["metadata"]["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
    return json.dumps(notebook | {"cells": cells})


def _relinked(text: str, page: Path, root: Path, source: Path) -> str:
    """Point each link at the site's form of its target. A file that is no page is copied, to be downloaded."""
    renamed = {"README.md": "index.md", "LICENSE": "license.md", "tensorkit/course/data/README.md": "license.md"}

    def relink(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        address, _, heading = match[1].partition("#")
        target = (page.parent / unquote(address)).resolve()
        if address and target.is_file() and target.is_relative_to(root):
            place = target.relative_to(root).as_posix()
            if place in renamed:
                address = Path(os.path.relpath(root / renamed[place], page.parent)).as_posix()
            elif target.suffix not in (".md", ".ipynb"):
                (source / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(target, source / place)
        # JupyterLab's anchors keep a heading's capitals and punctuation, and the site's do not.
        return address + ("#" + re.sub(r"[^\w-]", "", unquote(heading).lower()) if heading else "")

    return CODE_OR_LINK.sub(relink, text)


def _toctree(caption: str, pages: Sequence[str]) -> str:
    return "\n".join(["```{toctree}", f":caption: {caption}", ":hidden:", "", *pages, "```", ""])


def _text(cell: dict) -> str:
    return "".join(cell["source"])


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
