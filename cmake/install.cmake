# Install rules. No installed file holds the prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(linnet_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/linnet)
set(linnet_pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set_target_properties(linnet_static PROPERTIES EXPORT_NAME static)
set_target_properties(linnet_shared PROPERTIES EXPORT_NAME shared)
install(TARGETS linnet_static linnet_shared EXPORT linnet_targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/linnet TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
if(TARGET linnet_cli)
  install(TARGETS linnet_cli)
endif()

# The CMake package. Until version 1.0, a new minor version may break its users.
install(EXPORT linnet_targets NAMESPACE linnet:: FILE linnet-targets.cmake DESTINATION ${linnet_package_dir})
write_basic_package_version_file(linnet-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/linnet-config.cmake ${PROJECT_BINARY_DIR}/linnet-config-version.cmake
        DESTINATION ${linnet_package_dir})

file(RELATIVE_PATH linnet_libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN linnet_system_libraries " -l" linnet_private_libraries)
configure_file(cmake/linnet.pc.in linnet.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/linnet.pc DESTINATION ${linnet_pkgconfig_dir})
