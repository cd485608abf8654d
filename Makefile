PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint bench

demo: .venv/kernels
	$(BIN)/linkcast demo

test: lint .venv/kernels
	$(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/development .venv/kernels
	$(BIN)/python benchmarks

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/development: .venv/product
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@

# Numba does not notice when a helper in another file changes, so any change drops every cached kernel.
.venv/kernels: .venv/product $(wildcard src/linkcast/kernels/*.py)
	rm -f src/linkcast/kernels/__pycache__/*.nb[ic]
	touch $@
