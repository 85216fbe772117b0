PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: install demo test test-slow lint lab bench requirements

install: $(READY)

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "housefit needs Python 3.11 or later: make PYTHON=python3.12 ...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q src
	touch $@

demo: $(READY)
	$(BIN)/housefit demo

test: $(READY)
	$(BIN)/pytest --nbval-lax --nbval-current-env -q release
	$(BIN)/pytest -q -n auto --dist loadfile -m "not slow"

test-slow: $(READY)
	$(BIN)/pytest -q -n auto --dist load --maxschedchunk 1 -m slow

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy src benchmarks
	$(BIN)/mypy --explicit-package-bases solutions source

lab: $(READY)
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter lab $(if $(filter 0,$(shell id -u)),--allow-root) $(ARGS)

bench: $(READY)
	$(BIN)/python benchmarks/compare.py $(ARGS)

requirements: $(READY)
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-annotate --custom-compile-command "make requirements" -o requirements.txt
