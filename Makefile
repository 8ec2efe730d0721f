# Each target first builds what it needs: a virtual environment in .venv, with the kernels.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo train test lint figures notebooks site bench

demo: .venv/installed
	$(BIN)/python -m rsgan_np.train toy

train: .venv/installed
	$(BIN)/python -m rsgan_np.train lastfm

test: .venv/installed
	$(BIN)/python -m pytest

lint: .venv/with-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

figures: .venv/installed
	$(BIN)/python tutorials/tool figures

notebooks: .venv/installed
	$(BIN)/python tutorials/tool notebooks

site: .venv/with-site
	$(BIN)/python tutorials/tool site

bench: .venv/with-bench
	$(BIN)/python benchmarks/speed.py

# On an older Python, pip would search in silence for many minutes.
NEW_ENOUGH = -c 'import sys; sys.version_info >= (3, 11) or sys.exit("rsgan_np needs Python 3.11 or later, but %s is %s. $(1)" % (sys.executable, sys.version.split()[0]))'

$(BIN)/python:
	@$(PYTHON) $(call NEW_ENOUGH,Name a newer one: make demo PYTHON=python3.12)
	$(PYTHON) -m venv .venv

SOURCES := pyproject.toml setup.py $(wildcard kernels/*.pyx kernels/*.pxd kernels/*.h)
define INSTALL
@$(BIN)/python $(call NEW_ENOUGH,Delete .venv and name a newer one: make demo PYTHON=python3.12)
$(BIN)/python -m pip install --quiet --editable ".[$(1)]"
touch .venv/installed $@
endef

.venv/installed: $(SOURCES) | $(BIN)/python
	$(call INSTALL,test)

COMMA := ,
.venv/with-%: $(SOURCES) | $(BIN)/python
	$(call INSTALL,test$(COMMA)$*)
