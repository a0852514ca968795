import shlex
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from tensorkit.commands import main

START = "urlpath=lab%2Ftree%2Fmy-lessons%2F00-start-here.ipynb"


@pytest.fixture
def link(capsys):
    def run(words):
        main(["link", *shlex.split(words)])
        url, badge = capsys.readouterr().out.split("\n\n")
        assert badge.endswith(f")]({url})\n")
        return url

    return run


@pytest.mark.parametrize(
    ("repository", "spec"),
    [
        ("owner/name", "gh/owner/name/HEAD"),
        ("github.com/owner/name", "gh/owner/name/HEAD"),
        ("https://www.GitHub.com/owner/name.git/", "gh/owner/name/HEAD"),
        ("https://github.com/owner/name?tab=readme#top", "gh/owner/name/HEAD"),
        ("git@github.com:owner/na.me.git", "gh/owner/na.me/HEAD"),
        ("ssh://git@github.com/owner/name", "gh/owner/name/HEAD"),
        ("https://github.com/owner/name/tree/spring", "gh/owner/name/spring"),
        ("git+https://github.com/owner/name.git@v1.0", "gh/owner/name/v1.0"),
        ("owner/name --ref class/spring", "gh/owner/name/class%2Fspring"),
        ("https://gitlab.com/group/team/name/-/tree/spring", "gl/group%2Fteam%2Fname/spring"),
        ("https://git.example.org/name.git", "git/https%3A%2F%2Fgit.example.org%2Fname.git/HEAD"),
    ],
)
def test_binder_takes_every_form_of_address(link, repository, spec):
    assert link(repository) == f"https://mybinder.org/v2/{spec}?{START}"


@pytest.mark.parametrize(
    ("words", "path"),
    [
        ("5", "my-lessons/05-views-and-copies.ipynb"),
        ("1", "my-lessons/01-tensors.ipynb"),
        ("views", "my-lessons/05-views-and-copies.ipynb"),
        ("--folder . Tour", "00-tour.ipynb"),
        ("'week 1/Übung (a) #2&.ipynb'", "week 1/Übung (a) #2&.ipynb"),
    ],
)
def test_the_lesson_survives_in_the_link(link, words, path):
    [urlpath] = parse_qs(urlsplit(link(f"owner/name {words}")).query)["urlpath"]
    assert unquote(urlsplit(urlpath).path) == f"lab/tree/{path}"


@pytest.mark.parametrize("page", ["", "/", "/hub/", "/hub/login?next=x", "/user/learner-01/lab"])
def test_the_hub_link_pulls_the_repository_and_opens_the_lesson(link, page):
    url, query = link(f"owner/name tour --hub https://example.org/jupyter{page} --ref spring --folder class").split("?")
    assert url == "https://example.org/jupyter/hub/user-redirect/git-pull"
    assert parse_qs(query) == {
        "repo": ["https://github.com/owner/name"],
        "urlpath": ["lab/tree/name/class/00-tour.ipynb"],
        "branch": ["spring"],
    }


def test_the_colab_link_opens_a_file_that_its_advice_makes(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["link", "owner/name", "tour", "--colab"])
    printed = capsys.readouterr()
    url, _, path = printed.out.split()[0].partition("/blob/main/")
    assert url == "https://colab.research.google.com/github/owner/name"
    main(shlex.split(printed.err.split("`")[1])[1:])
    assert "git+https://github.com/owner/name" in (tmp_path / path).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("tensorkit", "not a repository's address"),
        ("''", "not a repository's address"),
        ("/home/me/course", "not a repository's address"),
        ("'https://example.org/a b'", "not a repository's address"),
        ("https://[", "not a repository's address"),
        ("https://github.com/owner", "not the address of a whole repository"),
        ("https://github.com/owner/name/blob/main/README.md", "not the address of a whole repository"),
        ("https://github.com/owner/name/tree/main/notebooks", "a branch or a folder"),
        ("https://me:secret@github.com/owner/name", "^(?!.*secret).*holds a user name or a password"),
        ("owner/name veiws", "no lesson is called 'veiws'"),
        ("owner/name 0", "several lessons"),
        ("owner/name ../mine.ipynb", "not inside the repository"),
        ("owner/name@spring --ref autumn", "Give only one"),
        ("owner/name --ref ''", "cannot be the name of a branch"),
        ("owner/name --hub example.org", "not a hub's address"),
        ("owner/name --hub ''", "not a hub's address"),
        (f"owner/name --hub https://example.org --ref {'a1' * 20}", "follows a branch"),
        ("https://gitlab.com/group/name --colab", "only to GitHub"),
    ],
)
def test_what_would_make_a_dead_link_is_refused(link, words, message):
    with pytest.raises(SystemExit, match=message):
        link(words)
