# Keeps the library small, and its build within a small board's memory.

# A program linked with --gc-sections then carries only what it calls.
target_compile_options(linnet_objects PRIVATE -ffunction-sections -fdata-sections)

# gcc collects its garbage less often the more memory the machine has. These values halve its peak on the kernels.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND linnet_architecture MATCHES "^(arm|aarch64)$")
  target_compile_options(linnet_objects PRIVATE --param=ggc-min-expand=30 --param=ggc-min-heapsize=65536)
endif()
