"""The package as others get it: built, installed in a new environment, and used far from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

import pytest
from install.elsewhere import copy_project
from notebooks.running import code_cells, outputs, read
from packaging.specifiers import SpecifierSet

from tensorkit.classroom import lab_extension
from tensorkit.commands import main

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", errors="replace")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout.strip()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return copy_project(tmp_path_factory.mktemp("source"))


def new_environment(home):
    """It borrows the dependencies from this one. Returns its scripts' folder."""
    venv.create(home, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    return Path(paths["scripts"])


def install(requirement, home):
    scripts = new_environment(home)
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(scripts / "python", "-m", "pip", "install", *offline, requirement, cwd=home)
    return scripts


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", dist, cwd=source)  # The sdist, then its wheel.
    return next(dist.glob("*.whl"))


@pytest.fixture(scope="module")
def from_wheel(wheel, tmp_path_factory):
    return install(wheel, tmp_path_factory.mktemp("environment"))


def test_the_install_cell_brings_tensorkit_and_nothing_else(wheel, tmp_path, monkeypatch):
    python = new_environment(tmp_path / "environment") / "python"
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_IGNORE_INSTALLED", "1")  # So that any dependency that pip was asked for would fail.
    main(["copy", str(tmp_path), "--install-from", str(wheel)])
    install_cell, imports, *_ = (cell.source for cell in code_cells(read(tmp_path / "05-views-and-copies.ipynb")))
    code = "\n".join([install_cell, install_cell, imports, "print(torch.__file__)"])
    assert Path(run(python, "-c", code, cwd=tmp_path).splitlines()[-1]).is_relative_to(tmp_path / "environment")


def test_a_lesson_runs_from_the_wheel(from_wheel, tmp_path):
    where = "import tensorkit, tensorkit_widgets; print(tensorkit.__file__); print(tensorkit_widgets.__file__)"
    for file in run(from_wheel / "python", "-c", where, cwd=tmp_path).splitlines():
        assert Path(file).is_relative_to(from_wheel.parent)

    run(from_wheel / "tensorkit", "copy", ".", cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.glob("*.ipynb")) == [lesson.name for lesson in LESSONS]

    name = "05-views-and-copies.ipynb"
    run(from_wheel / "python", "-m", "tensorkit.course.refresh", name, cwd=tmp_path)
    assert outputs(read(tmp_path / name)) == outputs(read(ROOT / "notebooks" / name))


def test_the_wheel_turns_on_the_save_hook_in_any_jupyter_server(from_wheel, tmp_path):
    code = (
        "from jupyter_server.serverapp import ServerApp\n"
        "server = ServerApp()\n"
        "server.initialize([], new_httpserver=False)\n"
        "print(*(hook.__module__ for hook in server.contents_manager._pre_save_hooks))"
    )
    assert "tensorkit.course.save_hook" in run(from_wheel / "python", "-c", code, cwd=tmp_path)


def test_the_wheel_gives_any_jupyterlab_the_extension(from_wheel):
    installed = from_wheel.parent / "share/jupyter/labextensions/tensorkit"
    [packaged] = from_wheel.parent.rglob("classroom/labextensions/tensorkit")
    written = sorted(os.listdir(lab_extension.FOLDER / "tensorkit"))
    assert sorted(os.listdir(installed)) == sorted(os.listdir(packaged)) == written
    assert (from_wheel.parent / "etc/jupyter/jupyter_server_config.d/tensorkit-lab-extension.json").exists()


@pytest.mark.skipif(shutil.which("git") is None, reason="git is not installed")
def test_it_installs_from_a_git_address(source, tmp_path):
    repository = shutil.copytree(source, tmp_path / "repository", ignore=shutil.ignore_patterns("*.egg-info"))
    anybody = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*anybody, "commit", "--message", "All"]):
        run("git", *arguments, cwd=repository)
    scripts = install(f"git+{repository.as_uri()}", tmp_path / "environment")
    run(scripts / "tensorkit", "copy", "mine", cwd=tmp_path)
    assert sorted(path.name for path in (tmp_path / "mine").iterdir()) == [lesson.name for lesson in LESSONS]


def test_every_folder_of_code_is_listed_as_a_package():
    found = {"tensorkit._lessons"}
    for folder, package in [("tensorkit", "tensorkit"), ("widgets", "tensorkit_widgets")]:
        for file in (ROOT / folder).rglob("*.py"):
            found.add(".".join([package, *file.parent.relative_to(ROOT / folder).parts]))
    assert set(PROJECT["tool"]["setuptools"]["packages"]) == found


def test_conda_is_asked_for_the_same_versions_as_pip():
    python, *conda = re.findall(
        r"^  - (\S+=\S+)$", (ROOT / "environment.yml").read_text(encoding="utf-8"), re.MULTILINE
    )
    assert python.removeprefix("python=") in SpecifierSet(PROJECT["project"]["requires-python"])
    assert [line.replace("matplotlib-base", "matplotlib") for line in conda] == PROJECT["project"]["dependencies"]


def test_a_learners_install_has_no_instructors_tools():
    for_learners = " ".join([*PROJECT["project"]["dependencies"], *PROJECT["project"]["optional-dependencies"]["test"]])
    assert not re.search("nbgrader|jupyterhub", for_learners)
