// node in_node.mjs CACHE PROJECT ARGUMENT...: pytest under Pyodide. in_node.py fills CACHE, and calls this.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [cache, project, ...words] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(cache, "runtime/pyodide.mjs")));
const pyodide = await loadPyodide({ env: { COLUMNS: "120", HOME: "/tmp" } });
pyodide.mountNodeFS("/project", project);
pyodide.mountNodeFS("/cache", cache);
pyodide.mountNodeFS(pyodide.runPython("import site; site.getsitepackages()[0]"), join(cache, "packages"));
pyodide.globals.set("words", pyodide.toPy(words));
process.exitCode = pyodide.runPython(`
import os, sys

sys.dont_write_bytecode, sys.pycache_prefix = False, "/cache/bytecode"
os.mkdir("/own")
os.symlink("/project/widgets", "/own/tensorkit_widgets")
sys.path[:0] = ["/project", "/project/tests", "/own"]
os.chdir("/project")

import pytest

options = ["-p", "browser_site.skipping", "-p", "no:cacheprovider", "-p", "no:faulthandler", "--capture=sys"]
int(pytest.main([*options, *words]))
`);
