export ORT_DISABLE_TELEMETRY = 1

PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q

.PHONY: demo test sweep test-models test-oldest test-web test-java test-wheel test-installs lint docs bench generate

demo: .venv/.examples
	$(BIN)/python examples/transcribe.py

test: .venv/.dev
	$(PYTEST) -n auto -m "not models" $(ARGS)

# Every op against an oracle, in far more cases than `test` takes.
sweep: .venv/.dev
	$(PYTEST) -n auto tests/compiler/test_sweep.py --sweep 140 $(ARGS)

test-models: .venv/.dev
	$(BIN)/python tools/export_models.py
	$(PYTEST) -m models $(ARGS)

# The oldest ONNX Runtime that we support, in its CPU-only distribution.
test-oldest: .cache/oldest/.ready
	.cache/oldest/bin/python -m pytest -q -n auto tests/array tests/compiler tests/core tests/trace \
		tests/runtime tests/test_backend.py tests/test_model.py tests/test_random.py tests/numpy/test_lines.py

# Exports under Node, in onnxruntime-web.
test-web: .venv/.dev .cache/web/.ready
	$(PYTEST) tests/web $(ARGS)

# `mvn install` with the JUnit tests, the example project, and programs of the first release.
test-java: .venv/.dev
	$(PYTEST) tests/java/builds $(ARGS)

# The wheel, in a new environment outside the checkout.
test-wheel: .venv/.dev
	$(PYTEST) tests/installs/test_wheel.py $(ARGS)

# Also the sdist, a git URL, the extras, and the oldest and newest Python. It downloads gigabytes.
test-installs: .venv/.dev
	$(PYTEST) tests/installs $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The manual, the reference and the Javadoc, in build/site. A warning is an error.
docs: .venv/.docs
	$(BIN)/python -m mkdocs build

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ARGS)

generate: .venv/.dev
	$(BIN)/python -m tools.generate_ops

$(BIN)/python:
	$(PYTHON) -m venv .venv

# One stamp for each extra.
.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e ".[$*]"
	touch $@

.cache/oldest/.ready: pyproject.toml
	$(PYTHON) -m venv .cache/oldest
	.cache/oldest/bin/pip install -q onnxruntime==1.30.0 onnx einops hypothesis mpmath psutil pytest pytest-xdist scipy
	touch $@

.cache/web/.ready:
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix .cache/web onnxruntime-web@1.31.1
	touch $@
