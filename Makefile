PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: lab test lint lessons pictures benchmark gpu

# Open the lessons. ARGS go to JupyterLab, as in: make lab ARGS="--port 9000"
lab: .venv/.installed
	$(BIN)/tensorkit lab my-lessons -- $(ARGS)

# ARGS go to pytest, as in: make test ARGS="tests/widgets"
test: .venv/.installed-for-tests
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)
	@$(BIN)/python tests/install/optional_tools.py

lint: .venv/.installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Run the lessons and store their outputs.
lessons: .venv/.installed
	$(BIN)/python -m tensorkit.course.refresh

# Remake the pictures in docs/images. This needs Chromium.
pictures: .venv/.installed-for-tests
	PYTHONPATH=tests $(BIN)/python docs/images/remake.py

# Time tensorkit beside PyTorch, which has to be installed in .venv.
benchmark: .venv/.installed
	$(BIN)/python benchmarks/compare.py

# Test and time on a real GPU. For a CUDA 12 driver: make gpu CUDA=12
CUDA ?= 13
gpu: .venv/.installed-for-tests
	$(BIN)/python -m pip install --editable ".[cuda$(CUDA)]" "torch>=2.11"
	TENSORKIT_REQUIRE_GPU=1 $(BIN)/python -m pytest tests/devices
	$(BIN)/python benchmarks/compare.py --gpu

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("tensorkit needs Python 3.11 or later. Name one, as in: make lab PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/.installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --editable .
	@touch $@

.venv/.installed-for-tests: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --editable ".[test]"
	@touch $@ .venv/.installed
