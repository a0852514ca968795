"""Reading the addresses that people paste: of a repository, a hub or a site, and of something that pip can install."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit

from .errors import UserError

GITHUB, GITLAB = "github.com", "gitlab.com"
ARCHIVES = (".whl", ".zip", ".tar.gz")


class Repository(NamedTuple):
    url: str  # What `git clone` takes.
    host: str
    path: str  # OWNER/NAME
    ref: str | None  # The branch, tag or commit, if the address named one.


def read_repository(given: str) -> Repository:
    """Takes OWNER/NAME on GitHub, an address for cloning, or the address of the repository's page."""
    text = given.strip().removeprefix("git+")
    if ssh := re.fullmatch(r"(?:ssh://)?git@([\w.-]+)(?::\d+/|[:/])(.+)", text):  # Learners have no key.
        text = f"https://{ssh[1]}/{ssh[2]}"
    elif re.match(r"[\w-]+(\.[\w-]+)+(:\d+)?/", text):
        text = f"https://{text}"
    elif re.match(r"[A-Za-z0-9][\w-]*/[\w.-]+/?(@|$)", text, re.ASCII):
        text = f"https://{GITHUB}/{text}"
    expected = "a repository's address. Give OWNER/NAME for GitHub, or an address that begins with https://"
    parts = _web_address(text, given, expected)
    host = parts.netloc.lower()
    host = host.removeprefix("www.") if host.removeprefix("www.") in (GITHUB, GITLAB) else host
    path, _, ref = parts.path.strip("/").partition("@")
    if page := re.fullmatch(r"([^/]+/[^/]+)/(?:tree|commit|releases/tag)/(.+)", path) if host == GITHUB else None:
        path, ref = page.groups()
        if "/" in ref:
            raise UserError(f"{ref!r} could be a branch or a folder in one. Give {path}@BRANCH instead.")
    elif page := re.fullmatch(r"(.+)/-/(?:tree|commit|tags)/(.+)", path):
        path, ref = page.groups()
    name = path.rstrip("/").removesuffix(".git")
    is_odd = any(part in ("", ".", "..", "-") for part in name.split("/"))
    if is_odd or (host == GITHUB and name.count("/") != 1) or (host == GITLAB and "/" not in name):
        raise UserError(f"{given!r} is not the address of a whole repository, as in https://{host}/OWNER/NAME.")
    url = f"{parts.scheme}://{host}/{name if host == GITHUB else path}"
    return Repository(url, host, name, read_ref(unquote(ref)) if ref else None)


def read_ref(given: str) -> str:
    if not given or re.search(r"[\x00-\x20~^:?*\[\\]|\.\.|//|^[-/]|/$", given):
        raise UserError(f"{given!r} cannot be the name of a branch, tag or commit.")
    return given


def read_hub(given: str) -> str:
    """The hub's own address, even if that of a page inside it was given."""
    parts = _web_address(given.strip(), given, "a hub's address, which begins with https:// or http://")
    prefix = re.sub(r"/(hub(/(home|login|admin|spawn|token)\b.*)?|user/.*)$", "", parts.path.rstrip("/"))
    return f"{parts.scheme}://{parts.netloc}{prefix}"


def read_site(given: str) -> str:
    """The site's own address, even if that of a page inside it was given."""
    parts = _web_address(given.strip(), given, "a site's address, which begins with https:// or http://")
    prefix = re.sub(r"(/lab)?/index\.html$", "", parts.path).rstrip("/")
    return f"{parts.scheme}://{parts.netloc}{prefix}"


def pip_source(given: str) -> str:
    """What to hand to `pip install`. A bare name is refused, as pip would look it up on PyPI."""
    text = given.strip()
    if re.match(r"(git\+)?file://|git\+ssh://git@", text):
        return text
    if text and not re.match(r"[\w+]+://", text):
        path = Path(text).expanduser()
        if (path / "pyproject.toml").is_file() or (path.is_file() and text.endswith(ARCHIVES)):
            return str(path.resolve())
        if text.endswith(ARCHIVES) or "/" not in text:
            raise UserError(
                f"{given!r} is neither an address nor a wheel or project on this machine. "
                "Give your repository's address: the package named tensorkit on PyPI is somebody else's."
            )
    elif re.split("[?#]", text)[0].endswith(ARCHIVES) or (text.startswith("git+") and "#" in text):
        _web_address(text.removeprefix("git+"), given, "an address that begins with https://")
        return text
    repository = read_repository(text)
    return f"git+{repository.url}" + (f"@{repository.ref}" if repository.ref else "")


def _web_address(text: str, given: str, expected: str) -> SplitResult:
    try:
        parts = urlsplit(text)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if re.match(r"\w+://[^/]*@", text):
        raise UserError("the address holds a user name or a password, which every learner would see. Leave it out.")
    if not is_valid or re.search(r"[\s<>\"\\]", text) or not text.isprintable():
        raise UserError(f"{given!r} is not {expected}.")
    return parts
