// node compile.mjs RUNTIME FOLDER: compiles the unpacked wheels in FOLDER, with the Python that the browser will run.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [runtime, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(runtime, "pyodide.mjs")));
const pyodide = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } }); // Columns take room, and only underline.
pyodide.mountNodeFS("/wheels", folder);
pyodide.runPython(String.raw`
import re, sysconfig
from pathlib import Path
from py_compile import PycInvalidationMode, compile

# Bytecode is twice the download that source is, which does not pay for what is not imported at the start.
seldom_used = re.compile(
    r"""\.data/ | pygments/(styles|formatters)/ | numpy/(ma|polynomial|testing|fft|typing)/ | IPython/testing/
    | tensorkit/(commands|course/lessons|classroom/(grading|reports|submissions|site))/""",
    re.VERBOSE,
)
unchecked = PycInvalidationMode.UNCHECKED_HASH  # Unpacking a wheel changes the times of its files.

for wheel in Path("/wheels").iterdir():
    is_read_by_learners = wheel.name.startswith("tensorkit-")
    for source in sorted(wheel.rglob("*.py")):
        name = f"{sysconfig.get_path('purelib')}/{source.relative_to(wheel)}"  # So it is not taken for a learner's.
        if seldom_used.search(name):
            continue
        if is_read_by_learners:
            compile(source, dfile=name, doraise=True, invalidation_mode=unchecked)
        else:
            compile(source, source.with_suffix(".pyc"), name, doraise=True, invalidation_mode=unchecked)
            source.unlink()
`);
