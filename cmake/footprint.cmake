# Keeps the library small, and its build within a small board's memory.

# A program linked with --gc-sections then carries only what it calls.
target_compile_options(linnet_objects PRIVATE -ffunction-sections -fdata-sections)

# gcc collects its garbage less often the more memory the machine has. These values halve its peak on the kernels.
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  target_compile_options(linnet_objects PRIVATE --param=ggc-min-expand=30 --param=ggc-min-heapsize=65536)
endif()

# Adds `flags`, in optimized builds, to the files that match the remaining arguments.
function(linnet_shrink flags)
  file(GLOB_RECURSE files ${ARGN})
  set_property(SOURCE ${files} APPEND PROPERTY COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:${flags}>")
endfunction()

if(linnet_architecture STREQUAL "arm")
  # Code that only loads and plans, and loops that only the reference backend runs.
  linnet_shrink(-Os compile/*.c expand/*.c formats/*.c graph/*.c lower/*.c passes/*.c plan/*.c kernels/reference/loops.c)
  # -O3 would give these many loops two thirds more code, and vectorize few more of them.
  linnet_shrink("-O2;-ftree-vectorize;$<$<C_COMPILER_ID:GNU>:--param=vect-epilogues-nomask=0>" kernels/neon/loops.c)
  # The armv6 set takes only the loops from the portable one, whose vectors become 700 KB of scalars if inlined.
  if(built_armv6)
    linnet_shrink("-Os;-DLN_COMPACT" kernels/portable/[fgq]*.c)
    linnet_shrink(-O2 kernels/portable/loops.c)
  endif()
endif()

# clang warns of a few loops that it will not unroll.
if(linnet_architecture MATCHES "arm|aarch64")
  target_compile_options(linnet_objects PRIVATE $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
endif()
