set(layers steps base targets plan graph formats lower runtime expand passes compile execute api)
list(TRANSFORM layers APPEND /*.c)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layers})
add_library(linnet_objects OBJECT ${sources})
linnet_configure_target(linnet_objects)
set_target_properties(linnet_objects PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
target_include_directories(linnet_objects PRIVATE . ../include)
# Without this, fstat fails in a 32-bit program on file systems with 64-bit inode numbers.
target_compile_definitions(linnet_objects PRIVATE _FILE_OFFSET_BITS=64)
# Contraction would let float results, and the tables computed while planning, vary with the compiler.
target_compile_options(linnet_objects PRIVATE -ffp-contract=off)
# Nothing reads errno or the exception flags after arithmetic, and keeping them would stop loops from vectorizing.
target_compile_options(linnet_objects PRIVATE -fno-math-errno -fno-trapping-math)
# A parent project with no build type would otherwise get unoptimized kernels.
if(NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
  target_compile_options(linnet_objects PRIVATE $<$<CONFIG:>:-O3>)
endif()
target_link_libraries(linnet_objects PRIVATE Threads::Threads)

include(../cmake/kernel_sets.cmake)
include(../cmake/footprint.cmake)

foreach(kind static shared)
  string(TOUPPER ${kind} library_type)
  add_library(linnet_${kind} ${library_type} $<TARGET_OBJECTS:linnet_objects>)
  add_library(linnet::${kind} ALIAS linnet_${kind})
  set_target_properties(linnet_${kind} PROPERTIES OUTPUT_NAME linnet EXPORT_NAME ${kind}
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_include_directories(linnet_${kind} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                   $<INSTALL_INTERFACE:include>)
  target_link_libraries(linnet_${kind} PRIVATE Threads::Threads ${linnet_system_libraries})
endforeach()
set_target_properties(linnet_shared PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The least program that runs a model, stripped, for `make footprint`.
if(linnet_is_top_level)
  add_executable(linnet_runner EXCLUDE_FROM_ALL ../tests/install/consumer.c)
  set_target_properties(linnet_runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(linnet_runner PRIVATE linnet::static -s -Wl,--gc-sections)
endif()
