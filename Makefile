# Short names for the CMake build. docs/development.md describes each target.
PYTHON ?= python3
export CMAKE_GENERATOR ?= Ninja
C_FILES = $(shell find include src cli examples tests -name '*.[ch]')
CORES = $(shell getconf _NPROCESSORS_ONLN)
READERS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 600

.PHONY: all demo test lint sanitize fuzz mutants soundness install wheel bench clean test-build
.NOTPARALLEL:

all:
	@scripts/install-packages
	@cmake -B build --log-level=WARNING
	@cmake --build build

demo: all
	@scripts/demo build/rlstab

test-build:
	@scripts/install-packages test
	@cmake -B build --log-level=WARNING -DRLSTAB_TESTS=ON
	@cmake --build build

test: test-build .venv/installed
	OPENBLAS_NUM_THREADS=1 ctest --test-dir build --output-on-failure --no-tests=error -j $(CORES)
	.venv/bin/pytest -q -n $(CORES)

lint: .venv/installed
	@scripts/install-packages test lint
	@cmake -B build --log-level=WARNING -DRLSTAB_TESTS=ON
	@echo clang-format; clang-format-22 --dry-run --Werror $(C_FILES)
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	@echo clang-tidy; ls -S $(filter %.c,$(C_FILES)) | xargs -n 1 -P $(CORES) clang-tidy-22 -p build --quiet

sanitize:
	@scripts/install-packages test
	@cmake -B build-san --log-level=WARNING -DRLSTAB_TESTS=ON -DRLSTAB_SANITIZE=ON \
	    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1
	@cmake --build build-san
	OPENBLAS_NUM_THREADS=1 ctest --test-dir build-san --output-on-failure --no-tests=error -j $(CORES)

fuzz: all .venv/installed
	@scripts/install-packages fuzz
	@cmake -B build-fuzz --log-level=WARNING -DRLSTAB_FUZZ=ON -DRLSTAB_SANITIZE=ON \
	    -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS=-O1
	@cmake --build build-fuzz
	.venv/bin/python tests/fuzz/seeds.py build-fuzz/runs
	for reader in $(READERS); do \
	    (cd build-fuzz/runs/$$reader && OPENBLAS_NUM_THREADS=1 ../../tests/fuzz/fuzz_$$reader corpus \
	        -max_total_time=$(FUZZ_SECONDS) -timeout=60 -verbosity=0 -print_final_stats=1) || exit; \
	done

mutants: test-build .venv/installed
	.venv/bin/python scripts/mutants.py $(FILES)

soundness: all .venv/installed
	PYTHONPATH=tests:tests/cli:bench:python RLSTAB_LIBRARY=build/librlstab.so OPENBLAS_NUM_THREADS=1 \
	    .venv/bin/python -m soundness $(or $(CASES),100000) $(or $(FIRST),0)

install: all
	cmake --install build $(if $(PREFIX),--prefix $(PREFIX))

wheel:
	@scripts/install-packages python
	$(PYTHON) -m venv .venv-wheel
	.venv-wheel/bin/pip install --quiet --disable-pip-version-check auditwheel patchelf
	.venv-wheel/bin/pip wheel --quiet --no-deps --wheel-dir build-wheel .
	PATH="$(CURDIR)/.venv-wheel/bin:$$PATH" auditwheel repair --wheel-dir dist build-wheel/*.whl

bench: all .venv-bench/installed
	.venv-bench/bin/python bench/run.py $(if $(SEED),--seed $(SEED)) $(JOBS)

.venv/installed: tests/requirements.txt
.venv-bench/installed: bench/requirements.txt
.venv/installed .venv-bench/installed:
	@scripts/install-packages python
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check -r $^
	@touch $@

clean:
	rm -rf build build-san build-fuzz build-wheel dist .pytest_cache .mypy_cache .ruff_cache
