# A wheel takes the library and the program into the Python package. Any other installation gets the
# usual layout, with files for pkg-config and find_package.
if(SKBUILD)
  install(TARGETS library LIBRARY DESTINATION rlstab)
  install(TARGETS cli RUNTIME DESTINATION rlstab/bin)
  return()
endif()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set_target_properties(library PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
install(TARGETS cli)
install(TARGETS library EXPORT rlstab INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/rlstab.h TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rlstab)
install(EXPORT rlstab NAMESPACE rlstab:: FILE rlstabConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(rlstabConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_BINARY_DIR}/rlstabConfigVersion.cmake DESTINATION ${package_folder})

# Paths go from the file's own folder, so that they hold under any prefix.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR
           BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE to_headers)
file(CONFIGURE OUTPUT rlstab.pc @ONLY CONTENT [[
Name: rlstab
Description: Stability of TD learning and Q-learning on a finite MDP, with proofs
Version: @PROJECT_VERSION@
Cflags: -I${pcfiledir}/@to_headers@
Libs: -L${pcfiledir}/.. -lrlstab
]])
install(FILES ${CMAKE_BINARY_DIR}/rlstab.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
