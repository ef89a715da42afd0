# The everyday commands. Each installs what it is missing; CMake does the building.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PYTHON ?= python3
MAKEFLAGS += --no-print-directory

C_FILES = $(shell find include src tests examples -name '*.[ch]')

.PHONY: all demo test lint format bench clean test-packages test-build
.NOTPARALLEL:

all:
	@scripts/setup.sh build
	@cmake --preset release -DDUNNAGE_TESTS=OFF --log-level=WARNING >/dev/null
	@cmake --build --preset release --parallel $(JOBS)

demo: all
	build/dunnage demo

test: test-build .venv/installed
	ctest --preset test --parallel $(JOBS)
	cmake --preset sanitize --log-level=WARNING >/dev/null
	cmake --build --preset sanitize --parallel $(JOBS)
	ctest --preset sanitize --parallel $(JOBS)
	.venv/bin/python -m pytest

lint: test-build .venv/installed
	@scripts/setup.sh lint
	@.venv/bin/clang-format --dry-run --Werror $(C_FILES)
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	if [ -d python ]; then .venv/bin/mypy --strict python; fi
	@echo clang-tidy
	@printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -n 1 -P $(JOBS) clang-tidy --quiet -p build

format: .venv/installed
	@.venv/bin/clang-format -i $(C_FILES)
	.venv/bin/ruff format

# make bench ARGS="..." passes arguments on to bench/run.py.
bench: all .venv-bench/installed
	.venv-bench/bin/python bench/run.py $(ARGS)

clean:
	rm -rf build build-sanitize

test-packages:
	@scripts/setup.sh test

test-build: test-packages
	@cmake --preset test --log-level=WARNING >/dev/null
	@cmake --build --preset test --parallel $(JOBS)

.venv/installed: tests/requirements.txt
.venv-bench/installed: bench/requirements.txt
.venv/installed .venv-bench/installed: | test-packages
	@echo "Installing the Python packages of $^ into $(@D)"
	@$(PYTHON) -m venv $(@D)
	@$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r $^
	@touch $@
