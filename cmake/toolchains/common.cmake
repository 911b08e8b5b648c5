# What the toolchain files share. Each gives only defaults: the user's CC, CFLAGS and SYSROOT, from the environment or
# as CMAKE_C_COMPILER, CMAKE_C_FLAGS and CMAKE_SYSROOT, come first.
set(CMAKE_SYSTEM_NAME Linux)
if(NOT CMAKE_SYSROOT AND NOT "$ENV{SYSROOT}" STREQUAL "")
  set(CMAKE_SYSROOT "$ENV{SYSROOT}" CACHE PATH "The target's headers and libraries")
endif()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
# A sysroot has the board's own libraries, and often no static ones.
if(NOT CMAKE_SYSROOT)
  set(LINNET_STATIC_CLI ON CACHE BOOL "Link the linnet command statically")
endif()
set(linnet_toolchain "${CMAKE_TOOLCHAIN_FILE}") # or configuring again warns that it is unused

# Names the compiler, unless the user has. A plain clang is told the target.
macro(linnet_default_compiler triple)
  if(NOT CMAKE_C_COMPILER AND "$ENV{CC}" STREQUAL "")
    set(CMAKE_C_COMPILER ${triple}-gcc)
  elseif("${CMAKE_C_COMPILER} $ENV{CC} " MATCHES "(^|[ /])clang(-[0-9]+)? " AND NOT CMAKE_C_COMPILER_TARGET)
    set(CMAKE_C_COMPILER_TARGET ${triple})
  endif()
endmacro()

# Adds `flag`, unless the user has given an option that matches `rivals`.
macro(linnet_default_flag flag rivals)
  if(NOT " $ENV{CC} $ENV{CFLAGS} ${CMAKE_C_FLAGS_INIT}" MATCHES " -(${rivals})")
    string(APPEND CMAKE_C_FLAGS_INIT " ${flag}")
  endif()
endmacro()
