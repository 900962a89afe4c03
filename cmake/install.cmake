# Installation, for find_package and for pkg-config, and the CPack archive. The installed tree can be moved.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gpusparse)

install(TARGETS gpusparse gpusparse_static EXPORT gpusparse)
install(DIRECTORY include/gpusparse TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(GSP_BUILD_PROGRAM)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(gpusparse_program PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  install(TARGETS gpusparse_program)
endif()

install(DIRECTORY src/adapters/fortran DESTINATION ${CMAKE_INSTALL_DATADIR}/gpusparse
        FILES_MATCHING PATTERN *.f90 PATTERN *.finc PATTERN __pycache__ EXCLUDE)
if(TARGET gpusparse_fortran)
  install(TARGETS gpusparse_fortran EXPORT gpusparse)
  install(DIRECTORY ${gsp_built_modules}/ DESTINATION ${gsp_installed_modules})
endif()

install(EXPORT gpusparse NAMESPACE gpusparse:: FILE gpusparse-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/gpusparse-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(gpusparse-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/gpusparse-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM gsp_dependencies PREPEND -l REGEX "^[^/-]" OUTPUT_VARIABLE private_libraries)
list(JOIN private_libraries " " private_libraries)
configure_file(cmake/gpusparse.pc.in gpusparse.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gpusparse.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(TARGET gpusparse_petsc)
  include(src/adapters/petsc/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME gpusparse-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(\\\\.git|\\\\.cache|build[^/]*)/")
  include(CPack)
endif()
