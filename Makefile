PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv-lowest
LOWEST_EXTRAS ?= cluster gnn xgboost

.PHONY: demo test lint lowest bench

demo: .venv/product
	$(BIN)/linkcast demo

test: lint
	$(BIN)/pytest -q -n auto --dist loadfile

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests, with the oldest version of each dependency that pyproject.toml allows.
lowest:
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/pip install -q uv
	$(LOWEST)/bin/uv pip compile -q -p $(LOWEST) --resolution lowest-direct --no-deps --no-annotate --no-header \
		$(LOWEST_EXTRAS:%=--extra %) pyproject.toml > $(LOWEST)/direct.txt
	sed -n 's/^xgboost=/xgboost-cpu=/p' $(LOWEST)/direct.txt > $(LOWEST)/stand-ins.txt
	$(LOWEST)/bin/uv pip install -q -p $(LOWEST) -c $(LOWEST)/direct.txt -c $(LOWEST)/stand-ins.txt -e ".[dev]"
	NUMBA_CACHE_DIR=$(CURDIR)/$(LOWEST)/kernels $(LOWEST)/bin/pytest -q -n auto --dist loadfile

bench: .venv/development
	$(BIN)/python benchmarks

.venv/product: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e .
	touch $@

.venv/development: .venv/product
	$(BIN)/pip install -q -c constraints.txt -e ".[dev]"
	touch $@
