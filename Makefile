PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
# Few of the tools' files are ever imported, and Python compiles those on first use.
INSTALL_TOOLS ?= $(INSTALL) --no-compile
# The tests and benchmarks start many processes, which should not each compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: verify test ship lint unit docs docs-test bench clean

verify: .venv/.runtime
	$(BIN)/khfs verify

test: ship lint unit docs-test

ship: .venv/.created
	.ci/ship

lint: .venv/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

unit: .venv/.tools
	$(BIN)/pytest -q -n auto --dist worksteal --ignore tests/site/test_built_site.py

docs: .venv/.tools
	$(BIN)/sphinx-build -q -W --keep-going -b html docs build/site
	@echo "The site is in build/site/index.html"

docs-test: docs
	$(BIN)/pytest -q tests/site/test_built_site.py

bench: .venv/.bench
	$(BIN)/python -m tools.benchmarks --save

clean:
	rm -rf .venv build dist

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "khfs needs Python 3.11 or later; try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.runtime: .venv/.created pyproject.toml constraints.txt
	$(INSTALL) -e .
	@touch $@

.venv/.tools: .venv/.created pyproject.toml constraints.txt
	$(INSTALL_TOOLS) -e '.[cvc5,docs,test]'
	@touch .venv/.runtime $@

.venv/.bench: .venv/.runtime
	$(INSTALL) -e '.[bench]'
	@touch $@
