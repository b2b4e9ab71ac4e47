PYTHON ?= python3
BIN := .venv/bin
BENCH_BIN ?= .venv-bench/bin

.PHONY: install demo test lint bench

install: .venv/installed

demo: .venv/installed
	$(BIN)/lfbench demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=2 --dist=loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peers need torch, so they get an environment of their own.
bench: $(BENCH_BIN)/../installed
	for script in benchmarks/*.py; do $(BENCH_BIN)/python $$script || exit 1; done

$(BIN)/python $(BENCH_BIN)/python:
	$(PYTHON) -m venv $(@D:/bin=)

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed

$(BENCH_BIN)/../installed: pyproject.toml | $(BENCH_BIN)/python
	$(BENCH_BIN)/python -m pip install --quiet --editable '.[bench]'
	touch $@
