# Short commands in front of CMake. On Debian and Ubuntu each installs the packages that it needs and that are missing.
#
#   make                      build/release/linnet, liblinnet.a and liblinnet.so
#   make TARGET=armv6         the same in build/armv6, for a board; or armv6hf, armv7 or aarch64
#   make demo                 classify a picture (PICTURE=file for your own)
#   make test                 the C tests, plain and under sanitizers, then the Python tests
#   make test TARGET=armv6    the C tests under QEMU (CPUS=... to choose), and a comparison with this machine
#   make footprint TARGET=... rebuild, and measure the time, memory and bytes that it takes
#   make lint                 formatting and static analysis
#   make docs                 refresh the table of operators in docs/operators.md
#   make bench MODELS=folder  time Linnet against its peers (BENCH_FLAGS=--help for more)
#   make install              to PREFIX
#   make clean

PICTURE ?= demo/digit.png
PYTHON ?= python3
JOBS ?= $(shell scripts/count-jobs.sh)
CMAKE_FLAGS ?=

# Other tools export a TARGET and a BUILD of their own.
ifneq ($(origin TARGET),command line)
TARGET :=
endif
BUILD := build/$(or $(TARGET),release)

# A board's files must not replace this machine's, even where PREFIX is exported.
ifdef TARGET
PREFIX := $(if $(DESTDIR),/usr/local,$(BUILD)/install)
endif
PREFIX ?= /usr/local

# zsh and dash leave the ~ in NAME=~/path as it is.
expand_home = $(if $(filter ~/%,$(firstword $(1))),$(subst ~/,$(HOME)/,$(1)),$(1))
override PREFIX := $(call expand_home,$(PREFIX))
override PICTURE := $(call expand_home,$(PICTURE))

NEED := scripts/need-packages.sh
COMPILER_PACKAGES := gcc libc6-dev
ifdef TARGET
include cmake/cross.mk
endif
BUILD_PACKAGES := $(COMPILER_PACKAGES) cmake libstb-dev
TEST_PACKAGES := $(BUILD_PACKAGES) libcmocka-dev pkg-config g++
# Unrolled, the kernels would take eight times as long to compile.
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -DLN_COMPACT
C_FILES = $(shell find bench cli cmake devtools include src tests -name '*.[ch]' -o -name '*.inc')

# $(call configure,FOLDER,FLAGS) and $(call build,FOLDER,FLAGS)
configure = scripts/configure.sh $(1) $(TARGET_FLAGS) $(2) $(CMAKE_FLAGS)
build = $(call configure,$(1),$(2)) && cmake --build $(1) --parallel $(JOBS)

MAKEFLAGS += --no-print-directory
.NOTPARALLEL:
.PHONY: all sanitize demo demo-model docs bench footprint install clean lint lint-c lint-arm lint-scripts
.PHONY: test test-c test-c-sanitize test-python test-python-sanitize

all: $(COMPILER_FILES)
	@$(NEED) $(BUILD_PACKAGES)
	$(call build,$(BUILD))

demo: all
	@$(NEED) $(EMULATOR_PACKAGES)
	$(EMULATOR) $(BUILD)/linnet run demo/digits.tflite -i "$(PICTURE)" --labels demo/labels.txt --mean 127.5 --std 127.5 --top 3

demo-model: all build/venv/train
	build/venv/bin/python demo/train.py

ifdef TARGET
test: test-c

# The host's linnet gives the expected values. It is built without the target's settings.
test-c: $(COMPILER_FILES) $(CMOCKA)
	@$(NEED) $(BUILD_PACKAGES) $(EMULATOR_PACKAGES)
	env -u CC -u CFLAGS -u LDFLAGS -u SYSROOT -u BUILD -u CMAKE_FLAGS MAKEFLAGS= $(MAKE) --no-print-directory
	$(call build,$(BUILD),$(TEST_FLAGS))
	CTEST_PARALLEL_LEVEL=$(JOBS) scripts/test-target.sh $(BUILD) build/release/linnet "$(QEMU)" $(CPUS)
else
test: test-c test-c-sanitize test-python

