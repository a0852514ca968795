"""Answering to `import torch`. Each test has a process of its own, because it cannot be undone."""

import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from oracle import pytorch

PROGRAMS = Path(__file__).with_name("programs")
COMMAND = "from tensorkit.commands import main; main()"


def python(code, *arguments):
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False)


def printed_by(code, *arguments):
    result = python(code, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_it_happens_only_when_asked_for_and_nn_loads_on_first_use():
    code = """
        import sys, tensorkit
        print("tensorkit.nn" in sys.modules)
        tensorkit.nn, tensorkit.optim, tensorkit.load, tensorkit.course
        print("torch" in sys.modules)
    """
    assert printed_by(code) == "False\nFalse\n"


def test_every_way_of_importing_gives_the_same_objects():
    code = """
        import tensorkit.as_torch
        import torch.nn.functional as F
        import torch
        from torch.distributions.normal import Normal
        from torch.nn.parameter import Parameter
        from torch.optim.lr_scheduler import StepLR
        from torch.utils.data.dataset import Dataset
        from torch.utils.data.sampler import SubsetRandomSampler
        print(torch is tensorkit, F is tensorkit.nn.functional, Dataset is tensorkit.utils.data.Dataset)
        print(type(torch.ones(1)), type(torch.ones(1).shape), Parameter)
        print(type(torch.manual_seed(0)))
        try:
            import torch.onnx
        except ImportError as error:
            print(error)
    """
    assert printed_by(code).splitlines() == [
        "True True True",
        "<class 'torch.Tensor'> <class 'torch.Size'> <class 'torch.nn.parameter.Parameter'>",
        "<class 'torch._C.Generator'>",
        "No module named 'torch.onnx'. tensorkit does not offer compilation and export; PyTorch does.",
    ]


def test_it_refuses_if_pytorch_is_loaded():
    pytorch()
    assert "ImportError: PyTorch is already loaded" in python("import torch, tensorkit.as_torch").stderr


def test_other_libraries_still_work():
    code = """
        import io, tensorkit.as_torch, torch
        import matplotlib.figure, pandas, scipy.special, scipy.stats
        from sklearn import linear_model, metrics, model_selection
        x = torch.arange(8.0)
        y = (x > 3).long()
        print(len(model_selection.train_test_split(x, y)[0]))
        print(metrics.accuracy_score(y, linear_model.LogisticRegression().fit(x[:, None], y).predict(x[:, None])))
        print(scipy.stats.tmean(x.numpy()), scipy.special.softmax(torch.zeros(2)).tolist())
        print(pandas.DataFrame({"x": x}).x.sum())
        axes = matplotlib.figure.Figure().subplots()
        print(axes.plot(x, y)[0].get_xydata().shape, axes.imshow(x.view(2, 4)).get_size(), axes.hist(x, 2)[0])
        axes.figure.savefig(io.BytesIO())
    """
    assert printed_by(code).splitlines() == ["6", "1.0", "3.5 [0.5, 0.5]", "28.0", "(8, 2) (2, 4) [4. 4.]"]


def test_run_passes_arguments_neighbors_and_the_exit_status(tmp_path):
    (tmp_path / "neighbor.py").write_text("import torch", encoding="utf-8")
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, neighbor\nprint(__name__, neighbor.torch.__name__, sys.argv[1:])\nsys.exit(3)", encoding="utf-8"
    )
    result = python(COMMAND, "run", script, "--epochs", 2, "-h")
    assert (result.stdout, result.returncode) == ("__main__ tensorkit ['--epochs', '2', '-h']\n", 3)


def test_run_shows_only_the_scripts_own_lines_of_a_failure(tmp_path):
    (script := tmp_path / "script.py").write_text("import torch\ntorch.ones(2) + torch.ones(3)", encoding="utf-8")
    result = python(COMMAND, "run", script)
    assert (result.returncode, "line 2" in result.stderr, "runpy" in result.stderr) == (1, True, False)
    assert "there is no file" in python(COMMAND, "run", tmp_path / "absent.py").stderr


@pytest.fixture(scope="module")
def outputs():
    code = """
        import runpy, sys, tensorkit.as_torch
        for path in sys.argv[1:]:
            runpy.run_path(path, run_name="__main__")
            print(end="\\0")
    """
    paths = sorted(PROGRAMS.glob("*.py"))
    return dict(zip(paths, printed_by(code, *paths).split("\0")[:-1], strict=True))


@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("*.py")), ids=lambda path: path.stem)
def test_a_whole_program_prints_what_pytorch_printed(path, outputs):
    assert outputs[path] == path.with_suffix(".out").read_text(encoding="utf-8")
