# ARMv6 with floats passed in VFP registers, linked against glibc 2.28: the ABI of 32-bit Raspberry Pi OS. Debian has
# no compiler for that, so this takes zig, from the PATH or from where `make TARGET=armv6hf` installs it.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR armv6l)
set(linnet_toolchain "${CMAKE_TOOLCHAIN_FILE}") # or configuring again warns that it is unused

# CMake sets CC itself before it reads this file again.
if(NOT LINNET_ZIG AND NOT "$ENV{CC}$ENV{SYSROOT}" STREQUAL "")
  message(FATAL_ERROR "armv6hf takes no CC or SYSROOT. Give them to the armv6 target, which keeps your compiler's ABI.")
endif()
set(linnet_cpu_option "(^| )-m(arch|cpu|tune|fpu)=[^ ]*")
if("$ENV{CFLAGS}" MATCHES "${linnet_cpu_option}")
  message(NOTICE "Linnet: armv6hf builds for every Raspberry Pi, and ignores the CPU options in CFLAGS")
  string(REGEX REPLACE "${linnet_cpu_option}" "" linnet_other_flags "$ENV{CFLAGS}")
  set(ENV{CFLAGS} "${linnet_other_flags}")
endif()

find_program(LINNET_ZIG NAMES zig python-zig PATHS ${CMAKE_CURRENT_LIST_DIR}/../../build/venv-zig/bin REQUIRED)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LINNET_ZIG)
set(CMAKE_C_COMPILER ${LINNET_ZIG} cc -target arm-linux-gnueabihf.2.28 -mcpu=arm1176jzf_s -g0)
set(CMAKE_C_ARCHIVE_CREATE "\"${LINNET_ZIG}\" ar qcs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_APPEND "\"${LINNET_ZIG}\" ar qs <TARGET> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)

# zig names instruction sets in its own way.
set(LINNET_FLAGS_neon -mcpu=generic+v7a+neon)
set(LINNET_FLAGS_neondot -mcpu=generic+v8_2a+neon+dotprod)
