# What the compiler builds for, and what the library must link there.
include(CheckCSourceCompiles)
include(CheckSymbolExists)

# CMAKE_SYSTEM_PROCESSOR is the kernel's, which under 32-bit Raspberry Pi OS may be aarch64.
set(linnet_architecture other)
foreach(architecture x86_64 aarch64 arm)
  check_symbol_exists(__${architecture}__ "" LINNET_IS_${architecture})
  if(LINNET_IS_${architecture})
    set(linnet_architecture ${architecture})
    break()
  endif()
endforeach()
if(linnet_toolchain AND NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^${linnet_architecture}")
  message(FATAL_ERROR "${CMAKE_C_COMPILER} does not build for ${CMAKE_SYSTEM_PROCESSOR}. Unset CC, or name a cross compiler.")
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

set(linnet_system_libraries m)
check_c_source_compiles("
  #include <stdatomic.h>
  int main(void) { static atomic_size_t n; static atomic_bool b; return n++ + atomic_exchange(&b, 1); }"
  LINNET_ATOMICS_ARE_BUILT_IN)
if(NOT LINNET_ATOMICS_ARE_BUILT_IN)
  list(APPEND linnet_system_libraries atomic)
endif()
