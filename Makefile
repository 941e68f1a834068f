# `make train ARGS="--render"` passes flags on. `PYTHON=...` chooses the Python for a new .venv.
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: install train demo test lint

install: .venv/installed

train: .venv/installed
	$(BIN)/python train.py $(ARGS)

demo: .venv/installed
	$(BIN)/python -m mario_a3c play --or-record "$$PWD/demo.mp4" $(ARGS)

# As the command does. Otherwise NumPy's idle threads spin on the other process's core.
test: export OPENBLAS_NUM_THREADS = 1
# The tests start Python many times, and each would compile the package again.
test: export PYTHONDONTWRITEBYTECODE =
test: .venv/installed-dev
	$(BIN)/python -m pytest --numprocesses 2 $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	@# These two read folders, so they get the package as an install lays it out.
	rm -rf build/lint && mkdir -p build/lint
	cp -Rp mario_a3c benchmarks train.py setup.cfg build/lint
	cp -Rp wrappers saved_models build/lint/mario_a3c
	cd build/lint && ../../$(BIN)/mypy --cache-dir ../../.mypy_cache
	cd build/lint && ../../$(BIN)/lint-imports

# Colab's and Debian's Pythons cannot put pip into a venv by themselves, but their own pip can.
.venv/created:
	@python="$(PYTHON)"; python="$${python:-$$(sh scripts/find-python 3.13 3.12 3.11)}" \
		&& echo "Creating .venv with $$python" && "$$python" -m venv --without-pip .venv \
		&& { $(BIN)/python -m ensurepip --default-pip >/dev/null 2>&1 \
			|| "$$python" -m pip --python $(BIN)/python install --quiet pip; }
	@touch $@

.venv/installed: setup.cfg | .venv/created
	$(BIN)/python -m pip install --editable .
	@touch $@

.venv/installed-dev: setup.cfg | .venv/created
	$(BIN)/python -m pip install --editable '.[dev]'
	@touch $@ .venv/installed
