# What the Makefile knows about each TARGET: its Debian packages, and the QEMU CPUs that test it.
ifeq ($(TARGET),armv6)
TRIPLE := arm-linux-gnueabi
DEBIAN_ARCH := armel
CPUS ?= arm1176 cortex-a7
else ifeq ($(TARGET),armv7)
TRIPLE := arm-linux-gnueabihf
DEBIAN_ARCH := armhf
CPUS ?= cortex-a7
else ifeq ($(TARGET),aarch64)
TRIPLE := aarch64-linux-gnu
DEBIAN_ARCH := arm64
CPUS ?= cortex-a53 cortex-a76 max
else
$(error TARGET must be armv6, armv7 or aarch64)
endif

TARGET_FLAGS := -DCMAKE_TOOLCHAIN_FILE=cmake/toolchains/$(TARGET).cmake
COMPILER_PACKAGES := $(if $(filter default,$(origin CC)),gcc-$(TRIPLE) libc6-dev-$(DEBIAN_ARCH)-cross)
EMULATOR_PACKAGES := qemu-user
QEMU := qemu-$(firstword $(subst -, ,$(TRIPLE))) -L $(or $(SYSROOT),/usr/$(TRIPLE))
EMULATOR := $(QEMU) -cpu $(firstword $(CPUS))
