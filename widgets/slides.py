"""A widget as a file for a slide or a course page, which needs no kernel and no network."""

import html
import json
import os
from collections.abc import Mapping
from pathlib import Path

from tensorkit.explain.wording import kind_of

PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{css}</style>
</head>
<body>
<main><noscript>{still}</noscript></main>
<script type="application/json" id="traits">{traits}</script>
<script type="module">{script}
const savedTraits = JSON.parse(document.getElementById("traits").text);
const savedModel = {{ get: (name) => savedTraits[name], on() {{}} }};
showPicture({{ model: savedModel, el: document.querySelector("main"), isSaved: true, isFile: true }});
</script>
</body>
</html>
"""


def page_html(title: str, still: str, traits: Mapping[str, object], script: str, css: str) -> str:
    """`traits` are what static/picture.js reads from a live widget, and `still` is for a browser with no scripts."""
    data = json.dumps(traits, separators=(",", ":")).replace("<", "\\u003c")  # No text can end the <script> element.
    return PAGE.format(title=html.escape(title), css=css, still=still, traits=data, script=script)


def checked_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f'save() takes the name of a file, such as "slide.html", not {kind_of(path)}.')
    file = Path(path).expanduser()
    if file.suffix.lower() not in (".html", ".svg"):
        choices = "a .html file, which is interactive, or a .svg file, which is a still picture"
        raise ValueError(f"save() writes {choices}. The name {str(path)!r} ends in neither.")
    if file.is_dir():
        raise IsADirectoryError(f"Cannot save as {str(path)!r}, which is a folder.")
    if not file.parent.is_dir():
        raise FileNotFoundError(f"Cannot save as {str(path)!r}: there is no folder {str(file.parent)!r}.")
    return file


def write_whole(path: Path, content: str) -> None:
    """If the write fails, an older file of this name stays as it was."""
    target = path.resolve()  # A symbolic link is followed, not replaced.
    draft = target.with_name(f".{os.urandom(6).hex()}.draft")
    try:
        draft.write_text(content, encoding="utf-8", errors="xmlcharrefreplace", newline="\n")
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None  # The user knows nothing of the draft.
    finally:
        draft.unlink(missing_ok=True)
