"""`tensorkit link`."""

import argparse
import re
import shlex
import sys
from pathlib import PurePosixPath

from ..classroom.addresses import GITHUB, Repository, read_hub, read_ref, read_repository, read_site
from ..classroom.errors import UserError
from ..classroom.links import Link, binder_link, colab_link, hub_link, pages_address, site_link
from ..course.lesson_files import LEARNERS_FOLDER, START_PAGE, find_lesson

HUB_FOLDER, COLAB_FOLDER = "notebooks", "colab"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repository", metavar="REPOSITORY", help="its address, or OWNER/NAME on GitHub")
    lesson = "a number, part of a name such as tour, or a notebook's path in the repository (default: the start page)"
    parser.add_argument("lesson", metavar="LESSON", nargs="?", help=lesson)
    place = parser.add_mutually_exclusive_group()
    site = "link to what `tensorkit site` built: on GitHub Pages, or at the address that is given as REPOSITORY"
    place.add_argument("--site", action="store_true", help=site)
    place.add_argument("--hub", metavar="URL", help="link to this JupyterHub, through nbgitpuller, instead of Binder")
    place.add_argument("--colab", action="store_true", help="link to Colab instead of Binder")
    parser.add_argument("--ref", help="the branch, tag or commit (default: the default branch, or main for Colab)")
    defaults = f"{LEARNERS_FOLDER} on Binder, {HUB_FOLDER} on a hub, {COLAB_FOLDER} on Colab"
    parser.add_argument("--folder", help=f"where the lessons are in the repository (default: {defaults})")


def parse(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    return parser.parse_intermixed_args(words)  # So that LESSON may follow an option.


def run(options: argparse.Namespace) -> None:
    if options.site:
        link = _into_site(options)
        print(link.url, link.badge, sep="\n\n")
        return
    repository = _at_ref(read_repository(options.repository), options.ref)
    note = None
    if options.hub is not None:
        notebook = _notebook(options, HUB_FOLDER)
        link = hub_link(repository, str(notebook), read_hub(options.hub))
        if str(notebook.parent) == HUB_FOLDER:
            note = (
                f"The lessons in {HUB_FOLDER} show their outputs, which gives the predictions away. For cleared ones, "
                "run `tensorkit copy class`, commit and push that folder, and add `--folder class` here."
            )
    elif options.colab:
        notebook = _notebook(options, COLAB_FOLDER)
        link = colab_link(repository, str(notebook))
        source = repository.url + (f"@{repository.ref}" if repository.ref else "")
        command = shlex.join(["tensorkit", "copy", str(notebook.parent), "--install-from", source])
        note = f"Colab needs copies that install tensorkit. If you have none yet, run `{command}`, commit and push."
    else:
        link = binder_link(repository, str(_notebook(options, LEARNERS_FOLDER)))
    print(link.url, link.badge, sep="\n\n")
    if note:
        print(f"\n{note}", file=sys.stderr)


def _into_site(options: argparse.Namespace) -> Link:
    given = options.repository.strip()
    is_address = "://" in given and not re.match(rf"\S+://(git@|www\.)?{re.escape(GITHUB)}/", given)
    repository = None if is_address else read_repository(given)
    if options.ref is not None or options.folder is not None or (repository and repository.ref):
        raise UserError(
            "a site has one edition and one folder of lessons, so a branch or --folder means nothing there."
        )
    if repository and repository.host != GITHUB:
        raise UserError(f"{given!r} is not on GitHub. Give the site's whole address, which begins with https://")
    site = pages_address(repository) if repository else read_site(given)
    if options.lesson is None:
        return site_link(site, None)
    is_own = options.lesson.endswith(".ipynb")
    return site_link(site, str(_inside(PurePosixPath(options.lesson))) if is_own else find_lesson(options.lesson).name)


def _at_ref(repository: Repository, ref: str | None) -> Repository:
    if ref is None:
        return repository
    if repository.ref not in (None, ref):
        raise UserError(f"the address names {repository.ref!r}, but --ref names {ref!r}. Give only one.")
    return repository._replace(ref=read_ref(ref))


def _notebook(options: argparse.Namespace, usual_folder: str) -> PurePosixPath:
    lesson = (START_PAGE if options.lesson is None else options.lesson).replace("\\", "/")
    if "/" in lesson and lesson.endswith(".ipynb"):  # An instructor's own notebook.
        path = PurePosixPath(options.folder or "", lesson)
    else:
        folder = usual_folder if options.folder is None else options.folder.replace("\\", "/")
        path = PurePosixPath(folder, find_lesson(lesson).name)
    return _inside(path)


def _inside(path: PurePosixPath) -> PurePosixPath:
    if path.is_absolute() or ".." in path.parts:
        raise UserError(f"{path} is not inside the repository. Give its path from the repository's top folder.")
    return path
