"""Binder's builder, JupyterHub and nbgitpuller, run for real. `make classroom` installs them, in .venv-hub."""

import importlib.util
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from install.elsewhere import copy_project

from tensorkit.course.lesson_files import find_lesson

ROOT = Path(__file__).parents[2]
PYTHON = sys.executable if importlib.util.find_spec("jupyterhub") else ROOT / ".venv-hub/bin/python"

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not Path(PYTHON).exists(), reason="JupyterHub is not installed: run `make classroom`"
)


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_two_learners_run_a_lesson_on_a_hub_within_their_memory(tmp_path):
    printed = run(PYTHON, ROOT / "benchmarks/classroom.py", "--accounts=2", "--alone=11", cwd=tmp_path)
    assert "00-tour in 2 accounts at once" in printed
    assert 100 < int(re.search(r"most (\d+) MiB", printed)[1]) <= 300


def test_the_log_in_and_the_spawner_that_the_benchmark_replaces_know_their_settings(tmp_path):
    code = f"""
from jupyterhub.app import JupyterHub
hub = JupyterHub()
hub.load_config_file({str(ROOT / "hub/jupyterhub_config.py")!r})
for kind, section in [(hub.authenticator_class, "PAMAuthenticator"), (hub.spawner_class, "Spawner")]:
    print(kind.__name__, set(hub.config[section]) - set(kind.class_trait_names(config=True)))
"""
    assert run(PYTHON, "-c", code, cwd=tmp_path).splitlines() == ["PAMAuthenticator set()", "SystemdSpawner set()"]


def test_repo2docker_plans_a_build_with_our_python_and_the_copies(tmp_path):
    repository = copy_project(tmp_path / "repository")
    shutil.copy(ROOT / "postBuild", repository)
    assert not any((ROOT / folder).exists() for folder in ("binder", ".binder"))  # It would look only there.
    plan = run(PYTHON, "-m", "repo2docker", "--no-build", repository, cwd=tmp_path)
    [python] = re.findall(r"- python=(\S+)", (ROOT / "environment.yml").read_text(encoding="utf-8"))
    assert f"-2d{python.replace('.', '-2e')}-2dlinux" in plan  # In the escaped name of its base environment.
    assert plan.index("src/ ${REPO_DIR}") < plan.index('--file "environment.yml"') < plan.index("./postBuild")


def test_nbgitpuller_updates_a_lesson_unless_it_was_edited(tmp_path):
    course, home = tmp_path / "course", tmp_path / "home"
    course.mkdir()
    shutil.copy(ROOT / ".gitattributes", course)
    for name in ("edited.ipynb", "untouched.ipynb"):
        shutil.copy(find_lesson("05"), course / name)

    def publish_and_pull():
        anybody = ["-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
        for words in (["init"], ["add", "."], [*anybody, "commit", "--message", "Lessons"]):
            run("git", *words, cwd=course)
        pull = f"import nbgitpuller; list(nbgitpuller.GitPuller({course.as_uri()!r}, 'home').pull())"
        run(PYTHON, "-c", pull, cwd=tmp_path)

    def rewrite(path, index, text):
        notebook = nbformat.read(path, as_version=4)
        notebook.cells[index].source = text
        nbformat.write(notebook, path)
        return path.read_bytes()

    publish_and_pull()
    work = rewrite(home / "edited.ipynb", -1, "my answer")
    _, update = (rewrite(course / name, 0, "# A new title") for name in ("edited.ipynb", "untouched.ipynb"))
    publish_and_pull()
    assert (home / "edited.ipynb").read_bytes() == work
    assert (home / "untouched.ipynb").read_bytes() == update
