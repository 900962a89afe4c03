# gpusparse::petsc, a library of its own, so that the core needs neither PETSc nor MPI.

if(PROJECT_IS_TOP_LEVEL)
  set(default AUTO)
else()
  set(default OFF)
endif()
set(GSP_PETSC ${default} CACHE STRING "Build gpusparse::petsc: ON, OFF, or AUTO where PETSc and MPI are found")
if(NOT GSP_PETSC)
  return()
endif()

include(${PROJECT_SOURCE_DIR}/src/adapters/petsc/dependencies.cmake)
if(gpusparse_petsc_lacks AND GSP_PETSC STREQUAL AUTO)
  message(STATUS "gpusparse: no PETSc adapter; it lacks ${gpusparse_petsc_lacks}")
  return()
elseif(gpusparse_petsc_lacks)
  message(FATAL_ERROR "GSP_PETSC is ON, but the adapter lacks ${gpusparse_petsc_lacks}")
endif()
message(STATUS "gpusparse: adapter for PETSc ${GPUSPARSE_PETSC_VERSION}")

file(GLOB sources CONFIGURE_DEPENDS src/adapters/petsc/*.c)
add_library(gpusparse_petsc SHARED ${sources})
add_library(gpusparse::petsc ALIAS gpusparse_petsc)
target_include_directories(gpusparse_petsc PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src/adapters/petsc/include>)
target_link_libraries(gpusparse_petsc PUBLIC gpusparse PkgConfig::GPUSPARSE_PETSC MPI::MPI_C)
set_target_properties(gpusparse_petsc PROPERTIES EXPORT_NAME petsc C_VISIBILITY_PRESET hidden VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
