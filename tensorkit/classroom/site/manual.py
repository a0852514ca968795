"""The manual that the site's front page leads to."""

import re
import shutil
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from ..addresses import read_site
from ..errors import UserError
from .tools import fetch_from_npm, run_tool

PROJECT = Path(__file__).resolve().parents[3]
BUILDER, BUILT = PROJECT / "docs/site/build.py", PROJECT / "build/site"
ADDRESS = "manual"
MATHJAX_ELSEWHERE = re.compile(r'src="https://[^"]*/mathjax@[^"]*"')


def add_manual(site: Path, given: str | None, tell: Callable[[str], None]) -> str | None:
    """`given` is its address or its built folder. By default it is built here. Gives the link to it, if any."""
    if given and "://" in given:
        read_site(given)
        return given
    if given is None:
        if not (BUILDER.is_file() and find_spec("sphinx") and find_spec("myst_nb") and find_spec("furo")):
            tell("The manual is left out: building it needs Sphinx and the project's folder. See --docs.")
            return None
        tell("Building the manual...")
        run_tool("build the manual, which --docs can replace", [sys.executable, BUILDER], PROJECT)
    folder = BUILT if given is None else Path(given).expanduser()
    if not (folder / "index.html").is_file():
        raise UserError(f"{folder} has no index.html. --docs takes the folder that `make docs` builds, or an address.")
    shutil.copytree(folder, site / ADDRESS)
    return f"{ADDRESS}/index.html"


def bring_mathjax(site: Path) -> None:
    """Sphinx's pages fetch it from a CDN. This build of it is one file, with its fonts."""
    folder = site / ADDRESS
    for page in folder.rglob("*.html"):
        up = "../" * (len(page.relative_to(folder).parts) - 1)
        text, count = MATHJAX_ELSEWHERE.subn(f'src="{up}mathjax/tex-svg-full.js"', page.read_text(encoding="utf-8"))
        if count:
            page.write_text(text, encoding="utf-8")
            if not (folder / "mathjax").exists():
                fetch_from_npm("mathjax@3.2.2", ["es5/tex-svg-full.js", "LICENSE"], folder / "mathjax")
