# gpusparse::fortran, the compiled Fortran module. A project that embeds ours gets it by enabling Fortran first.

set(GSP_FORTRAN AUTO CACHE STRING "Build the Fortran module: ON, OFF, or AUTO where a Fortran compiler is found")
if(NOT GSP_FORTRAN)
  return()
elseif(NOT GSP_FORTRAN STREQUAL AUTO)
  enable_language(Fortran)
elseif(PROJECT_IS_TOP_LEVEL)
  include(CheckLanguage)
  check_language(Fortran)
  if(CMAKE_Fortran_COMPILER)
    enable_language(Fortran)
  endif()
endif()
if(NOT CMAKE_Fortran_COMPILER_LOADED)
  message(STATUS "gpusparse: the Fortran module is not built; it lacks a Fortran compiler")
  return()
endif()

# Gives a target its own folder of modules, and only options that its compiler knows. Further arguments are for gfortran.
function(gsp_configure_fortran target)
  set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules/${target})
  if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:Fortran>:-std=f2018;${ARGN}>")
  else()
    set_target_properties(${target} PROPERTIES COMPILE_OPTIONS "")
  endif()
endfunction()

add_library(gpusparse_fortran STATIC src/adapters/fortran/gpusparse.f90)
file(GLOB_RECURSE included CONFIGURE_DEPENDS src/adapters/fortran/*.finc) # Ninja's scan does not follow these
set_source_files_properties(src/adapters/fortran/gpusparse.f90 PROPERTIES OBJECT_DEPENDS "${included}")
add_library(gpusparse::fortran ALIAS gpusparse_fortran)
gsp_configure_fortran(gpusparse_fortran)
set_target_properties(gpusparse_fortran PROPERTIES EXPORT_NAME fortran POSITION_INDEPENDENT_CODE ON)
get_target_property(gsp_built_modules gpusparse_fortran Fortran_MODULE_DIRECTORY)
set(gsp_installed_modules ${CMAKE_INSTALL_LIBDIR}/gpusparse/fortran) # not in include/: they suit only one compiler
target_include_directories(gpusparse_fortran INTERFACE $<BUILD_INTERFACE:${gsp_built_modules}>
                                                       $<INSTALL_INTERFACE:${gsp_installed_modules}>)
target_link_libraries(gpusparse_fortran PUBLIC gpusparse)
