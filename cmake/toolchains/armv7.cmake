# 32-bit ARMv7 and later, with or without NEON. Floats are passed as the compiler does by default.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
set(CMAKE_SYSTEM_PROCESSOR armv7l)
linnet_default_compiler(arm-linux-gnueabihf)
linnet_default_flag(-march=armv7-a "march=|mcpu=")
linnet_default_flag(-mfpu=vfpv3-d16 "mfpu=")
linnet_default_flag(-marm "marm|mthumb( |$)")
