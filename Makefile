# `make train ARGS="--render"` passes flags on. `PYTHON=...` chooses the Python for a new .venv.
BIN := .venv/bin

.PHONY: install train demo test lint

install: .venv/installed

train: .venv/installed
	$(BIN)/python train.py $(ARGS)

demo: .venv/installed
	$(BIN)/mario-a3c play $(ARGS)

test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses 2 $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@python="$(PYTHON)"; python="$${python:-$$(sh scripts/find-python 3.13 3.12 3.11)}" \
		&& echo "Creating .venv with $$python" && "$$python" -m venv .venv

.venv/installed: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --editable .
	@touch $@

.venv/installed-dev: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --editable '.[dev]'
	@touch $@ .venv/installed
