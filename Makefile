PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# The tests and benchmarks start many processes, which should not each compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: verify test lint recheck docs unit ship bench clean

verify: .venv/.runtime
	$(BIN)/khfs verify

test: lint recheck docs unit ship

lint: .venv/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

recheck: .venv/.tools
	$(BIN)/khfs verify --cvc5

docs: .venv/.tools
	$(BIN)/sphinx-build -q -W --keep-going -b html docs build/site
	@echo "The site is in build/site/index.html"

unit: docs
	$(BIN)/pytest -q -n auto --dist worksteal

ship: .venv/.tools
	.ci/ship

bench: .venv/.tools
	$(INSTALL) -e '.[bench]'
	$(BIN)/python -m benchmarks

clean:
	rm -rf .venv build dist

.venv/.runtime: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "khfs needs Python 3.11 or later; try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	@touch $@

.venv/.tools: .venv/.runtime
	$(INSTALL) -e '.[cvc5,docs,test]'
	@touch $@