test-c:
	@$(NEED) $(TEST_PACKAGES)
	$(call build,$(BUILD),-DLINNET_TESTS=ON)
	cd $(BUILD) && ctest --output-on-failure --no-tests=error --parallel $(JOBS)
endif

sanitize:
	@$(NEED) $(TEST_PACKAGES)
	$(call build,build/sanitize,-DLINNET_TESTS=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG=-g1 -DCMAKE_C_FLAGS="-O1 $(SANITIZERS)")

test-c-sanitize: sanitize
	cd build/sanitize && ctest --output-on-failure --no-tests=error --parallel $(JOBS)

test-python: all build/venv/test
	@$(NEED) $(TEST_PACKAGES)
	build/venv/bin/python -m pytest -n $(JOBS) $(PYTEST_FLAGS)

# Python itself is not sanitized, so gcc's runtime is preloaded, with libstdc++ for the exceptions that LiteRT throws.
# Python's own leaks are ignored, and the quarantine must fit the memory limit of the tests on damaged files.
test-python-sanitize: sanitize build/venv/test
	LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=4 LINNET_BUILD_DIR=build/sanitize \
	build/venv/bin/python -m pytest -n $(JOBS) --capture=sys --ignore=tests/python/test_install.py $(PYTEST_FLAGS)

lint: lint-c lint-arm lint-scripts

lint-c:
	@$(NEED) $(TEST_PACKAGES) clang-format clang-tidy
	@clang-format --dry-run --Werror $(C_FILES)
	$(call configure,build/lint,-DLINNET_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
	run-clang-tidy -p build/lint -extra-arg=-Qunused-arguments -quiet -j $(JOBS)

# The files that only ARM builds compile, or compile differently, in 32 and 64 bits.
ifdef TARGET
lint-arm: $(CMOCKA)
	@$(NEED) $(BUILD_PACKAGES) $(CROSS_PACKAGES) clang clang-tidy
	CC=clang $(call configure,build/lint-$(TARGET),$(TEST_FLAGS) -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
	run-clang-tidy -p build/lint-$(TARGET) -quiet -j $(JOBS) 'src/kernels/(armv6|neon)|src/base/cpu|tests/c/arm'
else
lint-arm:
	$(MAKE) lint-arm TARGET=armv6
	$(MAKE) lint-arm TARGET=aarch64
endif

lint-scripts: build/venv/lint
	@$(NEED) shellcheck
	shellcheck .ci/run .ci/arm .ci/arm_layers scripts/*.sh
	build/venv/bin/ruff format --check
	build/venv/bin/ruff check
	build/venv/bin/mypy

docs: all
	build/release/linnet operators >build/operators.md
	sed -e '/^<!-- linnet operators -->$$/,/^<!-- end -->$$/{/^<!--/!d;}' \
	    -e '/^<!-- linnet operators -->$$/r build/operators.md' docs/operators.md >build/operators-page.md
	cp build/operators-page.md docs/operators.md

bench: all build/venv-bench/bench
	$(if $(MODELS),,$(error set MODELS to .tflite files or folders))
	build/venv-bench/bin/python bench/compare.py $(MODELS) $(BENCH_FLAGS)

footprint: $(COMPILER_FILES)
	@$(NEED) $(BUILD_PACKAGES) time
	scripts/footprint.sh $(BUILD) $(TARGET_FLAGS) $(CMAKE_FLAGS)

# Unless others are given, an existing build keeps its compiler and flags, which sudo would hide.
GIVEN_SETTINGS = $(filter-out cc,$(CC))$(CFLAGS)$(LDFLAGS)$(SYSROOT)$(CMAKE_FLAGS)
install: $(if $(GIVEN_SETTINGS),all,$(if $(wildcard $(BUILD)/liblinnet.a),,all))
	cmake --build $(BUILD) --parallel $(JOBS)
	cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf build

build/cmocka/%:
	scripts/get-cmocka.sh $* $@

# Each of these files records that requirements/<its name>.txt is installed in the environment around it.
build/venv/test build/venv/lint build/venv/train build/venv-bench/bench build/venv-zig/zig: $(wildcard requirements/*.txt)
	@$(NEED) python3-venv
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check -r requirements/$(@F).txt
	@touch $@
