"""Windows does not default to UTF-8, so every text file must be opened with its encoding named."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
NO_TEXT_FILE = ("os.open", "archive.open", "tarfile.open", "Image.open", "self.open", "call.open")


def lines_without_encoding(source):
    for call in ast.walk(ast.parse(source)):
        if not isinstance(call, ast.Call):
            continue
        name = getattr(call.func, "attr", getattr(call.func, "id", None))
        options = {keyword.arg: getattr(keyword.value, "value", None) for keyword in call.keywords}
        modes = [options.get("mode"), *(getattr(argument, "value", None) for argument in call.args)]
        is_binary = name == "open" and any(mode in ("rb", "wb", "ab", "xb", "r+b", "w+b") for mode in modes)
        is_binary |= ast.unparse(call.func).endswith(NO_TEXT_FILE)
        is_urllib = name == "open" and "timeout" in options
        opens_text = name in ("open", "read_text", "write_text") and not (is_binary or is_urllib)
        if opens_text and options.get("encoding") != "utf-8":
            yield call.lineno


def test_the_search_finds_what_it_should():
    source = "open(p)\np.read_text()\np.open('w', encoding='cp1252')\nopen(p, 'rb')\np.write_text(s, encoding='utf-8')"
    assert list(lines_without_encoding(source)) == [1, 2, 3]


def test_every_text_file_is_opened_as_utf8():
    files = [
        file for top in ("tensorkit", "widgets", "tests", "docs", "benchmarks") for file in ROOT.glob(f"{top}/**/*.py")
    ]
    found = [f"{file}:{line}" for file in files for line in lines_without_encoding(file.read_text(encoding="utf-8"))]
    assert files
    assert found == []


def test_copying_and_drawing_work_where_the_default_encoding_is_ascii(tmp_path):
    code = (
        "import numpy; from tensorkit.commands import main; from tensorkit_widgets import MemoryView\n"
        "main(['copy', '.']); print(ascii(MemoryView(a=numpy.ones(2)).to_svg()))"
    )
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=ascii_only)
    assert rb"cpu \xb7 float64" in printed
    assert "1×3".encode() in next(tmp_path.glob("*views-and-copies.ipynb")).read_bytes()


def piped(encoding, *words, cwd):
    environment = {**os.environ, "PYTHONIOENCODING": encoding}
    done = subprocess.run([sys.executable, *words], cwd=cwd, env=environment, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def test_run_prints_a_verdict_into_a_cp1252_pipe(tmp_path):
    script = "from tensorkit.course import predict\nprint('é', predict(1, guess=1))"
    (tmp_path / "script.py").write_text(script, encoding="utf-8")
    assert piped("cp1252", "-m", "tensorkit.commands", "run", "script.py", cwd=tmp_path).startswith(b"\xe9 \\u2713 ")


@pytest.mark.parametrize(
    ("encoding", "text"), [("cp1252", "é×"), ("cp1252:surrogateescape", "é\udc81"), ("cp1252:replace", "✓")]
)
def test_run_prints_the_bytes_that_python_does(encoding, text, tmp_path):
    (tmp_path / "script.py").write_text(f"import sys\nprint({text!a}, sys.stdout.encoding)", encoding="utf-8")
    alone = piped(encoding, "script.py", cwd=tmp_path)
    assert piped(encoding, "-m", "tensorkit.commands", "run", "script.py", cwd=tmp_path) == alone


def test_another_command_prints_any_name_into_a_cp1252_pipe(tmp_path):
    assert b"\\u8bfe" in piped("cp1252", "-m", "tensorkit.commands", "copy", "课", cwd=tmp_path)
