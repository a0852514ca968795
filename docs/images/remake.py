"""Remake the pictures in this folder from real widgets in real JupyterLab: `make pictures`.

Each `SUBJECT_pictures.py` has a SETUP cell and its PICTURES, which go in the folder `SUBJECT`. To remake some, name
them on the command line, as in `graph/backward`.
"""

import runpy
import sys
import tempfile
from pathlib import Path

from browser.lab import Notebook, Server, chromium, element
from browser_site.hosting import Host

from tensorkit.classroom.site.contents import choose_lessons, gather
from tensorkit.classroom.site.front_page import write_front_page


def run_cell(notebook: Notebook, position: int) -> None:
    notebook.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {position}")
    notebook.command("notebook:run-cell")


def photograph(notebook: Notebook, pictures: dict) -> None:
    run_cell(notebook, 0)
    for position, (name, (_, pointed)) in enumerate(pictures.items(), start=1):
        run_cell(notebook, position)  # One at a time: a picture would say that a later cell had reassigned its names.
        output = notebook.cell(position).locator(".jp-OutputArea-output").last
        output = output.locator(".widget-vbox, .tensorkit-widget, :scope > div:not(.lm-Widget)").first
        output.scroll_into_view_if_needed()
        if callable(pointed):
            pointed(output)
        elif pointed:
            element(output, *pointed).hover()
        else:
            notebook.page.mouse.move(0, 0)
        output.screenshot(path=Path(__file__).parent / f"{name}.png")
        print(f"Made {name}.png")


def photograph_front_page(browser, folder: Path) -> None:
    write_front_page(folder, gather(choose_lessons(None), []), manual="manual")
    with Host(folder) as host:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.goto(host.address)
        page.frame_locator("iframe").locator(".cell", has_text="5").first.hover()
        page.screenshot(path=Path(__file__).parent / "browser/front-page.png", full_page=True)
    print("Made browser/front-page.png")


def main(wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory() as home, Server(Path(home)) as server, chromium() as browser:
        if "browser/front-page" in wanted or not wanted:
            photograph_front_page(browser, Path(home))
        for path in sorted(Path(__file__).parent.glob("*_pictures.py")):
            subject = runpy.run_path(str(path))
            pictures = {name: each for name, each in subject["PICTURES"].items() if name in wanted or not wanted}
            if pictures:
                address = server.new_notebook(path.stem, subject["SETUP"], *(code for code, _ in pictures.values()))
                photograph(Notebook(browser, address, scale=2), pictures)


if __name__ == "__main__":
    main(sys.argv[1:])
