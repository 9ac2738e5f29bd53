# `make audit` and `make test` each set up all that they need, in .venv.
PYTHON ?= python3
SCENARIO ?= monster-mash
BUDGET ?= quick
# release, profiled (faster code, with GCC), dev (slower code that recompiles in seconds) or pure
BUILD ?= release

BIN := .venv/bin
PACKAGES := envs agents training
SOURCES := $(shell find $(PACKAGES) native -type f -not -path '*/__pycache__/*') pyproject.toml setup.py
FROM_SOURCE := PYTHONPATH=envs:agents:training WARGYM_QUIET=1
# The oldest Gymnasium that Wargym allows, which RLlib pins.
OLDEST := .venv/oldest-gymnasium
SANITIZED := build/sanitize/site

.PHONY: audit test test-ray lint install browser docs installs fuzz soak sanitize clean

audit: install
	$(BIN)/wargym audit $(SCENARIO) --budget $(BUDGET)

test: browser lint install .venv/trainers
	REVERSE_RULES=1 $(FROM_SOURCE) $(BIN)/pytest -q -n 2 tests/rules tests/scenarios -m "not slow"
	$(BIN)/pytest -q -n 2 --check-rules
	PYTHONPATH=$(OLDEST) $(BIN)/pytest -q -n 2 tests/api -k with_no_warning

# It starts a real cluster of two nodes, on loopback.
test-ray: install
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt -r requirements-ray.txt
	$(BIN)/pytest -q tests/training/check_ray.py

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(FROM_SOURCE) $(BIN)/lint-imports --no-cache

install: .venv/installed-$(BUILD)

# The viewer's tests drive Chromium. This installs it where it can, and else says what is missing.
browser: .venv/ready
	@$(BIN)/python tests/browser/chromium.py

# Rewrites the tables in docs/ that are made from the code.
docs: install
	$(BIN)/python -m docs.generate

# The long checks, which `make test` leaves out.
installs:
	$(PYTHON) benchmarks/installs.py

fuzz: install .venv/trainers
	$(BIN)/python -m benchmarks.fuzz

soak: install
	$(BIN)/python -m benchmarks.soak

# It needs Linux and GCC. Python itself is not instrumented, and never frees all that it holds.
sanitize: $(SANITIZED)
	LD_PRELOAD=$$($(CC) -print-file-name=libasan.so) PYTHONMALLOC=malloc PYTHONPATH=$(SANITIZED) \
	ASAN_OPTIONS=detect_leaks=0:malloc_context_size=0:allocator_may_return_null=1:hard_rss_limit_mb=4000 \
	OPENBLAS_NUM_THREADS=1 $(BIN)/python -m benchmarks.sanitize $(ARGS)

clean:
	rm -rf .venv build *.egg-info

.venv/ready: requirements-dev.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@

# Only the tests and the fuzzer need these: an audit never installs torch.
.venv/trainers: .venv/ready requirements-train.txt
	$(BIN)/pip install --quiet --disable-pip-version-check -r requirements-dev.txt -r requirements-train.txt
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps --upgrade --target $(OLDEST) gymnasium==1.2.2
	touch $@

.venv/installed-$(BUILD): .venv/ready $(SOURCES)
	@echo "Building Wargym ($(BUILD)). A first build takes a few minutes."
	@rm -rf .venv/installed-* build/release/lib.* build/profiled build/pure
	WARGYM_BUILD=$(BUILD) $(BIN)/pip install --quiet --disable-pip-version-check --no-build-isolation --no-deps .
	@touch $@

$(SANITIZED): .venv/ready $(SOURCES)
	@rm -rf $@ build/sanitize/lib.*
	WARGYM_BUILD=sanitize $(BIN)/pip install --quiet --disable-pip-version-check --no-build-isolation --no-deps --target $@ .
