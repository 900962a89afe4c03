if(NOT TARGET gpusparse::fortran)
  return()
endif()

add_executable(fortran_poisson fortran_poisson.f90)
gsp_configure_fortran(fortran_poisson)
target_link_libraries(fortran_poisson PRIVATE gpusparse::fortran)

if(GSP_BUILD_TESTS)
  foreach(device cpu ${gsp_gpu_backends})
    gsp_add_example_test(fortran_poisson ${device})
  endforeach()
endif()
