PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# What to ask pip for first, such as torch==2.13.0 or a CPU-only build. Empty takes the default build.
TORCH ?=

.PHONY: run test lint floors

run: $(VENV)/.installed
	$(BIN)/textclf-tui $(DATA)

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests again, with the oldest release of each dependency that pyproject.toml allows.
floors:
	$(PYTHON) -m venv $(VENV)-floors
	$(VENV)-floors/bin/pip install --quiet --editable '.[dev]' \
		$$(sed -n 's/^    "\([a-z0-9-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml)
	$(VENV)-floors/bin/pytest -n 2 --dist loadfile

$(VENV)/.installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Needs Python 3.11 or later: set PYTHON.")'
	$(PYTHON) -m venv $(VENV)
	$(if $(TORCH),$(BIN)/pip install --quiet $(TORCH))
	$(BIN)/pip install --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
