# Every Raspberry Pi with a 32-bit system. The default compiler is Debian's for armel, as the C library of its armhf one
# needs ARMv7. Floats are then computed in VFP registers but passed in integer ones.
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
set(CMAKE_SYSTEM_PROCESSOR armv6l)
linnet_default_compiler(arm-linux-gnueabi)
linnet_default_flag(-mtune=arm1176jzf-s "march=|mcpu=|mtune=")
linnet_default_flag(-march=armv6kz "march=|mcpu=")
linnet_default_flag(-mfpu=vfp "mfpu=")
linnet_default_flag(-marm "marm|mthumb( |$)")
if("${CMAKE_C_COMPILER} $ENV{CC} ${CMAKE_C_COMPILER_TARGET}" MATCHES "arm-linux-gnueabi(-gcc|$)")
  linnet_default_flag(-mfloat-abi=softfp "mfloat-abi=")
endif()
