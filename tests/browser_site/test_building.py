"""What `tensorkit site` refuses before it fetches anything, and the links into a site."""

import shlex

import pytest

from tensorkit.classroom.site import building, tools
from tensorkit.classroom.site.contents import choose_lessons, gather
from tensorkit.commands import main


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"mine/00-tour.ipynb": "{}", "broken.ipynb": "{", "full/notes.txt": "Mine"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("site full", "holds other files"),
        ("site broken.ipynb", "is a file, not a folder"),
        ("site new --lessons 99", "no lesson is called '99'"),
        ("site new --add absent", "there is no file or folder absent"),
        ("site new --add broken.ipynb", "not a notebook that JupyterLab can open"),
        ("site new --add mine", "the same name as one of the lessons"),
        ("link owner/name --site --ref v1", "means nothing there"),
        ("link gitlab.com/owner/name --site", "Give the site's whole address"),
        ("link https://me:secret@example.org --site", "password"),
        ("link https://example.org ../up.ipynb --site", "not inside"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(files, words, complaint):
    before = sorted(files.rglob("*"))
    with pytest.raises(SystemExit, match=complaint):
        main(words.split())
    assert sorted(files.rglob("*")) == before


def test_each_missing_tool_is_named_with_the_way_to_get_it(files, monkeypatch):
    monkeypatch.setattr(tools, "find_spec", lambda name: name == "pip")
    monkeypatch.setenv("PATH", "")
    with pytest.raises(SystemExit, match=r'(?s)JupyterLite.*pip install "\.\[site\]".*Node\.js.*apt install npm'):
        main(["site", "new"])


def test_the_start_page_is_always_chosen_and_hidden_files_are_not_published(files):
    (files / "full/.token").write_text("Secret", encoding="utf-8")
    chosen = gather(choose_lessons(["5"]), [files / "full"])
    assert list(chosen) == ["00-start-here.ipynb", "05-views-and-copies.ipynb", "notes.txt"]


def test_a_second_build_replaces_the_first_and_keeps_what_was_added(tmp_path):
    site = tmp_path / "site"
    for edition in ("first", "second"):
        (tmp_path / edition / "python").mkdir(parents=True)
        (tmp_path / edition / "python" / edition).touch()
        building._move_into(site, tmp_path / edition)
        if edition == "first":
            (site / "CNAME").touch()
    assert sorted(path.name for path in site.rglob("*")) == ["CNAME", "python", "second", building.LISTING]


@pytest.mark.parametrize(
    ("words", "url"),
    [
        ("Owner/name", "https://owner.github.io/name/"),
        ("https://github.com/owner/owner.github.io tour", "https://owner.github.io/lab/index.html?path=00-tour.ipynb"),
        ("https://example.org/a/lab/index.html?path=x 1", "https://example.org/a/lab/index.html?path=01-tensors.ipynb"),
        ("http://example.org:81/ 'my/a&b c.ipynb'", "http://example.org:81/lab/index.html?path=my/a%26b%20c.ipynb"),
    ],
)
def test_links_into_a_site(words, url, capsys):
    main(["link", "--site", *shlex.split(words)])
    assert capsys.readouterr().out.splitlines()[0] == url
