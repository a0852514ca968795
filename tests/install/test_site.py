"""The parts of `make docs` that are ours. The build itself runs in CI, where any warning or broken link fails it."""

import importlib
import json
from pathlib import Path

import pytest

SITE = Path(__file__).parents[2] / "docs" / "site"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(SITE)
    return importlib.import_module


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")


def test_a_missing_page_heading_or_picture_is_reported(load, tmp_path):
    links = ["b/b.html#here", "b/b.html#gone", "gone.html", "#", "https://example.invalid/", "../outside.html"]
    page = "".join(f'<a href="{link}"></a>' for link in links) + '<img src="gone.png">'
    write(tmp_path, {"site/a.html": page, "site/b/b.html": '<a id="here" href="../a.html">', "outside.html": ""})
    assert load("links").broken_links(tmp_path / "site") == [
        "a.html: ../outside.html is not in the site",
        "a.html: b/b.html#gone names no heading",
        "a.html: gone.html is not in the site",
        "a.html: gone.png is not in the site",
    ]


def test_links_are_pointed_at_the_site_and_code_is_left_alone(load, tmp_path):
    lesson = {"cells": [{"cell_type": "markdown", "source": "# Title\n[a](#Can't-call-numpy())"}], "metadata": {}}
    page = "[a](../README.md#limits) [b](../run.py) `f[0](#X)`\n\n[c]: ../LICENSE\n"
    others = dict.fromkeys(
        ["README.md", "LICENSE", "run.py", "docs/images/a.png", "tensorkit/course/data/README.md"], ""
    )
    write(tmp_path / "root", {"docs/new.md": page, "notebooks/07-a.ipynb": json.dumps(lesson), **others})

    load("pages").gather_pages(tmp_path / "root", tmp_path, [])

    def read(name):
        return (tmp_path / name).read_text(encoding="utf-8")

    assert read("docs/new.md") == page.replace("README", "index").replace("LICENSE", "license.md")
    assert (tmp_path / "run.py").is_file()
    assert {"docs/new", "notebooks/07-a"} <= set(read("index.md").split())
    text = json.loads(read("notebooks/07-a.ipynb"))["cells"][0]["source"]
    assert text.startswith("# 7. Title\n")
    assert text.endswith("[a](#cant-call-numpy)")


def test_a_docstring_stays_plain_text(load):
    lines = ["Like add_, of |x| and `*args`.", ">>> f(*a)", "1", "", "    a * b"]
    load("reference").docstring_as_rst(None, "function", "f", None, {}, lines)
    expected = r"Like add\_, of \|x\| and \ :code:`*args`\ ."
    assert [line for line in lines if line] == [expected, ">>> f(*a)", "1", "::", "    a * b"]
