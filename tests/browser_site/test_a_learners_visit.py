"""One learner's visit to the self-contained site. Starting Python is costly, so the tests go on from one another."""

import json
import shutil
import zipfile

import nbformat
import pytest
from browser.keeping_work import choose, download
from browser.lab import sentence, widget_in
from browser_site.every_lesson import as_stored, differences
from browser_site.hosting import Host, SiteNotebook, build, builder, learners_browser
from install.optional_tools import find_chromium
from notebooks.running import read
from playwright.sync_api import expect

from tensorkit.classroom.site.contents import write_contents
from tensorkit.commands import main
from tensorkit.course.lesson_files import cleared, find_lesson

pytestmark = pytest.mark.skipif(
    not (builder() and find_chromium() and shutil.which("npm")), reason="JupyterLite, Chromium or npm is not installed"
)

TOUR = find_lesson("tour")
ANSWER = "return table / table.sum(dim=1, keepdim=True)"
EXERCISE = f"def row_shares(table):\n    {ANSWER}\n\n\nexercises.row_shares.check(row_shares)"


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    own, manual = tmp_path_factory.mktemp("own"), tmp_path_factory.mktemp("manual")
    cells = [nbformat.v4.new_markdown_cell("# Week <1> & more")]
    (own / "week 1.ipynb").write_text(nbformat.writes(nbformat.v4.new_notebook(cells=cells)), encoding="utf-8")
    (own / "marks.csv").write_text("3,4", encoding="utf-8")
    (manual / "index.html").write_text("<title>The manual</title>", encoding="utf-8")
    options = ["--self-contained", "--lessons", "tour", "5", "--add", own, "--docs", manual]
    with Host(build(tmp_path_factory.mktemp("site"), *options)) as serving:
        yield serving


@pytest.fixture(scope="module")
def browser(host, tmp_path_factory):
    with learners_browser(tmp_path_factory.mktemp("profile")) as launched:
        yield launched
        assert launched.elsewhere == []


@pytest.fixture(scope="module")
def tour(host, browser):
    return SiteNotebook(browser, host.address, TOUR.name).run_all()


def test_the_front_page_has_a_picture_to_point_at_and_loads_no_python(host, browser):
    page = browser.new_page()
    page.goto(host.address)
    picture = page.frame_locator("iframe")
    picture.locator(".cell", has_text="5").first.hover()
    expect(sentence(picture)).to_contain_text("column[1]")
    assert not [file for file in host.sent if "python" in file.relative_to(host.folder).parts]
    assert page.get_by_role("link", name="Take the tour").get_attribute("href") == f"lab/index.html?path={TOUR.name}"
    assert page.get_by_role("link", name="Week <1> & more").get_attribute("href").endswith("path=week%201.ipynb")
    assert page.locator("main a").count() == 4
    page.get_by_role("link", name="Read the manual").click()
    expect(page).to_have_title("The manual")
    page.close()


def test_the_tour_shows_its_stored_outputs_after_a_small_download(host, tour):
    assert differences(as_stored(tour.content()), TOUR) == ({}, {})
    assert host.compressed_bytes() < 20e6
    expect(tour.page.get_by_text("Your work is kept in this browser only")).to_be_visible()
    expect(tour.page.locator("#tensorkit-loading")).to_have_count(0)


def test_an_edit_in_a_picture_reaches_the_tensor(tour):
    position = tour.start("x = torch.arange(4)\nMemoryView(x=x)")
    widget_in(tour, position).get_by_role("application").focus()
    tour.page.keyboard.press("ArrowRight")
    tour.page.keyboard.type("\n77\n")
    expect(widget_in(tour, position)).to_contain_text("77")
    assert "77" in tour.ask_kernel("print(x)")


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("import torch as real", "PyTorch itself does not run in a browser."),
        ("!ls", "A browser has no shell, so `ls` was not run."),
        ("import matplotlib.pyplot as plt\nplt.plot([1])\nprint('On')", "so it cannot draw this plot.\nOn"),
        ("torch.ones(2, dtype=torch.bfloat16)", "without ml_dtypes"),
        ("import nmupy", "ModuleNotFoundError"),
        ("torch.ones(30000, 30000)", "That is 3.35 GiB, more than this machine has for one tensor in a browser"),
        ("print(torch.ones(1).expand(10**9))", "add up to 3.73 GiB\nNumPy's limit in a browser tab is 2.00 GiB"),
        ("torch.ones(3)[torch.tensor([2**32])]", "index 4294967296 is out of bounds"),
        ("torch.tensor([[1.0, 2.0]]).argmax(1).dtype", "torch.int64"),
        ("%%trace\na = np.ones(3)", "a reads storage A.\n"),
        ("y = torch.ones(1, requires_grad=True)\nfor _ in range(3000):\n    y = y + 1\ndel y\n'Freed'", "Freed"),
        ("open('marks.csv', encoding='utf-8').read()", "'3,4'"),
    ],
)
def test_a_cell_works_or_says_why_it_cannot(tour, source, shown):
    assert shown in tour.run(source) + "\n"


