"""`tensorkit site`."""

import argparse
import shlex
from pathlib import Path

from ..classroom.site.building import Plan, build_site
from ..classroom.site.contents import choose_lessons, gather


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "By default, the learner's browser fetches Python from Pyodide's CDN."
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="a new folder, or one that this command built")
    parser.add_argument(
        "--self-contained",
        action="store_true",
        help="put Python in the folder too. Without --pyodide, it then lacks matplotlib and bfloat16",
    )
    parser.add_argument("--pyodide", metavar="FOLDER", type=Path, help="put this full distribution in the site")
    lessons = "only these and the start page, each a number or part of a name (default: all)"
    parser.add_argument("--lessons", metavar="LESSON", nargs="*", action="extend", help=lessons)
    own = "your own notebooks and data files, or folders of them"
    parser.add_argument("--add", metavar="PATH", type=Path, nargs="+", action="extend", default=[], help=own)
    docs = "the manual's address, or the folder that `make docs` built (default: build it)"
    parser.add_argument("--docs", metavar="WHERE", help=docs)


def run(options: argparse.Namespace) -> None:
    folder = options.folder.expanduser()
    files = gather(choose_lessons(options.lessons), [path.expanduser() for path in options.add])
    pyodide = options.pyodide and options.pyodide.expanduser().resolve()
    build_site(folder, Plan(files, options.self_contained, pyodide, options.docs), tell=print)
    serve = shlex.join(["python3", "-m", "http.server", "--bind", "127.0.0.1", "--directory", str(folder)])
    print(f"Built {folder}. Any file server can host it.")
    print(f"To try it, run this and open http://127.0.0.1:8000/\n  {serve}")
