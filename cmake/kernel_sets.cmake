# Adds to linnet_objects each kernel set that the toolchain can build. Only a set's own folder gets its flags.

# Adds kernels/<set>, compiled with the remaining arguments.
function(linnet_add_kernels set)
  file(GLOB kernels CONFIGURE_DEPENDS kernels/${set}/*.c)
  target_sources(linnet_objects PRIVATE ${kernels})
  set_source_files_properties(${kernels} PROPERTIES COMPILE_OPTIONS "${ARGN}")
  target_compile_definitions(linnet_objects PRIVATE LN_BUILT_${set})
endfunction()

# Adds a set with the first of the FLAGS strings that builds real code for it after the user's own flags.
# A set that adds to another NEEDS it. A toolchain file or the user may give LINNET_FLAGS_<set> to try
# first.
function(linnet_try_kernels set)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NEEDS FLAGS)
  set(CMAKE_REQUIRED_QUIET ON)
  if(arg_NEEDS AND NOT built_${arg_NEEDS})
    message(NOTICE "Linnet: leaving out the ${set} kernels, which need the ${arg_NEEDS} ones")
    return()
  endif()
  get_directory_property(inherited COMPILE_OPTIONS) # from a parent project
  list(FILTER inherited INCLUDE REGEX "^-m")
  foreach(flags IN LISTS LINNET_FLAGS_${set} arg_FLAGS)
    string(MD5 key "${CMAKE_C_FLAGS} ${inherited} ${flags}")
    separate_arguments(flags)
    set(CMAKE_REQUIRED_DEFINITIONS -DPROBE_${set} ${inherited} ${flags})
    check_c_source_compiles("#include \"${PROJECT_SOURCE_DIR}/cmake/kernel_probe.c\"" LINNET_BUILDS_${set}_${key}
                            FAIL_REGEX "conflicts with" FAIL_REGEX "argument unused")
    if(LINNET_BUILDS_${set}_${key})
      linnet_add_kernels(${set} ${flags})
      set(built_${set} ON PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(NOTICE "Linnet: leaving out the ${set} kernels, which this compiler cannot build with these CFLAGS")
endfunction()

linnet_add_kernels(reference)
linnet_add_kernels(portable)

# gcc objects to a -march that differs from the user's -mcpu, so later candidates replace both.
if(linnet_architecture STREQUAL "x86_64")
  set(avx512 "-mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma")
  linnet_try_kernels(avx2 FLAGS "-mavx2 -mfma -mf16c")
  linnet_try_kernels(avx512 FLAGS "${avx512}")
  linnet_try_kernels(avx512vnni NEEDS avx512 FLAGS "${avx512} -mavx512vnni")
  linnet_try_kernels(avx512vbmi NEEDS avx512vnni FLAGS "${avx512} -mavx512vnni -mavx512vbmi")
elseif(linnet_architecture STREQUAL "aarch64")
  set(dot armv8.2-a+dotprod)
  linnet_try_kernels(neon FLAGS " ")
  linnet_try_kernels(neondot NEEDS neon FLAGS "-march=${dot}" "-march=${dot} -mcpu=cortex-a76")
  linnet_try_kernels(neoni8mm NEEDS neondot FLAGS "-march=${dot}+i8mm" "-march=${dot}+i8mm -mcpu=cortex-a76+i8mm")
elseif(linnet_architecture STREQUAL "arm")
  set(neon "-march=armv7-a -mfpu=neon")
  set(dot "-march=armv8.2-a+dotprod -mfpu=neon-fp-armv8")
  linnet_try_kernels(armv6 FLAGS "-marm")
  if(built_armv6)
    # ARMv6's Thumb state cannot reach the floating-point mode.
    set_property(SOURCE base/cpu.c APPEND PROPERTY COMPILE_OPTIONS -marm)
  endif()
  linnet_try_kernels(neon FLAGS "${neon}" "${neon} -mcpu=generic-armv7-a" "${neon} -mcpu=cortex-a8")
  linnet_try_kernels(neondot NEEDS neon FLAGS "${dot}" "${dot} -mcpu=cortex-a76")
  # NEON flushes subnormals, so gcc turns float vector operators into scalar code unless it is told not to mind. The
  # other flags forbid most of what that allows; without the last, a division by a constant becomes a multiplication.
  # gcc may still turn a * (b + 1) into a * b + a, so test_maps tries each function on extreme operands.
  if(built_neon AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set_property(SOURCE kernels/neon/f32.c kernels/neon/q8.c kernels/neon/q16.c kernels/neon/gemm_wide_q8.c
                        kernels/neon/gemm_wide_q4.c kernels/neondot/gemm_wide_q8.c kernels/neondot/gemm_wide_q4.c
                 APPEND PROPERTY COMPILE_OPTIONS -funsafe-math-optimizations -fno-associative-math
                                                 -fno-reciprocal-math -fsigned-zeros -ftrapping-math)
  endif()
endif()
