# The everyday commands. Each installs what it is missing; CMake does the building.
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PYTHON ?= python3
MAKEFLAGS += --no-print-directory
export CMAKE_C_COMPILER_LAUNCHER ?= $(CURDIR)/scripts/cached.sh

C_FILES = $(shell find include src tests examples fuzz -name '*.[ch]')
# Clang compiles these by commands of their own, so the build's list of flags lacks them.
DEVICE_FILES = src/sim/gpu/device/ptx.c tests/c/stand_in/kernels.c
STAND_IN_FILES = tests/c/stand_in/driver.c tests/c/stand_in/warp.c
FORMATTED = $(C_FILES) $(wildcard src/report/web/*/*.js)

.PHONY: all demo test test-gpu test-threads test-faults wheel lint lint-quick lint-tidy format docs record fuzz bench clean
.PHONY: test-c test-sanitize test-python bench-gpu bench-physx pictures test-packages wheel-packages
.NOTPARALLEL:

all:
	@scripts/setup.sh build
	@cmake --preset release -DDUNNAGE_TESTS=OFF --log-level=WARNING >/dev/null
	@cmake --build --preset release --parallel $(JOBS)

demo: all
	build/dunnage demo

# The sanitizers' builds and tests run beside pytest, which often waits, and their output follows its own.
test: .venv/installed | test-packages
	@scripts/stage.sh "C tests" $(MAKE) test-c
	@scripts/stage.sh sanitizers nice $(MAKE) --keep-going test-sanitize test-threads >build/sanitizers.log 2>&1 & \
	    scripts/stage.sh "Python tests" $(MAKE) test-python; status=$$?; \
	    wait $$! || status=1; cat build/sanitizers.log; exit $$status

# These presets print no line for each file, since CMake would start a process for each.
test-c: | test-packages
	@cmake --preset test --log-level=WARNING >/dev/null
	cmake --build --preset test --parallel $(JOBS)
	ctest --preset test --parallel $(JOBS)

test-sanitize: | test-packages
	@cmake --preset sanitize --log-level=WARNING >/dev/null
	cmake --build --preset sanitize --parallel $(JOBS)
	ctest --preset sanitize --parallel $(JOBS)

# It takes the build that test-c has made.
test-python: .venv/installed
	OPENBLAS_NUM_THREADS=1 .venv/bin/python -m pytest --numprocesses $(JOBS) --maxprocesses 8 \
	    --dist loadfile --durations 10

# The part of "make test" that is for the GPU's code. It says whether it ran on a GPU or on the CPU.
test-gpu: .venv/installed | test-packages
	@cmake --preset test --log-level=WARNING >/dev/null
	@cmake --build --preset test --parallel $(JOBS)
	ctest --preset test --tests-regex 'test_(gpu|image|elementary)'
	.venv/bin/python -m pytest --numprocesses $(JOBS) --maxprocesses 4 --dist loadfile tests/python/test_gpu_*.py

test-threads: | test-packages
	@cmake --preset threads --log-level=WARNING >/dev/null
	@cmake --build --preset threads --parallel $(JOBS)
	build-threads/tests/c/test_threads

# Every refused allocation, kill and full disk, of which "make test" takes a sample.
test-faults: .venv/installed | test-packages
	@cmake --preset test --log-level=WARNING >/dev/null
	@cmake --build --preset test --parallel $(JOBS)
	@cmake --preset sanitize --log-level=WARNING >/dev/null
	@cmake --build --preset sanitize --target test_allocations --parallel $(JOBS)
	DUNNAGE_EVERY_FAULT=1 build-sanitize/tests/c/test_allocations
	DUNNAGE_EVERY_FAULT=1 .venv/bin/python -m pytest --numprocesses $(JOBS) tests/python/test_faults.py

wheel: .venv-wheel/installed | wheel-packages
	CC="$(CC)" .venv-wheel/bin/python scripts/make_wheel.py

lint: lint-quick lint-tidy

lint-quick: .venv/installed
	@.venv/bin/clang-format --dry-run --Werror $(FORMATTED)
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy --strict python

# It has a build folder of its own, so that it can run beside the tests. The largest files go first, so that
# no core is left with one at the end. The analyser chases pointers, which huge pages make a little faster.
lint-tidy: | test-packages
	@scripts/setup.sh lint
	@cmake --preset test -B build-lint --log-level=WARNING >/dev/null
	@echo clang-tidy
	@ls -S $(filter-out $(DEVICE_FILES) $(STAND_IN_FILES),$(filter %.c,$(C_FILES))) | \
	    GLIBC_TUNABLES=glibc.malloc.hugetlb=1 xargs -n 1 -P $(JOBS) clang-tidy --quiet -p build-lint
	@clang-tidy --quiet $(STAND_IN_FILES) -- -std=c11 -D_XOPEN_SOURCE=700 -Iinclude -Isrc
	@clang-tidy --quiet $(DEVICE_FILES) -- -std=c11 -Iinclude -Isrc -Isrc/sim/gpu/device/libc -nostdlibinc -ffreestanding \
	    -DDN_DEVICE=32 --target=nvptx64-nvidia-cuda -march=sm_70 -Xclang -target-feature -Xclang +ptx63

format: .venv/installed
	@.venv/bin/clang-format -i $(FORMATTED)
	.venv/bin/ruff format

# Adds what is new to the recorded interface and the saved files, and drops nothing.
record: all .venv/installed
	PYTHONPATH=python .venv/bin/python tests/python/interface.py $(ARGS)
	PYTHONPATH=python .venv/bin/python tests/python/released_files.py

# make fuzz TARGETS="obj scene" FUZZ_SECONDS=60 runs only those, for that long each.
FUZZ_SECONDS ?= 600
fuzz:
	@scripts/setup.sh fuzz
	@cmake --preset fuzz --log-level=WARNING >/dev/null
	@cmake --build --preset fuzz --parallel $(JOBS)
	@fuzz/run.sh $(FUZZ_SECONDS) $(TARGETS)

# The tables of docs/scenes.md and docs/commands.md.
docs: .venv/installed | test-packages
	@cmake --preset test --log-level=WARNING >/dev/null
	@cmake --build --preset test --parallel $(JOBS) --target test_scene_page dunnage dunnage-tools dunnage-command
	build/tests/c/test_scene_page --write
	.venv/bin/python scripts/command_reference.py

# Those of the README.
pictures: all .venv-bench/installed
	.venv-bench/bin/python bench/readme_pictures.py

# make bench ARGS="..." passes arguments on to bench/run.py.
bench: all .venv-bench/installed
	.venv-bench/bin/python bench/run.py $(ARGS)

# It needs an NVIDIA GPU. ARGS may give the count of worlds.
bench-gpu: .venv-bench/installed all
	PYTHONPATH=python .venv-bench/bin/python bench/gpu.py $(ARGS)

# PhysX takes 1 GB, so it has an environment of its own.
bench-physx: all .venv-physx/installed
	.venv-physx/bin/python bench/physx.py

clean:
	rm -rf build build-sanitize build-threads build-lint build-fuzz build-wheel dist

test-packages wheel-packages:
	@scripts/setup.sh $(@:-packages=)

# uv installs several times faster than pip, but reads none of pip's settings, so pip is the fallback.
.venv/installed: tests/requirements.txt | test-packages
.venv-bench/installed: bench/requirements.txt | test-packages
.venv-physx/installed: bench/physx_requirements.txt | test-packages
.venv-wheel/installed: scripts/wheel_requirements.txt | wheel-packages
.venv/installed .venv-bench/installed .venv-physx/installed .venv-wheel/installed:
	@echo "Installing the Python packages of $^ into $(@D)"
	@$(PYTHON) -m venv $(@D)
	@install="$(@D)/bin/python -m pip install --quiet --disable-pip-version-check"; \
	    $$install uv && $(@D)/bin/uv pip install --quiet --python $(@D)/bin/python -r $^ || $$install -r $^
	@touch $@
