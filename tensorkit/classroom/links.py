"""The links that open a lesson on a site, Binder, a JupyterHub or Colab. Nothing here uses the network."""

import re
from typing import NamedTuple
from urllib.parse import quote, urlencode

from .addresses import GITHUB, GITLAB, Repository
from .errors import UserError


class Link(NamedTuple):
    url: str
    label: str
    image: str

    @property
    def badge(self) -> str:
        """In Markdown."""
        return f"[![{self.label}]({self.image})]({quote(self.url, safe='%/:?&=@+,[]')})"


def notebook_address(notebook: str) -> str:
    """Within a site that `tensorkit site` built."""
    return f"lab/index.html?path={quote(notebook)}"


def site_link(site: str, notebook: str | None) -> Link:
    url = f"{site}/{notebook_address(notebook) if notebook else ''}"
    return Link(url, "Open in your browser", "https://img.shields.io/badge/launch-in_your_browser-blue")


def pages_address(repository: Repository) -> str:
    """Where GitHub Pages publishes this repository's site, unless that has a domain of its own."""
    owner, name = repository.path.split("/")
    host = f"{owner.lower()}.github.io"
    return f"https://{host}" if name.lower() == host else f"https://{host}/{name}"


def binder_link(repository: Repository, notebook: str) -> Link:
    if repository.host == GITHUB:
        spec = f"gh/{repository.path}"
    elif repository.host == GITLAB:
        spec = f"gl/{quote(repository.path, safe='')}"
    else:
        spec = f"git/{quote(repository.url, safe='')}"
    query = urlencode({"urlpath": f"lab/tree/{quote(notebook)}"})
    url = f"https://mybinder.org/v2/{spec}/{quote(repository.ref or 'HEAD', safe='')}?{query}"
    return Link(url, "Open in Binder", "https://mybinder.org/badge_logo.svg")


def hub_link(repository: Repository, notebook: str, hub: str) -> Link:
    if repository.ref and re.fullmatch(r"[0-9a-f]{40}", repository.ref):
        raise UserError(
            "nbgitpuller follows a branch, not a commit. To freeze the lessons, make a branch at that commit."
        )
    clone = repository.url.rpartition("/")[2]  # nbgitpuller names the learner's folder so, even with a .git ending.
    query = {"repo": repository.url, "urlpath": f"lab/tree/{clone}/{quote(notebook)}"}
    if repository.ref not in (None, "HEAD"):
        query["branch"] = str(repository.ref)
    url = f"{hub}/hub/user-redirect/git-pull?{urlencode(query)}"
    return Link(url, "Open in JupyterHub", "https://img.shields.io/badge/launch-JupyterHub-orange")


def colab_link(repository: Repository, notebook: str) -> Link:
    if repository.host != GITHUB:
        raise UserError(
            f"Colab links only to GitHub, not to {repository.host}. Learners can upload the notebook instead."
        )
    ref = quote(repository.ref or "main", safe="")
    url = f"https://colab.research.google.com/github/{repository.path}/blob/{ref}/{quote(notebook)}"
    return Link(url, "Open in Colab", "https://colab.research.google.com/assets/colab-badge.svg")
