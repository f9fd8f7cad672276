PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv/oldest
BNPREP := $(abspath $(BIN))/bnprep
# Public networks and data for the benchmarks: networks/*.bif and the tables that docs/benchmarks.md names.
DATA ?= data

SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.PHONY: demo test test-oldest lint bench accuracy imputation interop docs clean

demo: .venv/installed
	$(BNPREP) run sample_data/guests.csv --study sample_data/guests.toml -o demo/
	$(BNPREP) query demo/mixture.json --target returns --given room=suite
	@echo "Open demo/report.html"

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4

# The tests again, on the oldest release of each dependency that pyproject.toml allows.
test-oldest: .venv/installed-dev
	$(BIN)/uv venv --clear --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip compile --quiet --python $(OLDEST) --resolution lowest-direct --only-binary :all: \
	    pyproject.toml -o $(OLDEST)/pins.txt
	$(BIN)/uv pip install --quiet --python $(OLDEST) --constraints $(OLDEST)/pins.txt --editable '.[dev]'
	$(OLDEST)/bin/pytest $(or $(ARGS),-n auto --maxprocesses 4)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-dev .venv/installed-bench
	$(BIN)/python benchmarks/speed.py --data $(DATA) $(ARGS)

accuracy: .venv/installed-bench
	$(BIN)/python benchmarks/accuracy.py --data $(DATA) $(ARGS)

imputation: .venv/installed-dev
	$(BIN)/python benchmarks/imputation.py --data $(DATA) $(ARGS)

# Opens bnprep's files in pgmpy and, with Rscript on the PATH, in bnlearn.
interop: .venv/installed-interop
	$(BIN)/pytest -rs tests/interop/check_tools.py

docs: .venv/installed-dev
	$(BIN)/python docs/generate.py

clean:
	rm -rf .venv demo

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@
