"""The site's first screen. It needs no Python in the browser, so it shows at once."""

import html
import json
import re
import shutil
import sys
from pathlib import Path
from string import Template

from ...course.lesson_files import START_PAGE, lesson_paths
from ..links import notebook_address
from .tools import run_tool

PAGE = Path(__file__).with_name("page")
TOUR = "00-tour.ipynb"
# The page shows this code above the picture that it draws.
EXAMPLE = """\
x = torch.arange(12).reshape(3, 4)
column = x[:, 1]
copy = x[0].clone()
MemoryView(x=x, column=column, copy=copy, strides=False, versions=False)"""


def write_front_page(site: Path, files: dict[str, Path], manual: str | None) -> None:
    imports = "import tensorkit as torch\nfrom tensorkit_widgets import MemoryView"
    code = f"{imports}\n{EXAMPLE}.save('picture.html')"  # In a process of its own, as tensorkit imports no widget.
    run_tool("draw the front page", [sys.executable, "-P", "-c", code], site)
    ways = [("Start the course", notebook_address(START_PAGE))]
    if TOUR in files:
        ways.insert(0, ("Take the tour", notebook_address(TOUR)))
    if manual:
        ways.append(("Read the manual", manual))
    notebooks = {name: file for name, file in files.items() if file.suffix == ".ipynb"}
    lessons = {name: file for name, file in notebooks.items() if file in lesson_paths()}
    own = {name: file for name, file in notebooks.items() if name not in lessons}
    page = Template((PAGE / "index.html").read_text(encoding="utf-8")).substitute(
        example=html.escape(EXAMPLE),
        ways="\n".join(_link(words, address) for words, address in ways),
        lists=_list("For this class", own) + _list("Lessons", lessons),
    )
    (site / "index.html").write_text(page, encoding="utf-8")
    shutil.copyfile(PAGE / "front.css", site / "front.css")


def _list(heading: str, notebooks: dict[str, Path]) -> str:
    items = [f"<li>{_entry(name, file)}</li>\n" for name, file in notebooks.items()]
    return f"<h2>{heading}</h2>\n<ul>\n{''.join(items)}</ul>\n" if items else ""


def _entry(name: str, notebook: Path) -> str:
    number = re.match(r"(?!00)(\d\d)-", name)
    return f"<span>{int(number[1]) if number else ''}</span>{_link(_title(notebook), notebook_address(name))}"


def _link(words: str, address: str) -> str:
    return f'<a href="{html.escape(address)}">{html.escape(words)}</a>'


def _title(notebook: Path) -> str:
    for cell in json.loads(notebook.read_text(encoding="utf-8"))["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown" and source.startswith("# "):
            return source.splitlines()[0].removeprefix("# ").replace("`", "")
    return notebook.stem
