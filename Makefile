# Each target sets up what it needs in .venv. Only Python 3.11 or newer has to be there.

VENV ?= .venv
BIN := $(VENV)/bin
IS_RECENT := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name -c '$(IS_RECENT)' 2>/dev/null && echo $$name && break; done)
SELF_CONTAINED := not (dovecot or postgres or chromium or real_model or shared_data or slow)

# Without cached bytecode, every process that a test starts would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench pictures constraints

demo: $(VENV)/.installed
	@$(BIN)/gatepost demo $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --maxprocesses 8 -m "$(SELF_CONTAINED)" $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-dev
	$(BIN)/python -m tests.bench $(ARGS)

# The README's pictures. Needs Chromium.
pictures: $(VENV)/.installed-dev
	$(BIN)/python -m tests.support.pictures

# Pins what pyproject.toml has gained. ARGS=--upgrade moves the other pins too.
constraints: $(VENV)/.installed-dev
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml -o constraints.txt $(ARGS)

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "Gatepost needs Python 3.11 or newer: make PYTHON=/path/to/it"; exit 1; }
	@$(PYTHON) -m venv $(VENV) || uv venv --clear --python $(PYTHON) $(VENV) || { rm -f $@; exit 1; }

# uv is many times quicker, but it does not read pip's settings for a mirror, so pip is the second try.
define install
	@echo "Installing Gatepost in $(VENV)"
	@export PATH="$(abspath $(BIN)):$$PATH"; \
	uv --version >/dev/null 2>&1 || python -m pip install -q -c constraints.txt uv; \
	uv pip install -q --python $(BIN)/python -c constraints.txt -e '$(1)' \
		|| python -m pip install -q -c constraints.txt -e '$(1)'
	@touch $@
endef

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(call install,.)

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(call install,.[dev])
