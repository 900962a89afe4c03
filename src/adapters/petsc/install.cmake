# Installs the component `petsc`. Its target has an export file of its own, which is read only on request.

install(TARGETS gpusparse_petsc EXPORT gpusparse-petsc-targets)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/include/gpusparse_petsc.h TYPE INCLUDE)
install(EXPORT gpusparse-petsc-targets NAMESPACE gpusparse:: DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake DESTINATION ${package_folder}
        RENAME gpusparse-petsc-dependencies.cmake)
configure_file(${CMAKE_CURRENT_LIST_DIR}/gpusparse-petsc.pc.in gpusparse-petsc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gpusparse-petsc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
