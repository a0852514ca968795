"""Build the docs, the lessons and the API reference into a static site. `make docs` runs this."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from links import broken_links
from pages import ROOT, gather_pages
from reference import write_reference
from sphinx.cmd.build import build_main

SITE = ROOT / "build" / "site"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    shutil.rmtree(SITE, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        gather_pages(ROOT, source, write_reference(source / "api"))
        strictly = ["--quiet", "--fail-on-warning", "--conf-dir", str(Path(__file__).parent)]
        failed = build_main([*strictly, "--doctree-dir", str(Path(scratch, "doctrees")), str(source), str(SITE)])
    if (problems := broken_links(SITE)) or failed:
        sys.exit("\n".join([*problems, "The site has the faults above."]))
    print(f"Open {SITE / 'index.html'}")


if __name__ == "__main__":
    main()
