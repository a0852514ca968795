PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
SCRIPTS := $(notdir $(BIN))

.PHONY: lab test test-long lint mutants lessons pictures benchmark diagnoses gpu grading docs site site-lessons site-figures pyodide classroom floors conda

# Open the lessons. ARGS go to JupyterLab, as in: make lab ARGS="--port 9000"
lab: .venv/.installed
	$(BIN)/tensorkit lab my-lessons -- $(ARGS)

# ARGS go to pytest, as in: make test ARGS="tests/widgets"
test: .venv/.installed-for-tests
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)
	@$(BIN)/python tests/install/optional_tools.py

# The same, with the slow tests that tests/long_tests.py lists.
test-long:
	TENSORKIT_LONG_TESTS=1 $(MAKE) test

lint: .venv/.installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(if $(wildcard .importlinter),$(BIN)/lint-imports)

# Try every small change to every exercise's solution. `make test` tries one in eight.
mutants: .venv/.installed-for-tests
	TENSORKIT_ALL_MUTANTS=1 $(BIN)/python -m pytest -n auto tests/course/test_mutants.py

# Run the lessons and store their outputs.
lessons: .venv/.installed
	$(BIN)/python -m tensorkit.course.refresh

# Remake the pictures in docs/images. This needs Chromium.
pictures: .venv/.installed-for-tests
	PYTHONPATH=tests $(BIN)/python docs/images/remake.py

# Time tensorkit beside PyTorch and MyGrad, which this installs.
benchmark: .venv/.installed
	$(BIN)/python -m pip install --quiet "torch>=2.11" "mygrad>=2.3"
	$(BIN)/python benchmarks/compare.py

# Score the diagnoser on programs with marked faults, and measure what it costs. This installs PyTorch.
diagnoses: .venv/.installed
	$(BIN)/python -m pip install --quiet "torch>=2.11"
	PYTHONPATH=tests $(BIN)/python benchmarks/diagnoses.py
	$(BIN)/python benchmarks/diagnosis_cost.py

# Test and time on a real GPU. For a CUDA 12 driver: make gpu CUDA=12
CUDA ?= 13
gpu: .venv/.installed-for-tests
	$(BIN)/python -m pip install --editable ".[cuda$(CUDA)]" "torch>=2.11"
	TENSORKIT_REQUIRE_GPU=1 $(BIN)/python -m pytest tests/devices
	$(BIN)/python benchmarks/compare.py --gpu

# Install nbgrader, for instructors. See docs/teaching.md.
grading: .venv-extras/.installed-grading

# Build the docs and the lessons into build/site, and check their links.
docs: .venv-extras/.installed-docs
	.venv-extras/$(SCRIPTS)/python docs/site/build.py

# Build the course for a browser, with its manual, into build/browser. This needs npm. Try: make site ARGS=--help
site: .venv-extras/.installed-docs .venv-extras/.installed-site
	.venv-extras/$(SCRIPTS)/tensorkit site build/browser $(ARGS)

# Run the lessons in the self-contained site, and compare their outputs. This needs Chromium. ARGS choose lessons.
site-lessons: build/self-contained | .venv/.installed-for-tests
	PYTHONPATH=tests $(BIN)/python tests/browser_site/every_lesson.py $< $(ARGS)

# Measure that site's download and speed. This needs Chromium.
site-figures: build/self-contained | .venv/.installed-for-tests
	.venv-extras/$(SCRIPTS)/python benchmarks/site/empty_site.py build/empty-site
	PYTHONPATH=tests $(BIN)/python benchmarks/site/measure.py $< build/empty-site $(ARGS)

# Neither of those reads the manual, so --docs saves building it.
.PHONY: build/self-contained
build/self-contained: .venv-extras/.installed-site
	.venv-extras/$(SCRIPTS)/tensorkit site $@ --self-contained --docs https://example.org

# Run the library's tests under Pyodide in Node.js, where an index has 32 bits. ARGS go to pytest.
pyodide: .venv-extras/.installed-site
	.venv-extras/$(SCRIPTS)/python tests/browser_site/in_node.py -q $(ARGS)

# Run a class on a real JupyterHub, and measure its memory. This needs Linux and npm. Try: make classroom ARGS=--help
classroom: .venv-hub/.installed
	.venv-hub/bin/python benchmarks/classroom.py $(ARGS)

# Test the lessons with the oldest version that we admit of each dependency. This needs Python 3.11 or 3.12.
floors: | .venv/pyvenv.cfg
	$(BIN)/python tests/install/elsewhere.py floors

# Test the lessons in the environment that Binder builds. This needs micromamba.
conda: | .venv/pyvenv.cfg
	$(BIN)/python tests/install/elsewhere.py conda

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("tensorkit needs Python 3.11 or later. Name one, as in: make lab PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/.installed: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --editable .
	@touch $@

.venv/.installed-for-tests: pyproject.toml | .venv/pyvenv.cfg
	$(BIN)/python -m pip install --editable ".[test]"
	@touch $@ .venv/.installed

# nbgrader and JupyterHub change JupyterLab, so they stay out of the .venv that learners use. So do Sphinx and
# JupyterLite.
.venv-extras/.installed-%: pyproject.toml | .venv/pyvenv.cfg
	test -f .venv-extras/pyvenv.cfg || $(BIN)/python -m venv .venv-extras
	.venv-extras/$(SCRIPTS)/python -m pip install --editable ".[$*]"
	@touch $@

.venv-hub/.installed: pyproject.toml | .venv/pyvenv.cfg
	test -f .venv-hub/pyvenv.cfg || $(BIN)/python -m venv .venv-hub
	npm install --global --prefix .venv-hub "configurable-http-proxy@>=4"
	.venv-hub/bin/python -m pip install --editable ".[hub]" "jupyter-repo2docker>=2025.8"
	@touch $@
