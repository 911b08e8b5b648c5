# What the Makefile knows about each TARGET: its Debian packages, and the QEMU CPUs that test it.
ifeq ($(TARGET),armv6)
TRIPLE := arm-linux-gnueabi
DEBIAN_ARCH := armel
CPUS ?= arm1176 cortex-a7
else ifeq ($(TARGET),armv6hf)
# Debian's hard-float C library needs ARMv7.
TRIPLE := arm-linux-gnueabihf
DEBIAN_ARCH := armhf
CPUS ?= cortex-a7
else ifeq ($(TARGET),armv7)
TRIPLE := arm-linux-gnueabihf
DEBIAN_ARCH := armhf
CPUS ?= cortex-a7 max
else ifeq ($(TARGET),aarch64)
TRIPLE := aarch64-linux-gnu
DEBIAN_ARCH := arm64
CPUS ?= cortex-a53 cortex-a76 max
else
$(error TARGET must be armv6, armv6hf, armv7 or aarch64)
endif

HOST_GOALS := $(filter-out all demo test test-c lint-arm footprint install clean,$(MAKECMDGOALS))
$(if $(HOST_GOALS),$(error make $(HOST_GOALS) takes no TARGET))

TARGET_FLAGS := -DCMAKE_TOOLCHAIN_FILE=cmake/toolchains/$(TARGET).cmake
CROSS_PACKAGES := gcc-$(TRIPLE) libc6-dev-$(DEBIAN_ARCH)-cross
ifeq ($(TARGET),armv6hf)
COMPILER_PACKAGES :=
COMPILER_FILES := $(if $(shell command -v zig),,build/venv-zig/zig)
else
# A plain clang borrows the libraries and linker that come with gcc. Any other compiler brings its own.
COMPILER_PACKAGES := $(if $(filter cc clang clang-%,$(CC)),$(CROSS_PACKAGES))
endif

QEMU := qemu-$(firstword $(subst -, ,$(TRIPLE))) -L $(or $(SYSROOT),/usr/$(TRIPLE))
EMULATOR := $(QEMU) -cpu $(firstword $(CPUS))
EMULATOR_PACKAGES := qemu-user $(if $(SYSROOT),,libc6-$(DEBIAN_ARCH)-cross)
CMOCKA ?= build/cmocka/$(DEBIAN_ARCH)
TEST_FLAGS = -DLINNET_TESTS=ON -DLINNET_CMOCKA_ROOT="$(abspath $(CMOCKA))" \
             -DCMAKE_CROSSCOMPILING_EMULATOR="$(subst $() ,;,$(QEMU))"
