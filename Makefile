PYTHON ?= python3
DUMPS ?= examples
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# Each worker holds models and starts servers, so memory sets the limit on a machine with many cores.
PYTEST := $(BIN)/pytest -q --numprocesses logical --maxprocesses 4 --dist worksteal

.PHONY: run test quick lint format bench

run: .venv/installed
	@exec $(BIN)/python -m prcite_bot.faces.cli.first_run "$(DUMPS)"

test: lint
	$(PYTEST)

quick: .venv/installed-dev
	$(PYTEST) -m 'not slow'

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	@$(PIP) --editable '.[bench]'
	$(BIN)/python -m tests.bench $(DUMPS) $(ARGS)

format: .venv/installed-dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "prcite needs Python 3.11 to 3.14: make PYTHON=python3.11")'
	@echo "Installing prcite into .venv; the first time takes a few minutes."
	@$(PYTHON) -m venv .venv
	@$(PIP) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	@$(PIP) --editable '.[dev]'
	@touch $@
