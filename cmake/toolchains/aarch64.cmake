# Every 64-bit ARM CPU.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
linnet_default_compiler(aarch64-linux-gnu)
linnet_default_flag(-march=armv8-a "march=|mcpu=")
