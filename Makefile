PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test bench docs

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q monitor sources models storage alerts
	touch $@

demo: install
	$(BIN)/nowcast demo

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadfile

bench: install
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,bench]"
	$(BIN)/python -m compileall -q monitor sources models storage alerts
	OMP_NUM_THREADS=1 $(BIN)/python -m benchmarks

docs: install
	$(BIN)/python docs/generate.py