def test_run_all_goes_on_after_a_note_or_an_error_that_is_meant_and_stops_at_another(tour):
    script = """async () => {
        const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
        const cells = [["import torch as real", true], ["1 / 0", false], ["went = 1", true], ["1 / 0", true]];
        const [, , , last] = [...cells, ["went = 2", true]].map(([code, stop_on_error]) =>
            kernel.requestExecute({ code, stop_on_error }));
        await last.done;
    }"""
    tour.page.evaluate(script)
    assert tour.ask_kernel("print(went)") == "1"


@pytest.mark.parametrize("body", ["pass", "print(kept)", "time.sleep(1000)"])
def test_an_endless_loop_stops_and_the_variables_stay(tour, body):
    position = tour.start(f"import time\nkept = {body!r}\nprint('Started')\nwhile True:\n    {body}")
    expect(tour.cell(position).locator(".jp-OutputArea")).to_contain_text("Started")
    tour.command("notebook:interrupt-kernel")
    assert tour.output_of(position).endswith("KeyboardInterrupt:")
    assert tour.ask_kernel("print(kept)") == body


def publish_a_new_edition(site, scratch):
    newer = json.loads(cleared(TOUR))
    newer["cells"][0]["source"] = "# A newer tour"
    (scratch / TOUR.name).write_text(json.dumps(newer), encoding="utf-8")
    config_file = site / "jupyter-lite.json"
    config = json.loads(config_file.read_text(encoding="utf-8"))
    editions = write_contents({TOUR.name: scratch / TOUR.name}, site / "files")
    config["jupyter-config-data"]["tensorkitEditions"].update(editions)
    config_file.write_text(json.dumps(config), encoding="utf-8")


def test_an_answer_and_the_pictures_outlast_a_reload_and_a_new_edition(host, tour, tmp_path):
    assert tour.run(EXERCISE, cell="exercise-shares").startswith("✓")
    tour.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")  # Nobody pressed Save.
    publish_a_new_edition(host.folder, tmp_path)

    tour.reload()

    expect(tour.cell("exercise-shares")).to_contain_text(ANSWER)
    expect(tour.page.get_by_text("The current edition of this notebook is 00-tour-new.ipynb")).to_be_visible()
    picture = widget_in(tour, "row-write-picture")
    picture.locator(".cell", has_text="99").first.hover()
    expect(sentence(picture)).to_contain_text("monday[0]")


def test_the_work_goes_to_a_laptop_and_to_the_instructor_and_comes_back(tour, tmp_path, capsys):
    position = tour.start("from tensorkit_widgets import SaveButton\nSaveButton()")
    work = download(tour, tour.cell(position), tmp_path)
    assert {TOUR.name, "00-tour-new.ipynb", "week 1.ipynb"} <= set(zipfile.ZipFile(work).namelist())
    laptop = tmp_path / "laptop"
    laptop.mkdir()
    main(["restore", str(work), str(laptop)])
    assert ANSWER in (laptop / TOUR.name).read_text(encoding="utf-8")
    assert read(laptop / TOUR.name).metadata.kernelspec.name == "python3"
    capsys.readouterr()
    main(["report", str(work)])
    assert " 1/" in capsys.readouterr().out  # One of the tour's exercises is right.

    lesson = read(laptop / "05-views-and-copies.ipynb")
    lesson.cells.append(nbformat.v4.new_code_cell("on_the_laptop = 'é ✓'"))
    (laptop / "05-views-and-copies.ipynb").write_text(nbformat.writes(lesson), encoding="utf-8")
    main(["export", str(laptop), "-o", str(tmp_path / "back.zip")])
    position = tour.start("from tensorkit_widgets import RestoreButton\nRestoreButton()")
    tour.output_of(position)
    choose(tour, tour.cell(position), tmp_path / "back.zip")
    expect(tour.page.get_by_text("from back.zip")).to_be_visible()
    assert tour.page.evaluate("jupyterapp.shell.currentWidget.context.path") == TOUR.name
    restored = tour.page.evaluate(
        "jupyterapp.serviceManager.contents.get('05-views-and-copies.ipynb', {content: true})"
    )
    assert restored["type"] == "notebook"
    assert "".join(restored["content"]["cells"][-1]["source"]) == "on_the_laptop = 'é ✓'"
