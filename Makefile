PYTHON ?= python3
BIN := .venv/bin
# PyBNesian and FLOP, two peers in the benchmarks, have no builds for the Python that bnprep needs.
PEER_PYTHON ?= python3.13
BNPREP := $(abspath $(BIN))/bnprep
# Public networks and data for the benchmarks: networks/*.bif and the tables that docs/benchmarks.md names.
DATA ?= data

SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.PHONY: demo test lint peers bench accuracy imputation interop docs clean

demo: .venv/installed
	$(BNPREP) run sample_data/guests.csv --study sample_data/guests.toml -o demo/
	$(BNPREP) query demo/mixture.json --target returns --given room=suite
	@echo "Open demo/report.html"

test: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

peers:
	$(PEER_PYTHON) -m venv --clear .venv/peers
	.venv/peers/bin/pip install --quiet flopsearch pandas pybnesian

bench: .venv/installed-dev
	$(BIN)/python benchmarks/speed.py --data $(DATA) $(ARGS)

accuracy: .venv/installed-dev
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
