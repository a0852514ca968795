// node compile.mjs RUNTIME FOLDER: compiles the unpacked archives in FOLDER, with the browser's own Python.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [runtime, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")));
const pyodide = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } }); // Columns take room, and only underline.
pyodide.mountNodeFS("/archives", folder);
pyodide.runPython(String.raw`
import re, sys, sysconfig
from pathlib import Path
from py_compile import PycInvalidationMode, compile

# Bytecode is twice the download that source is, which does not pay for what is not imported at the start.
seldom_used = re.compile(
    r"""\.data/ | pygments/(styles|formatters)/ | numpy/(ma|polynomial|testing|fft|typing)/ | IPython/testing/
    | \.zip/(_pyrepl|encodings/(cp|iso|mac)|multiprocessing|wsgiref|xml)
    | tensorkit/(commands|course/lessons|classroom/(grading|reports|submissions|site))/""",
    re.VERBOSE,
)
unchecked = PycInvalidationMode.UNCHECKED_HASH  # Unpacking a wheel changes the times of its files.
standard_library = next(place for place in sys.path if place.endswith(".zip"))

for archive in Path("/archives").iterdir():
    is_read_by_learners = archive.name.startswith("tensorkit-")
    place = sysconfig.get_path("purelib") if archive.suffix == ".whl" else standard_library
    for source in sorted(archive.rglob("*.py")):
        name = f"{place}/{source.relative_to(archive)}"  # So it is not taken for a learner's.
        if seldom_used.search(name):
            continue
        if is_read_by_learners:
            compile(source, dfile=name, doraise=True, invalidation_mode=unchecked)
        else:
            compile(source, source.with_suffix(".pyc"), name, doraise=True, invalidation_mode=unchecked)
            source.unlink()
`);
