"""Checking a built site's links to its own pages, headings and pictures. No outside address is ever requested."""

from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors: set[str] = set()
        self.links: set[str] = set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.anchors.update(value for name, value in attrs if name == "id" and value)
        self.links.update(value for name, value in attrs if name in ("href", "src") and value)


def broken_links(site: Path) -> list[str]:
    site = site.resolve()
    pages = {path: Page(path) for path in sorted(site.rglob("*.html"))}
    problems = []
    for path, page in pages.items():
        for link in sorted(page.links):
            address = urlsplit(link)
            if address.scheme or address.netloc:
                continue
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            if not (target.is_file() and target.is_relative_to(site)):
                problems.append(f"{path.relative_to(site).as_posix()}: {link} is not in the site")
            elif address.fragment and target in pages and unquote(address.fragment) not in pages[target].anchors:
                problems.append(f"{path.relative_to(site).as_posix()}: {link} names no heading")
    return problems
